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
    uint64_t collective;        /* the last that this rank entered */
    double entered_ns;
};

struct bounding {
    const struct recording *recording;
    uint32_t *hosts;           /* by rank: the first rank on the same host */
    double *shifts_ns;         /* by rank: what the matcher's repairs have added so far */
    struct host_clock *clocks; /* by rank; a host's bounds are at its first */
    struct map delays;         /* the shortest, by the two hosts */
    bool out_of_memory;
};

static void note_delay(struct bounding *bounding, const struct step *step, uint32_t sender,
                       double sent_ns)
{
    struct map_key key = {bounding->hosts[sender], bounding->hosts[step->rank], 0};
    if (key.a == key.b)
        return;
    double delay_ns = step->call->leave_ns - sent_ns;
    double *least_ns = map_get(&bounding->delays, key);
    if (least_ns)
        *least_ns = earlier(*least_ns, delay_ns);
    else if ((least_ns = map_obtain(&bounding->delays, key, sizeof *least_ns)))
        *least_ns = delay_ns;
    else
        bounding->out_of_memory = true;
}

static void on_note(void *context, const struct match_note *note)
{
    if (note->kind != NOTE_GIVES)
        return;
    struct host_clock *clock = &((struct bounding *)context)->clocks[note->step->rank];
    clock->collective = note->number;
    clock->entered_ns = note->step->call->enter_ns;
}

/* An edge names only the last to enter, but each member waits for all, and so for rank 0. */
static void meet_rank_0(struct bounding *bounding, const struct step *step)
{
    const struct host_clock *clocks = bounding->clocks, *own = &clocks[step->rank];
    size_t count = step->rank ? 1 : bounding->recording->rank_count;
    for (uint32_t rank = 0; own->entered_ns == step->call->enter_ns && rank < count; rank++)
        if (clocks[rank].collective == own->collective)
            note_delay(bounding, step, rank, clocks[rank].entered_ns);
}

static void on_leave(void *context, const struct step *step)
{
    struct bounding *bounding = context;
    for (const struct edge *edge = step->edges; edge < step->edges + step->edge_count; edge++) {
        if (!(edge->flags & EDGE_REQUIRED) || !edge->cause)
            continue;
        uint32_t sender = edge->caller.rank;
        note_delay(bounding, step, sender, edge->gross_ns - bounding->shifts_ns[sender]);
        if (step->call->operations->action == ACTION_ALL_TO_ALL)
            meet_rank_0(bounding, step);
    }
    bounding->shifts_ns[step->rank] = step->shift_ns;
}

static bool proceed(void *context, uint64_t steps, double done)
{
    (void)done;
    const struct bounding *bounding = context;
    return steps < BOUNDING_STEPS * (1 + bounding->recording->stream_count / 1024);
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
        bounding->clocks[rank] = (struct host_clock){rank ? INFINITY : 0, rank ? INFINITY : 0,
                                                     .collective = UINT64_MAX, .entered_ns = NAN};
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
                                calloc(count, sizeof *bounding.shifts_ns),
                                .clocks = calloc(count, sizeof *bounding.clocks)};
    struct matched_rank *ranks = calloc(count, sizeof *ranks);
    struct match_observer observer = {&bounding, .note = on_note, .leave = on_leave,
                                      .proceed = proceed};
    struct match_counts counts;
    bounding.out_of_memory = !bounding.hosts || !bounding.shifts_ns || !bounding.clocks || !ranks ||
                             !number_hosts(&bounding);
    int result = bounding.out_of_memory
                     ? 0
                     : match_run(recording, &model_match_rules, &observer, ranks, &counts, error);
    if (bounding.out_of_memory)
        result = error_set(error, "out of memory");
    if (!result)
        state_errors(&bounding, archive);
    map_clear(&bounding.delays, free);
    free(bounding.hosts);
    free(bounding.shifts_ns);
    free(bounding.clocks);
    free(ranks);
    return result;
}
