#include "cli/explain/hotspots.h"

#include "cli/recording/presenting.h"
#include "core/files/document.h"

#include <string.h>

enum {
    SCREEN_HOTSPOTS = 5,
    NAMED_PARTS = 3,
};

#define NAMED_SHARE 0.1 /* of a finding, for all but its largest part */
#define MUCH_SHARE 0.2  /* of all time */

static void append_line(struct words *words, const struct hotspot_line *line)
{
    words_append(words, "%s", basename(line->file));
    if (line->line)
        words_append(words, ":%d", line->line);
}

static struct words spell_line(const struct hotspot_line *line)
{
    struct words words = {""};
    append_line(&words, line);
    if (line->inlined)
        words_append(&words, " (%s)", line->inlined);
    return words;
}

/* "stencil.c:95 (stencil_calc)"; with no debug information the module, or "". */
static struct words spell_hottest_line(const struct hotspot *hotspot)
{
    struct words words = {""};
    if (hotspot->line_count)
        return spell_line(hotspot->lines);
    if (hotspot->symbol && hotspot->module)
        words_append(&words, "in %s", basename(hotspot->module));
    return words;
}

/* "smooth at heat.c:12", or "dgemm in libblas.so.3". */
static struct words spell_hotspot(const struct hotspot *hotspot)
{
    struct words words = {""};
    words_append(&words, "%s", hotspot->name);
    if (hotspot->line_count) {
        words_append(&words, " at ");
        append_line(&words, hotspot->lines);
    } else if (*spell_hottest_line(hotspot).text) {
        words_append(&words, " %s", spell_hottest_line(hotspot).text);
    }
    return words;
}

static size_t named_count(const struct hotspot_parts *parts, double whole_s)
{
    size_t count = 0;
    while (count < parts->count && count < NAMED_PARTS &&
           ((!count && parts->rest_s.value == 0) ||
            parts->items[count].net_s.value >= NAMED_SHARE * whole_s))
        count++;
    return count;
}

/* `other` names the time that is in no function. */
static struct words spell_parts(const struct hotspot_parts *parts, double whole_s, bool with_lines,
                                const char *other)
{
    struct words words = {""};
    for (size_t index = 0; index < named_count(parts, whole_s); index++) {
        const struct hotspot_part *part = &parts->items[index];
        words_append(&words, "%s%s (%.0f%%)", index ? ", " : "",
                     with_lines ? spell_hotspot(part->hotspot).text : part->hotspot->name,
                     100 * part->net_s.value / whole_s);
    }
    if (parts->rest_s.value >= NAMED_SHARE * whole_s && whole_s > 0)
        words_append(&words, "%s%s (%.0f%%)", *words.text ? ", " : "", other,
                     100 * parts->rest_s.value / whole_s);
    return words;
}

static const char *name_rest(enum hotspot_source source, bool with_mpi)
{
    if (source == HOTSPOTS_REGIONS)
        return with_mpi ? "MPI/no region" : "no region";
    return with_mpi ? "MPI/kernel/idle" : "kernel/idle";
}

struct words spell_work(const struct place *from, const struct place *to,
                        const struct hotspot_parts *parts, double whole_s)
{
    struct words words = {""};
    struct words functions = spell_parts(parts, whole_s, false, name_rest(parts->source, false));
    if (*functions.text && !parts->is_excess)
        words_append(&words, "%s: ", functions.text);
    words_append(&words, "%s", to ? spell_stretch(from, to).text : "all computation");
    if (*functions.text && parts->is_excess)
        words_append(&words, "; the excess is in %s", functions.text);
    return words;
}

static bool covers_most(const struct hotspot_parts *parts, double whole_s)
{
    double sum_s = parts->rest_s.value;
    for (size_t index = 0; index < parts->count; index++)
        sum_s += parts->items[index].net_s.value;
    return sum_s > whole_s / 2;
}

struct words spell_delay(const struct wait_finding *wait)
{
    const struct hotspot_parts *parts = &wait->hotspots;
    struct words words = {""};
    struct words functions =
        spell_parts(parts, wait->net_s.value, true, name_rest(parts->source, true));
    if (*functions.text && parts->is_excess)
        words_append(&words, "the late rank spent longer in %s", functions.text);
    else if (*functions.text && covers_most(parts, wait->net_s.value))
        words_append(
            &words, "no function stands out; the late rank had been in %s",
            spell_parts(parts, wait->net_s.value, false, name_rest(parts->source, true)).text);
    return words;
}

/* The largest with a name on the critical path, other than `bound`. */
static const struct hotspot *next_on_path(const struct hotspots *hotspots,
                                          const struct hotspot *bound)
{
    const struct hotspot *next = NULL;
    for (const struct hotspot *hotspot = hotspots->items;
         hotspot < hotspots->items + hotspots->count; hotspot++)
        if (hotspot != bound && hotspot->symbol &&
            hotspot->path_s.value > (next ? next->path_s.value : 0))
            next = hotspot;
    return next;
}

/* The largest code with no symbol, if it is large. */
static const struct hotspot *find_nameless(const struct hotspots *hotspots)
{
    for (const struct hotspot *hotspot = hotspots->items;
         hotspot < hotspots->items + hotspots->count; hotspot++)
        if (!hotspot->symbol && hotspot->module && !module_is_runtime(hotspot->module) &&
            hotspot->net_s.value >= NAMED_SHARE * hotspots->whole_s)
            return hotspot;
    return NULL;
}

struct words spell_dearest_code(const struct explanation *explanation)
{
    const struct hotspots *hotspots = &explanation->hotspots;
    const struct hotspot *first = next_on_path(hotspots, NULL);
    const struct hotspot *second = next_on_path(hotspots, first);
    double run_s = explanation->correction->net_s;
    struct words words = {""};
    if (first && first->path_s.low >= SMALL_SHARE * run_s) {
        words_append(&words, "The dearest %s%s is %s, which is %.0f%% of the critical path",
                     hotspots->source == HOTSPOTS_SAMPLES ? "function" : "region",
                     find_nameless(hotspots) ? " with a name" : "", spell_hotspot(first).text,
                     100 * first->path_s.value / run_s);
        if (second && second->path_s.low >= SMALL_SHARE * run_s)
            words_append(&words, "; next is %s, with %.0f%%", second->name,
                         100 * second->path_s.value / run_s);
        words_append(&words, ".");
    }
    if (hotspots->source == HOTSPOTS_SAMPLES &&
        hotspots->rest_s.low > MUCH_SHARE * hotspots->ranks_s)
        words_append(&words,
                     "%s%.0f%% of the time is outside both MPI and the program's code: in system "
                     "calls and page faults, asleep, or without a core.",
                     *words.text ? " " : "", 100 * hotspots->rest_s.value / hotspots->ranks_s);
    return words;
}

struct words spell_missing_hotspots(const struct explanation *explanation)
{
    const struct hotspots *hotspots = &explanation->hotspots;
    struct words words = {""};
    if (hotspots->source == HOTSPOTS_NONE)
        words_append(
            &words, "%s",
            hotspots->was_refused
                ? "The kernel gave no samples, so no function is named in the computation. "
                  "Instead, build with -finstrument-functions and record with -m "
                  "trace+regions."
                : "To see the functions and lines that the computation is in, record with "
                  "-m trace+hotspots. That needs no rebuild.");
    else if (find_nameless(hotspots))
        words_append(&words,
                     "%s has no symbols, so its functions cannot be named. Install its debug "
                     "package and explain again, or record a build that is not stripped.",
                     basename(find_nameless(hotspots)->module));
    else if (!explanation->is_traced)
        words_append(&words, "%sTo see waits and the critical path, record with -m trace+%s.",
                     hotspots->holds_mpi ? "These include the time in MPI calls. " : "",
                     hotspots->source == HOTSPOTS_SAMPLES ? "hotspots" : "regions");
    else if (!hotspots->in_steps)
        words_append(&words, "Regions are known only for the whole run. To see the functions in "
                             "each step and behind each wait, record with -m trace+hotspots.");
    return words;
}

static json_t *add_row(json_t *rows, const char *name, const char *where, struct estimate net_s,
                       double whole_s)
{
    json_t *row = json_pack("{so so ss so}", "name", sheet_string(name), "where",
                            sheet_string(where), "interval", spell_interval(net_s).text,
                            "share_percent", sheet_number(100 * net_s.value / whole_s));
    document_set_estimate(row, "net_s", net_s);
    document_set_estimate(row, "path_s", ESTIMATE_UNKNOWN);
    json_array_append_new(rows, row);
    return row;
}

json_t *hotspots_rows(const struct hotspots *hotspots, bool with_lines)
{
    json_t *rows = json_array();
    struct estimate rest_s = hotspots->rest_s;
    for (size_t index = 0; index <= hotspots->count; index++) {
        const struct hotspot *hotspot = index < hotspots->count ? &hotspots->items[index] : NULL;
        if (rest_s.value > (hotspot ? fmax(hotspot->net_s.value, 0) : 0)) {
            struct words name = {""};
            words_append(&name, "(%s)",
                         hotspots->holds_mpi ? "kernel" : name_rest(hotspots->source, false));
            add_row(rows, name.text, "", rest_s,
                    hotspots->source == HOTSPOTS_SAMPLES && !hotspots->holds_mpi
                        ? NAN
                        : hotspots->whole_s);
            rest_s.value = 0;
        }
        if (!hotspot)
            break;
        json_t *row = add_row(rows, hotspot->name, spell_hottest_line(hotspot).text, hotspot->net_s,
                              hotspots->whole_s);
        document_set_estimate(row, "path_s", hotspot->path_s);
        for (size_t at = 0; with_lines && hotspot->line_count > 1 && at < hotspot->line_count; at++)
            add_row(rows, "", spell_line(&hotspot->lines[at]).text, hotspot->lines[at].net_s,
                    hotspots->whole_s);
    }
    return rows;
}

void hotspots_print(const struct explanation *explanation, bool all)
{
    const struct hotspots *hotspots = &explanation->hotspots;
    bool is_sampled = hotspots->source == HOTSPOTS_SAMPLES;
    struct words title = {""};
    if (is_sampled)
        words_append(&title, "Hotspots, from %s samples",
                     sheet_spell(UNIT_COUNT, (double)hotspots->samples).text);
    const struct sheet_column columns[] = {
        {"name", is_sampled ? title.text : "Hotspots, from regions", UNIT_TEXT},
        {"net_s", "net", UNIT_SECONDS},
        {"interval", "interval", UNIT_FIGURE},
        {"share_percent", is_sampled ? "of CPU" : "share", UNIT_PERCENT},
        {"where", is_sampled ? "hottest line" : "begins at", UNIT_PROSE},
        {0},
    };
    json_t *rows = hotspots_rows(hotspots, all);
    if (json_array_size(rows))
        present_rows(columns, rows, all ? SIZE_MAX : SCREEN_HOTSPOTS);
    json_decref(rows);
}
