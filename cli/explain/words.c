#include "cli/explain/words.h"

#include "cli/explain/hotspots.h"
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

/* "halo.c:41 (exchange < smooth)", or with no debug information "exchange < smooth (0x11d3)". */
static struct words spell_briefly(const struct place *place, bool named)
{
    struct words words = {""}, names = {""};
    words_append(&names, "%s%s%s%s%s", place->inside,
                 *place->inside && *place->routine ? " < " : "", place->routine,
                 *place->caller ? " < " : "", place->caller);
    const char *offset = place->file ? NULL : strrchr(place->location, '+');
    if (offset && *place->routine)
        words_append(&words, "%s (%s)", names.text, offset + 1);
    else if (named && *place->caller && !*place->routine)
        words_append(&words, "%s", place->site);
    else if (named && *names.text)
        words_append(&words, "%s (%s)", place->location, names.text);
    else
        words_append(&words, "%s", *place->location ? place->location : place->function);
    return words;
}

static bool have_same_names(const struct place *one, const struct place *other)
{
    return !strcmp(one->routine, other->routine) && !strcmp(one->inside, other->inside) &&
           !strcmp(one->caller, other->caller);
}

struct words spell_stretch(const struct place *from, const struct place *to)
{
    struct words words = {""};
    if (from && !strcmp(from->location, to->location) && *to->location && have_same_names(from, to))
        words_append(&words, "computing between calls at %s", spell_briefly(to, true).text);
    else if (from)
        words_append(&words, "computing from %s to %s",
                     spell_briefly(from, !have_same_names(from, to)).text,
                     spell_briefly(to, true).text);
    else if (*to->location)
        words_append(&words, "in %s at %s", to->function, spell_briefly(to, true).text);
    else
        words_append(&words, "in %s", to->function);
    return words;
}

const char *spell_wait_kind(enum wait_kind kind)
{
    return kind == WAIT_SENDER       ? "Late sender"
           : kind == WAIT_RECEIVER   ? "Late receiver"
           : kind == WAIT_COLLECTIVE ? "Wait at a collective"
                                     : "Wait at a one-sided synchronisation";
}

static struct words spell_party(const struct wait_finding *wait, const struct place *place,
                                const struct rank_parts *ranks, bool in_gross)
{
    struct words words = {""};
    words_append(&words, "%s, on %s", place_spell(place).text,
                 spell_ranks(ranks, in_gross ? wait->gross_s : wait->net_s.value, in_gross).text);
    return words;
}

struct words spell_waiting(const struct wait_finding *wait, bool in_gross)
{
    struct words words = spell_party(wait, wait->place, &wait->ranks, in_gross);
    uint64_t count = in_gross ? wait->gross_count : wait->count;
    words_append(&words, ", %s time%s", sheet_spell(UNIT_COUNT, (double)count).text,
                 count == 1 ? "" : "s");
    return words;
}

struct words spell_late(const struct wait_finding *wait, bool in_gross)
{
    return spell_party(wait, wait->cause, &wait->cause_ranks, in_gross);
}

struct words spell_busiest(const struct imbalance *imbalance)
{
    struct words words = {""};
    if (imbalance->in_turn)
        words_append(&words, "in turn");
    else
        words_append(&words, "rank %u", imbalance->rank);
    return words;
}

static bool is_no_change(const struct explanation *explanation, const struct what_if *what_if)
{
    return fabs(what_if->gain_s.value) < 0.001 * explanation->correction->net_s;
}

struct words spell_forecast(const struct explanation *explanation, const struct what_if *what_if)
{
    struct words words = {""};
    double gain_s = what_if->gain_s.value;
    words_append(&words, "the run would take %s: ", spell_estimate(what_if->net_s).text);
    if (is_no_change(explanation, what_if))
        words_append(&words, "the same.");
    else
        words_append(&words, "%s %s.",
                     spell_percent(fabs(gain_s), explanation->correction->net_s).text,
                     gain_s > 0 ? "less" : "more");
    return words;
}

static bool is_small(const struct explanation *explanation, double size_s)
{
    return !(size_s >= SMALL_SHARE * explanation->correction->net_s);
}

struct words spell_verdict(const struct explanation *explanation, double rank_count)
{
    const struct correction *correction = explanation->correction;
    double run_s = correction->net_s, wait_s = 0;
    for (size_t index = 0; index < explanation->wait_count; index++)
        wait_s += explanation->waits[index].net_s.value;
    struct words words = {""};
    words_append(
        &words, "Without its monitor the run takes %s; with it, it took %s.",
        spell_estimate((struct estimate){run_s, correction->net_low_s, correction->net_high_s})
            .text,
        spell_seconds(correction->gross_s).text);
    if (!explanation->is_traced)
        return words;
    words_append(&words, " The mean rank spends %s of that waiting for others.",
                 spell_percent(wait_s / rank_count, run_s).text);
    words_append(&words, " The critical path is %s computation and %s MPI.",
                 spell_percent(explanation->path_work_s.value, run_s).text,
                 spell_percent(explanation->path_mpi_s.value, run_s).text);
    const struct imbalance *imbalance = &explanation->imbalance;
    if (!is_small(explanation, imbalance->net_s.value))
        words_append(&words,
                     " Step by step, the busiest rank (%s%s) computes %s longer than the mean.",
                     imbalance->in_turn ? "not always the same" : "mostly ",
                     imbalance->in_turn ? "" : spell_busiest(imbalance).text,
                     spell_percent(imbalance->net_s.value, imbalance->mean_s).text);
    struct words code = spell_dearest_code(explanation);
    words_append(&words, "%s%s", *code.text ? " " : "", code.text);
    return words;
}

/* Only for the largest of that place's waits. */
struct words spell_suggestion(const struct explanation *explanation,
                              const struct wait_finding *wait)
{
    struct words words = {""};
    for (const struct wait_finding *larger = explanation->waits; larger < wait; larger++)
        if (larger->place == wait->place)
            return words;
    for (size_t index = 0; index < explanation->what_if_count; index++)
        if (explanation->what_ifs[index].place == wait->place)
            words_append(&words, "If that line never waited, %s",
                         is_no_change(explanation, &explanation->what_ifs[index])
                             ? "the run would be no shorter: the late rank sets the pace."
                             : spell_forecast(explanation, &explanation->what_ifs[index]).text);
    return words;
}

struct words spell_balancing(const struct explanation *explanation)
{
    struct words words = {""};
    if (is_small(explanation, explanation->imbalance.net_s.value))
        return words;
    words_append(&words, "If each step were balanced, %s",
                 spell_forecast(explanation, &explanation->balanced).text);
    if (!is_small(explanation, explanation->noise_s))
        words_append(&words,
                     " That leaves %s which moves between ranks, and may be the machine's noise.",
                     spell_seconds(explanation->noise_s).text);
    for (size_t rank = 0; rank < explanation->correction->rank_count; rank++)
        if (explanation->ranks[rank].gross_work_s > 0 &&
            explanation->ranks[rank].work_s.value < PEER_SHARE * explanation->imbalance.mean_s) {
            words_append(&words, " It gives a full share to rank %zu, which hardly computes now.",
                         rank);
            break;
        }
    return words;
}

static const char *find_shallow_module(const struct explanation *explanation)
{
    for (size_t index = 0; index < explanation->wait_count; index++) {
        const struct wait_finding *wait = &explanation->waits[index];
        if (wait->place->shallow_module && !is_small(explanation, wait->net_s.value))
            return wait->place->shallow_module;
    }
    for (size_t index = 0; index < explanation->step_count; index++) {
        const struct path_step *step = &explanation->steps[index];
        if (step->to->shallow_module && !is_small(explanation, step->net_s.value))
            return step->to->shallow_module;
    }
    return NULL;
}

struct words spell_shallow_stacks(const struct explanation *explanation)
{
    struct words words = {""};
    const char *module = find_shallow_module(explanation);
    if (module)
        words_append(&words,
                     "Some of these calls are made inside a library (in %s). To see which of your "
                     "lines led to them, record with more frames, such as -m trace:stack=%d.",
                     module, STACK_MAX_FRAMES);
    return words;
}
