/*
 * An archive states no error for its clocks, but its messages bound it. None arrives before it was
 * sent, so the shortest delay from one host to another is the most that the second's clock can be
 * ahead, and the shortest delay back the most that it can be behind. Such bounds add up along a
 * path.
 */
#include "analysis/foreign/otf2/archive.h"
#include "analysis/model/model.h"

#include <stdlib.h>

enum {
    BOUNDING_STEPS = 1 << 20, /* and as many again for each 1,024 streams */
    MOST_HOPS = 64,
};

struct host_clock {
    double ahead_ns, behind_ns; /* at most, against rank 0's; infinite where no path leads */
    double backwards_ns;        /* the most that one of its messages ran so */
};

/* What a point keeps, all as recorded: before any repair. */
enum kept {
    KEPT_ENTRY,
    KEPT_FIRST_ENTRY, /* these two are of rank 0's blocking all-to-all, if it joins one; else NaN */
    KEPT_FIRST_EXIT,
    KEPT_COUNT,
};

struct bounding {
    const struct recording *recording;
    uint32_t *hosts;           /* by rank: the first rank on the same host */
    struct host_clock *clocks; /* by rank; a host's bounds are at its first */
    struct map delays;         /* the shortest, by the two hosts */
    bool out_of_memory;
};

static void note_delay(struct bounding *bounding, uint32_t sender, uint32_t receiver,
                       double delay_ns)
{
    struct map_key key = {bounding->hosts[sender], bounding->hosts[receiver], 0};
    if (key.a == key.b || isnan(delay_ns))
        return;
    double *least_ns = map_get(&bounding->delays, key);
    if (least_ns)
        *least_ns = earlier(*least_ns, delay_ns);
    else if ((least_ns = map_obtain(&bounding->delays, key, sizeof *least_ns)))
        *least_ns = delay_ns;
    else
        bounding->out_of_memory = true;
}

static bool is_all_to_all(const struct step *step)
{
    const struct operation *main = step->call->operations;
    return main->action == ACTION_ALL_TO_ALL && !(main->flags & OPERATION_NONBLOCKING);
}

static void on_enter(void *context, const struct step *step)
{
    (void)context;
    double *kept = step->entry->kept;
    bool is_first = !step->rank && is_all_to_all(step);
    kept[KEPT_ENTRY] = step->entry->gross_ns - step->shift_ns;
    kept[KEPT_FIRST_ENTRY] = is_first ? step->call->enter_ns : NAN;
    kept[KEPT_FIRST_EXIT] = is_first ? step->call->leave_ns : NAN;
}

static void on_join(void *context, const struct join *join)
{
    (void)context;
    const struct point *arrival = join->arrival;
    double *kept = join->latest->kept;
    if (arrival->caller.rank == NO_RUNNER)
        return;
    if (join->latest->caller.rank == arrival->caller.rank &&
        join->latest->gross_ns == arrival->gross_ns)
        kept[KEPT_ENTRY] = arrival->kept[KEPT_ENTRY];
    for (enum kept index = KEPT_FIRST_ENTRY; index < KEPT_COUNT; index++)
        kept[index] = fmax(join->first ? NAN : kept[index], arrival->kept[index]);
}

static void on_leave(void *context, const struct step *step)
{
    const struct call *call = step->call;
    for (const struct edge *edge = step->edges; edge < step->edges + step->edge_count; edge++) {
        if (!(edge->flags & EDGE_REQUIRED) || !edge->cause)
            continue;
        const double *kept = edge->cause->kept;
        note_delay(context, edge->caller.rank, step->rank, call->leave_ns - kept[KEPT_ENTRY]);
        if (!is_all_to_all(step))
            continue;
        /* An edge names only the last to enter, but each waits for all: for rank 0, and it for
         * each. */
        note_delay(context, 0, step->rank, call->leave_ns - kept[KEPT_FIRST_ENTRY]);
        note_delay(context, step->rank, 0, kept[KEPT_FIRST_EXIT] - call->enter_ns);
    }
}

/* All build the map alike, so that all draw the same bounds from it. */
static int share_delays(struct bounding *bounding, struct workers *workers, struct error *error)
{
    for (size_t at = 0; at < bounding->delays.capacity; at++)
        if (bounding->delays.entries[at].value) {
            PARCEL_PUT(&workers->common, bounding->delays.entries[at].key);
            parcel_put(&workers->common, bounding->delays.entries[at].value, sizeof(double));
        }
    map_clear(&bounding->delays, free);
    if (workers_share(workers, error))
        return -1;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        while (delivery_has_more(&workers->incoming[worker])) {
            struct map_key hosts;
            double delay_ns;
            DELIVERY_TAKE(&workers->incoming[worker], hosts);
            DELIVERY_TAKE(&workers->incoming[worker], delay_ns);
            note_delay(bounding, (uint32_t)hosts.a, (uint32_t)hosts.b, delay_ns);
        }
    return 0;
}

static bool number_hosts(struct bounding *bounding)
{
    const struct recording *recording = bounding->recording;
    struct map firsts = {0};
    bool numbered = true;
    for (uint32_t rank = 0; numbered && rank < recording->rank_count; rank++) {
        struct map_key host = map_word((uintptr_t)recording->ranks[rank].host);
        const uint32_t *first = map_get(&firsts, host);
        bounding->hosts[rank] = first ? *first : rank;
        bounding->clocks[rank] = (struct host_clock){rank ? INFINITY : 0, rank ? INFINITY : 0, 0};
        numbered = first || map_put(&firsts, host, &bounding->hosts[rank]);
    }
    map_clear(&firsts, NULL);
    return numbered;
}

/* One round of Bellman and Ford. Returns whether a bound fell. */
static bool tighten(struct bounding *bounding, struct archive *archive)
{
    bool fell = false;
    for (size_t at = 0; at < bounding->delays.capacity; at++) {
        const struct map_entry *entry = &bounding->delays.entries[at];
        if (!entry->value)
            continue;
        struct host_clock *from = &bounding->clocks[entry->key.a];
        struct host_clock *to = &bounding->clocks[entry->key.b];
        double delay_ns = *(double *)entry->value, room_ns = later(delay_ns, 0);
        fell |=
            from->ahead_ns + room_ns < to->ahead_ns || to->behind_ns + room_ns < from->behind_ns;
        to->ahead_ns = earlier(to->ahead_ns, from->ahead_ns + room_ns);
        from->behind_ns = earlier(from->behind_ns, to->behind_ns + room_ns);
        from->backwards_ns = later(from->backwards_ns, -delay_ns);
        to->backwards_ns = later(to->backwards_ns, -delay_ns);
        const double *back_ns =
            map_get(&bounding->delays, (struct map_key){entry->key.b, entry->key.a, 0});
        archive->clocks_drift |= back_ns && delay_ns + *back_ns < -2 * archive->tick_ns;
    }
    return fell;
}

static void state_errors(struct bounding *bounding, struct archive *archive)
{
    for (int hops = 0; hops < MOST_HOPS && tighten(bounding, archive); hops++)
        continue;
    for (size_t rank = 0; rank < archive->recording->rank_count; rank++) {
        struct rank_info *info = &archive->recording->ranks[rank];
        const struct host_clock *clock = &bounding->clocks[bounding->hosts[rank]];
        double bound_ns = later(clock->ahead_ns, clock->behind_ns);
        if (bounding->hosts[rank])
            info->clock_error_ns = later(isinf(bound_ns) ? info->clock_error_ns : bound_ns,
                                         later(clock->backwards_ns, archive->tick_ns));
    }
}

int clocks_bound(struct archive *archive, struct error *error)
{
    struct recording *recording = archive->recording;
    size_t count = recording->rank_count;
    struct bounding bounding = {recording, calloc(count, sizeof *bounding.hosts),
                                .clocks = calloc(count, sizeof *bounding.clocks)};
    struct matched_rank *ranks = calloc(count, sizeof *ranks);
    struct match_observer observer = {&bounding, KEPT_COUNT, .enter = on_enter, .join = on_join,
                                      .leave = on_leave};
    struct match_counts counts;
    size_t calls = BOUNDING_STEPS * (1 + recording->stream_count / 1024);
    bounding.out_of_memory =
        !bounding.hosts || !bounding.clocks || !ranks || !number_hosts(&bounding);
    int result = 0;
    if (!bounding.out_of_memory &&
        (match_find_time(recording, (double)calls, 0, &observer.until_ns, error) ||
         match_run(recording, &model_match_rules, &observer, ranks, &counts, error) ||
         (recording->workers && share_delays(&bounding, recording->workers, error))))
        result = -1;
    if (bounding.out_of_memory)
        result = error_set(error, "out of memory");
    if (!result)
        state_errors(&bounding, archive);
    map_clear(&bounding.delays, free);
    free(bounding.hosts);
    free(bounding.clocks);
    free(ranks);
    return result;
}
