/* The whole run's hotspots. */
#include "analysis/explain/activities.h"
#include "analysis/explain/attribute.h"
#include "analysis/explain/estimates.h"
#include "core/base/quantity.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    TELLING_LOSS = 20, /* one part in this many */
    FEW_SAMPLES = 100, /* a share of a half is then known to within 14 points */
};

static int compare_whole_codes(const void *left, const void *right)
{
    const struct code *a = *(void *const *)left, *b = *(void *const *)right;
    return codes_compare(a->all.ns, b->all.ns, a, b);
}

static bool line_precedes(const struct hotspot_line *a, const struct hotspot_line *b)
{
    return a->net_s.value != b->net_s.value ? a->net_s.value > b->net_s.value : a->line < b->line;
}

static void add_line(struct hotspot *hotspot, struct hotspot_line line)
{
    size_t at = hotspot->line_count;
    for (; at && line_precedes(&line, &hotspot->lines[at - 1]); at--)
        if (at < HOTSPOT_LINES)
            hotspot->lines[at] = hotspot->lines[at - 1];
    if (at < HOTSPOT_LINES)
        hotspot->lines[at] = line;
    hotspot->line_count += hotspot->line_count < HOTSPOT_LINES;
}

static void list_lines(const struct codes *codes)
{
    for (size_t at = 0; at < codes->lines.capacity; at++) {
        struct code_line *line = codes->lines.entries[at].value;
        if (!line || !line->line.file)
            continue;
        line->line.net_s = estimate_amount(line->all, 1);
        add_line(&line->code->hotspot, line->line);
    }
}

/* All sampled threads' time on a core, less the samples'. NaN if a rank was killed before it told.
 */
static double watched_s(const struct recording *recording)
{
    double ns = 0;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct sampling_info *sampling = &recording->ranks[rank].sampling;
        if (sampling->period_ns > 0 && !sampling->refusal)
            ns += sampling->watched_ns > 0
                      ? sampling->watched_ns * (1 - sampling->cost_ns / sampling->period_ns)
                      : NAN;
    }
    return ns > 0 ? ns * SECONDS : NAN;
}

/* The time that the hotspots are parts of: the ranks' computation, or else all that was watched. */
static struct estimate work_of(const struct explanation *explanation,
                               const struct activities *activities)
{
    const struct recording *recording = activities->codes.recording;
    double other_s =
        explanation->is_traced ? activities->beside_ns * SECONDS : watched_s(recording);
    struct estimate work_s = {other_s, other_s, other_s};
    for (size_t rank = 0; explanation->is_traced && rank < recording->rank_count; rank++)
        add_estimate(&work_s, explanation->ranks[rank].work_s);
    return work_s;
}

static void list_code(struct explanation *explanation, struct code *code, struct estimate work_s)
{
    struct hotspots *hotspots = &explanation->hotspots;
    struct hotspot *hotspot = &hotspots->items[hotspots->count++];
    *hotspot = code->hotspot;
    code->listed = hotspot;
    if (hotspots->source == HOTSPOTS_SAMPLES)
        hotspot->net_s = part_of(estimate_amount(code->all, 1), work_s);
    hotspot->path_s = hotspots->in_steps
                          ? part_of(estimate_amount(code->path, 1), explanation->path_work_s)
                          : ESTIMATE_UNKNOWN;
}

static void doubt_samples(struct doubts *doubts, const struct recording *recording,
                          uint64_t samples, double ranks_ns)
{
    double watched_ns = 0, unwatched_ns = 0;
    uint64_t lost = 0;
    size_t unsampled = 0;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct sampling_info *sampling = &recording->ranks[rank].sampling;
        watched_ns += sampling->watched_ns;
        unwatched_ns += sampling->unwatched_ns;
        lost += sampling->lost;
        unsampled +=
            recording->ranks[rank].present && (sampling->refusal || sampling->period_ns == 0);
    }
    if (unsampled)
        doubts_add(
            doubts, "samples",
            "%zu of %zu ranks have no samples, and their computation is shown as kernel/idle.",
            unsampled, recording->rank_count);
    if (lost > samples / TELLING_LOSS)
        doubts_add(doubts, "samples",
                   "The kernel dropped or withheld at least %" PRIu64
                   " samples. Record with a lower hz.",
                   lost);
    if (unwatched_ns > later(watched_ns, ranks_ns) / TELLING_LOSS)
        doubts_add(
            doubts, "samples",
            "Threads ran for %s with no samples taken: they ended before they were found, or "
            "were past the limits on open files and locked memory.",
            quantity_spell_time(unwatched_ns).text);
    if (samples < FEW_SAMPLES)
        doubts_add(doubts, "samples",
                   "There are only %" PRIu64
                   " samples of the computation. For surer hotspots record a "
                   "longer run, or raise hz, as in hotspots:hz=997.",
                   samples);
}

bool attribute_run(struct explanation *explanation, struct activities *activities)
{
    struct codes *codes = &activities->codes;
    const struct recording *recording = codes->recording;
    struct hotspots *hotspots = &explanation->hotspots;
    bool is_sampled = activities->source == HOTSPOTS_SAMPLES;
    *hotspots = (struct hotspots){activities->source, .in_steps = activities->in_steps,
                                  .holds_mpi = is_sampled && !activities->in_steps,
                                  .samples = codes->samples,
                                  .items = calloc(codes->count + 1, sizeof *hotspots->items)};
    if (!hotspots->items)
        return false;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        hotspots->was_refused |= recording->ranks[rank].sampling.refusal != NULL;
    if (activities->source == HOTSPOTS_NONE)
        return true;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        hotspots->ranks_s += recording->ranks[rank].present ? explanation->correction->net_s : 0;
    if (is_sampled)
        doubt_samples(&explanation->correction->doubts, recording, codes->samples,
                      hotspots->ranks_s / SECONDS);
    struct estimate work_s = work_of(explanation, activities);
    for (size_t number = 1; number <= activities->spot_count; number++)
        amount_add(&activities->spots[number]->code->path, activities->spots[number]->path, 1);
    list_lines(codes);
    size_t count = 0;
    struct code **order = calloc(codes->count + 1, sizeof(void *));
    for (size_t index = 0; order && index < codes->count; index++)
        if (!isnan(codes->items[index]->all.ns))
            order[count++] = codes->items[index];
    if (!order)
        return false;
    qsort(order, count, sizeof(void *), compare_whole_codes);
    struct amount sum = {0}, rest = {.ns = work_s.value / SECONDS};
    for (size_t index = 0; index < count; index++) {
        list_code(explanation, order[index], work_s);
        amount_add(&sum, order[index]->all, 1);
    }
    free(order);
    amount_add(&rest, sum, -1);
    if (stands_out(rest, work_s.value / SECONDS))
        hotspots->rest_s = part_of(estimate_difference(rest, 1), work_s);
    double whole_s = is_sampled ? watched_s(recording) : NAN;
    hotspots->whole_s = fmax(isnan(whole_s) ? hotspots->ranks_s : whole_s, sum.ns * SECONDS);
    return true;
}
