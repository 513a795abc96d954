/* Watches the replay, and sums its times by rank and place. Times are in nanoseconds. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_TOTALS_H
#define MPITARE_ANALYSIS_EXPLAIN_TOTALS_H

#include "analysis/explain/path.h"
#include "analysis/explain/places.h"
#include "core/base/array.h"
#include "core/base/map.h"

struct activities;
struct graph;

struct timing {
    double net_ns[LINE_COUNT], gross_ns;
};

/* The longest of some waits. */
struct worst_wait {
    double wait_ns;
    struct episode episode;
    uint32_t cause_rank;
};

struct wait_sums {
    enum wait_kind kind;
    const struct place *place, *cause;
    uint64_t count, gross_count;
    struct worst_wait net_worst, gross_worst;

    /* Set once the replay has ended. */
    struct timing time;
    struct wait_finding *finding;
};

/* One rank's part in a kind of wait, as the one that waits or as the cause. */
struct wait_part {
    struct wait_sums *wait;
    uint32_t rank;
    bool causes;
    struct timing time;
};

/* One rank's calls at one place. */
struct call_totals {
    struct blame {
        struct caller caller;
        enum wait_kind kind;
        struct wait_part *waiter, *causer;
    } blame; /* the last, which the next is likely to be */
    const struct place *place;
    uint32_t rank;
    bool blocking; /* it moves data, and has a non-blocking form */
    uint64_t count;
    double inside_ns[LINE_COUNT], busy_ns[LINE_COUNT]; /* busy is inside, less the waits */
    double hidden_ns[LINE_COUNT];
    double last_inside_ns[LINE_COUNT], last_work_ns[LINE_COUNT]; /* its rank's work by then */
    double path_ns;
};

/* One rank's computation between two places. */
struct work_totals {
    struct call_totals *calls_at; /* where it ends */
    uint32_t number;
    uint32_t step; /* of the program, that it is a part of; set by balance_list() */
    struct timing work;
    const struct place *from;
    double path_ns;
};

struct totals {
    const struct recording *recording;
    struct places *places;
    struct graph *graph; /* or NULL */
    struct activities *activities;
    const struct place *start, *stop;
    struct slowing slowing; /* as the model has it */
    struct path_tree path;
    struct carrier carrier;
    struct map work_map, works_by_site, calls, waits, parts;
    struct work_totals **works; /* from 1 */
    size_t work_count, work_capacity;
    struct thread_totals *threads; /* for each stream */
    struct timing *rank_work;      /* for each rank */
    bool moves_one_sided_data, out_of_memory;

    /* Once the replay has ended. */
    struct replayed_span span;
    uint32_t path_end; /* in the path */
};

/* The caller has set the first four fields and the path's, and zeroed the rest. */
int totals_open(struct totals *totals, struct replay_observer *observer, struct error *error);

/* Adds each rank's last work, and follows the critical path back. Of workers, the first gets all.
 */
int totals_finish(struct totals *totals, const struct replayed *replay, struct error *error);
void totals_close(struct totals *totals);

/* Notes a failed allocation, and passes the pointer on. */
static inline void *totals_check(struct totals *totals, const void *pointer)
{
    totals->out_of_memory |= !pointer;
    return (void *)pointer;
}

/* Each finds or adds, and is NULL when out of memory. */
struct call_totals *totals_find_calls(struct totals *totals, uint32_t rank,
                                      const struct place *place);
struct work_totals *totals_find_work(struct totals *totals, uint32_t rank, const struct place *from,
                                     const struct place *to);
struct wait_sums *blame_find_wait(struct totals *totals, enum wait_kind kind,
                                  const struct place *place, const struct place *cause);
struct wait_part *blame_find_part(struct totals *totals, struct wait_sums *wait, uint32_t rank,
                                  bool causes);

static inline struct path_tip *totals_tip_at(struct totals *totals, uint32_t slot)
{
    struct path_tree *path = &totals->path;
    totals->out_of_memory |=
        slot >= path->tip_capacity &&
        !array_reserve(&path->tips, &path->tip_capacity, slot, sizeof *path->tips);
    return totals->out_of_memory ? NULL : &path->tips[slot];
}

/* Extends the path at the tip to the end of its work. Room must be kept afterwards. */
uint32_t totals_reach(struct totals *totals, struct path_tip tip, double net_ns);
void totals_keep_room(struct totals *totals);

/* Of equals, the first to begin, and then that of the lowest rank. */
static inline void blame_keep_worst(struct worst_wait *worst, const struct worst_wait *other)
{
    const struct episode *old = &worst->episode, *new = &other->episode;
    if (other->wait_ns != worst->wait_ns             ? other->wait_ns > worst->wait_ns
        : new->gross_begin_ns != old->gross_begin_ns ? new->gross_begin_ns < old->gross_begin_ns
                                                     : new->rank < old->rank)
        *worst = *other;
}

/* blame.c: for a call that needed something. Gives each line's wait; negative if it had none. */
void blame_wait(struct totals *totals, struct call_totals *calls_at, double *joined_width_ns,
                const struct replayed_call *event, double *line_waits_ns);

#endif
