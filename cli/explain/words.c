#include "cli/explain/words.h"
#include "core/base/quantity.h"

#include <stdarg.h>
#include <string.h>

enum {
    NAMED_RANKS = 3,
};

#define NAMED_SHARE 0.005 /* less would read as 0% */

void words_append(struct words *words, const char *format, ...)
{
    size_t used = strlen(words->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words->text + used, sizeof words->text - used, format, arguments);
    va_end(arguments);
}

struct sheet_words spell_seconds(double value_s)
{
    return fabs(value_s) < 5e-11 ? (struct sheet_words){"0"} : sheet_spell(UNIT_SECONDS, value_s);
}

struct sheet_words spell_percent(double part, double whole)
{
    return sheet_spell(UNIT_PERCENT, whole > 0 ? 100 * part / whole : NAN);
}

struct words spell_interval(struct estimate estimate)
{
    struct words words = {""};
    struct quantity_unit unit = quantity_time_unit(estimate.high / SECONDS);
    double scale = 1 / SECONDS / unit.size;
    double low = estimate.low * scale, high = estimate.high * scale;
    int decimals = (high < 10) + (high < 100) + (high - low < 0.02 * high);
    double step = pow(10, -decimals);
    words_append(&words, "%.*f to %.*f %s", decimals, floor(low / step) * step, decimals,
                 ceil(high / step) * step, unit.name);
    return words;
}

struct words spell_estimate(struct estimate estimate)
{
    struct words words = {""};
    words_append(&words, "%s", spell_seconds(estimate.value).text);
    if (estimate.high > 0)
        words_append(&words, " (%s)", spell_interval(estimate).text);
    return words;
}

struct words spell_ranks(const struct rank_parts *parts, double whole_s, bool in_gross)
{
    struct words words = {""};
    words_append(&words, "rank%s", parts->total_count == 1 ? "" : "s");
    size_t named = parts->total_count <= NAMED_RANKS ? parts->count : NAMED_RANKS - 1;
    for (; named > 1; named--) {
        const struct rank_part *last = &parts->items[named - 1];
        if ((in_gross ? last->gross_s : last->net_s) >= NAMED_SHARE * whole_s)
            break;
    }
    for (size_t index = 0; index < named; index++) {
        const struct rank_part *part = &parts->items[index];
        words_append(&words, "%s %u",
                     !index                            ? ""
                     : index + 1 == parts->total_count ? " and"
                                                       : ",",
                     part->rank);
        if (parts->total_count > 1)
            words_append(&words, " (%.0f%%)",
                         100 * (in_gross ? part->gross_s : part->net_s) / whole_s);
    }
    if (parts->total_count > named)
        words_append(&words, " and %s more",
                     sheet_spell(UNIT_COUNT, (double)(parts->total_count - named)).text);
    return words;
}

/* Without debug information, "solver+0x11d3 (exchange)" is cut to "exchange (0x11d3)". */
static struct words spell_briefly(const struct place *place)
{
    struct words words = {""};
    const char *offset = strstr(place->site, "+0x"), *name = offset ? strstr(offset, " (") : NULL;
    if (name && !strchr(place->site, '<'))
        words_append(&words, "%.*s (%.*s)", (int)strlen(name) - 3, name + 2,
                     (int)(name - offset) - 1, offset + 1);
    else
        words_append(&words, "%s", *place->site ? place->site : place->function);
    return words;
}

struct words spell_stretch(const struct place *from, const struct place *to)
{
    struct words words = {""};
    if (from)
        words_append(&words, "computing from %s to %s", spell_briefly(from).text,
                     spell_briefly(to).text);
    else if (*to->site)
        words_append(&words, "in %s at %s", to->function, spell_briefly(to).text);
    else
        words_append(&words, "in %s", to->function);
    return words;
}
