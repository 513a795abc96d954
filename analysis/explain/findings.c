#include "analysis/explain/findings.h"

#include "analysis/explain/balance.h"
#include "analysis/explain/estimates.h"

#include <stdlib.h>

static bool part_precedes(struct rank_part a, struct rank_part b, bool by_gross)
{
    double a_s = by_gross ? a.gross_s : a.net_s, b_s = by_gross ? b.gross_s : b.net_s;
    return a_s != b_s ? a_s > b_s : a.rank < b.rank;
}

static size_t most_parts(const struct explanation *explanation)
{
    size_t rank_count = explanation->correction->rank_count;
    return rank_count < FINDING_RANKS ? rank_count : FINDING_RANKS;
}

/* Waits have the first two lists each, and the path's steps the rest. */
static struct rank_part *list_of_parts(const struct explanation *explanation, size_t number)
{
    return explanation->rank_parts + number * most_parts(explanation);
}

static void add_part(struct rank_parts *parts, size_t most, struct rank_part part, bool by_gross)
{
    if (!((by_gross ? part.gross_s : part.net_s) > 0))
        return;
    parts->total_count++;
    size_t at = parts->count;
    for (; at && part_precedes(part, parts->items[at - 1], by_gross); at--)
        if (at < most)
            parts->items[at] = parts->items[at - 1];
    if (at < most)
        parts->items[at] = part;
    parts->count += parts->count < most;
}

static int compare_waits(const void *left, const void *right)
{
    const struct wait_finding *a = left, *b = right;
    int order = a->net_s.value != b->net_s.value
                    ? compare_sizes(a->net_s.value, b->net_s.value, a->place, b->place)
                    : compare_sizes(a->gross_s, b->gross_s, a->place, b->place);
    order = order ? order : place_compare(a->cause, b->cause);
    return order ? order : (int)a->kind - (int)b->kind;
}

static struct wait_finding finding_of(const struct correction *correction,
                                      const struct wait_sums *wait)
{
    double clocks_s = isnan(correction->clock_error_s) ? correction->largest_repair_s
                                                       : 2 * correction->clock_error_s;
    struct estimate net_s =
        estimate_timing(correction, &wait->time, (double)wait->count * clocks_s);
    bool monitor_made = is_monitor_made(net_s, wait->time.gross_ns * SECONDS);
    bool in_gross = monitor_made || !wait->count;
    return (struct wait_finding){
        .kind = wait->kind,
        .place = wait->place,
        .cause = wait->cause,
        .count = wait->count,
        .gross_count = wait->gross_count,
        .net_s = net_s,
        .gross_s = wait->time.gross_ns * SECONDS,
        .monitor_made = monitor_made,
        .worst = (in_gross ? wait->gross_worst : wait->net_worst).episode,
        .worst_cause_rank = (in_gross ? wait->gross_worst : wait->net_worst).cause_rank,
    };
}

static bool list_waits(struct explanation *explanation, const struct totals *totals)
{
    if (!(explanation->waits = calloc(totals->waits.count + 1, sizeof *explanation->waits)))
        return false;
    for (size_t at = 0; at < totals->parts.capacity; at++) {
        const struct wait_part *part = totals->parts.entries[at].value;
        if (part && !part->causes)
            add_timing(&part->wait->time, &part->time);
    }
    for (size_t at = 0; at < totals->waits.capacity; at++) {
        struct wait_sums *wait = totals->waits.entries[at].value;
        if (!wait || !(wait->count + wait->gross_count))
            continue;
        size_t number = explanation->wait_count++;
        wait->finding = &explanation->waits[number];
        *wait->finding = finding_of(explanation->correction, wait);
        wait->finding->ranks.items = list_of_parts(explanation, 2 * number);
        wait->finding->cause_ranks.items = list_of_parts(explanation, 2 * number + 1);
    }
    for (size_t at = 0; at < totals->parts.capacity; at++) {
        const struct wait_part *part = totals->parts.entries[at].value;
        struct wait_finding *finding = part ? part->wait->finding : NULL;
        if (!finding)
            continue;
        struct estimate net_s = estimate_timing(explanation->correction, &part->time, 0);
        struct explained_rank *rank = &explanation->ranks[part->rank];
        add_estimate(part->causes ? &rank->caused_s : &rank->wait_s, net_s);
        add_part(part->causes ? &finding->cause_ranks : &finding->ranks, most_parts(explanation),
                 (struct rank_part){part->rank, net_s.value, part->time.gross_ns * SECONDS},
                 finding->monitor_made || !finding->count);
    }
    qsort(explanation->waits, explanation->wait_count, sizeof *explanation->waits, compare_waits);
    return true;
}

/* All ranks' computation between two places, or their calls at one. */
struct spread {
    const struct place *from, *to;
    struct path_step *step; /* in the explanation, once the critical path has been here */
    uint64_t count;
    double inside_ns[LINE_COUNT], hidden_ns[LINE_COUNT];
};

static struct spread *find_spread(struct map *spreads, const struct place *from,
                                  const struct place *to)
{
    struct map_key key = {from ? from->number : UINT64_MAX, to->number, 0};
    struct spread *spread = map_obtain(spreads, key, sizeof *spread);
    if (spread) {
        spread->from = from;
        spread->to = to;
    }
    return spread;
}

static void spread_path(struct explanation *explanation, struct spread *spread, uint32_t rank,
                        double path_ns, const double *whole_ns)
{
    if (path_ns == 0)
        return;
    if (!spread->step) {
        size_t number = explanation->step_count++;
        spread->step = &explanation->steps[number];
        *spread->step = (struct path_step){
            .from = spread->from,
            .to = spread->to,
            .ranks.items = list_of_parts(explanation, 2 * explanation->wait_count + number)};
    }
    double ns[LINE_COUNT] = {0};
    add_path_lines(ns, path_ns, whole_ns);
    struct estimate path_s = estimate_of(ns);
    add_estimate(&spread->step->net_s, path_s);
    add_estimate(&explanation->ranks[rank].path_s, path_s);
    add_estimate(spread->from ? &explanation->path_work_s : &explanation->path_mpi_s, path_s);
    add_part(&spread->step->ranks, most_parts(explanation),
             (struct rank_part){rank, path_s.value, NAN}, false);
}

static bool gather_spreads(struct explanation *explanation, const struct totals *totals,
                           struct map *spreads)
{
    for (size_t number = 1; number <= totals->work_count; number++) {
        const struct work_totals *piece = totals->works[number];
        uint32_t rank = piece->calls_at->rank;
        struct spread *spread = find_spread(spreads, piece->from, piece->calls_at->place);
        if (!spread)
            return false;
        spread_path(explanation, spread, rank, piece->path_ns, piece->work.net_ns);
    }
    for (size_t at = 0; at < totals->calls.capacity; at++) {
        const struct call_totals *calls_at = totals->calls.entries[at].value;
        struct spread *spread = calls_at ? find_spread(spreads, NULL, calls_at->place) : NULL;
        if (calls_at && !spread)
            return false;
        if (!calls_at)
            continue;
        spread_path(explanation, spread, calls_at->rank, calls_at->path_ns, calls_at->busy_ns);
        spread->count += calls_at->blocking ? calls_at->count : 0;
        add_lines(spread->inside_ns, calls_at->inside_ns, calls_at->blocking);
        add_lines(spread->hidden_ns, calls_at->hidden_ns, calls_at->blocking);
    }
    return true;
}

/* The run gains no more than all ranks together do, and cannot end before its busiest thread. */
static struct overlap overlap_of(const struct spread *spread, const double *slack_ns)
{
    double most_ns[LINE_COUNT];
    FOR_EACH_LINE (line)
        most_ns[line] = fmax(fmin(spread->hidden_ns[line], slack_ns[line]), 0);
    return (struct overlap){spread->to,
                            spread->count,
                            estimate_of(spread->inside_ns),
                            estimate_of(spread->hidden_ns),
                            estimate_of(most_ns),
                            false};
}

static int compare_steps(const void *left, const void *right)
{
    const struct path_step *a = left, *b = right;
    int order = compare_sizes(a->net_s.value, b->net_s.value, a->to, b->to);
    return order                ? order
           : a->from && b->from ? place_compare(a->from, b->from)
                                : !b->from - !a->from;
}

static int compare_overlaps(const void *left, const void *right)
{
    const struct overlap *a = left, *b = right;
    return compare_sizes(a->hidden_s.value, b->hidden_s.value, a->place, b->place);
}

static void list_ranks(struct explanation *explanation, const struct totals *totals,
                       double *slack_ns)
{
    FOR_EACH_LINE (line)
        slack_ns[line] = totals->span.net_end_ns[line] - totals->span.start_ns;
    for (uint32_t rank = 0; rank < totals->recording->rank_count; rank++) {
        const struct rank_info *info = &totals->recording->ranks[rank];
        const struct timing *work = &totals->rank_work[rank];
        explanation->ranks[rank].work_s = estimate_timing(explanation->correction, work, 0);
        explanation->ranks[rank].gross_work_s = work->gross_ns * SECONDS;
        FOR_EACH_LINE (line)
            slack_ns[line] =
                fmin(slack_ns[line], totals->span.net_end_ns[line] - totals->span.start_ns -
                                         work->net_ns[line] / fmax((double)info->stream_count, 1));
    }
}

static bool list_spreads(struct explanation *explanation, const struct totals *totals,
                         const struct map *spreads)
{
    double slack_ns[LINE_COUNT];
    list_ranks(explanation, totals, slack_ns);
    explanation->overlaps = calloc(spreads->count + 1, sizeof *explanation->overlaps);
    if (!explanation->overlaps)
        return false;
    for (size_t at = 0; at < spreads->capacity; at++) {
        const struct spread *spread = spreads->entries[at].value;
        if (spread && spread->hidden_ns[LINE_BEST] > 0)
            explanation->overlaps[explanation->overlap_count++] = overlap_of(spread, slack_ns);
    }
    qsort(explanation->steps, explanation->step_count, sizeof(struct path_step), compare_steps);
    qsort(explanation->overlaps, explanation->overlap_count, sizeof(struct overlap),
          compare_overlaps);
    return true;
}

bool findings_list(struct explanation *explanation, struct totals *totals)
{
    struct map spreads = {0};
    explanation->ranks = calloc(totals->recording->rank_count, sizeof *explanation->ranks);
    size_t most_steps = totals->work_count + totals->calls.count + 1;
    explanation->steps = calloc(most_steps, sizeof *explanation->steps);
    explanation->rank_parts = calloc(2 * totals->waits.count + most_steps,
                                     most_parts(explanation) * sizeof(struct rank_part));
    /* The balance comes early, so that the spreads can have the memory that it worked in. */
    bool listed =
        explanation->ranks && explanation->steps && explanation->rank_parts &&
        list_waits(explanation, totals) && balance_list(explanation, totals) &&
        gather_spreads(explanation, totals, &spreads) &&
        list_spreads(explanation, totals, &spreads) &&
        (!totals->path.most_segments ||
         path_list_segments(&totals->path, totals->path_end, totals->span.start_ns, explanation));
    map_clear(&spreads, free);
    return listed;
}
