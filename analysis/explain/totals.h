/* Watches the replay, and sums its times by rank and place. Times are in nanoseconds. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_TOTALS_H
#define MPITARE_ANALYSIS_EXPLAIN_TOTALS_H

#include "analysis/explain/path.h"
#include "analysis/explain/places.h"
#include "core/base/map.h"

struct activities;
struct graph;

struct timing {
    double net_ns[LINE_COUNT], gross_ns;
};

struct wait_sums {
    enum wait_kind kind;
    const struct place *place, *cause;
    uint64_t count, gross_count;
    struct episode net_worst, gross_worst;
    uint32_t net_worst_cause, gross_worst_cause;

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

/* Adds each rank's last work, and follows the critical path back. False when out of memory. */
bool totals_finish(struct totals *totals, const struct replayed *replay);
void totals_close(struct totals *totals);

/* Notes a failed allocation, and passes the pointer on. */
static inline void *totals_check(struct totals *totals, const void *pointer)
{
    totals->out_of_memory |= !pointer;
    return (void *)pointer;
}

/* blame.c: for a call that needed something. Gives each line's wait; negative if it had none. */
void blame_wait(struct totals *totals, struct call_totals *calls_at, double *joined_width_ns,
                const struct replayed_call *event, double *line_waits_ns);

#endif
