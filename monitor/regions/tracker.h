/*
 * One thread's call paths and open visits. Under the gauge every visit is counted and a sample is
 * timed; each of the others is charged what its path's latest samples took. `regions` times all.
 */
#ifndef MPITARE_MONITOR_REGIONS_TRACKER_H
#define MPITARE_MONITOR_REGIONS_TRACKER_H

#include "core/base/hooks.h"
#include "monitor/engine/monitor.h"

/* Where a hook was called. The stack grows downwards, which shows what a jump has abandoned. */
struct place {
    uintptr_t stack;
    uintptr_t caller; /* the return address of the function's frame, or 0 if the hook has none */
    uintptr_t hook;   /* that of the hook */
};

/* What the samples of one quantity have been, as read from the clock. */
struct samples {
    double mean_ticks;
    unsigned count; /* of the latest, which are in the mean */
    double short_ticks;
    uint64_t long_count;
};

struct call_path {
    uintptr_t key; /* a function's address, or see label_key() */
    struct call_path *parent;
    struct call_path
        *home; /* holds its callees: itself, or in a recursion the outermost of its key */
    uint64_t visits, next_timed;
    double tool_ticks;    /* charged for an untimed visit */
    uint64_t exact_ticks; /* between the timestamps of `regions` */
    bool is_recursive;

    bool is_always_timed;
    uint32_t number; /* from 1, in the order of their making; the root's is 0 */
    struct call_path *newer;
    const struct label *label; /* NULL for a function */
    uint64_t settled_visits, last_timed, sample_count;
    unsigned cheap_count; /* samples in a row whose hooks were far below their mean */
    struct samples tool, inside;
    struct region_counters sums;    /* up to `settled_visits` */
    struct region_counters *row;    /* in the recording, or NULL */
    double net_ticks, sliced_ticks; /* for slices.c */
};

struct visit {
    struct call_path *path;
    uintptr_t exit_key; /* inverted if the gauge times it, so that its exit leaves the fast path */
    struct place place;
    uint64_t begin_ticks, tool_ticks;
    uint64_t represents; /* visits since the last sample; 0 if it is no sample */
};

/* What one visit costs with no tool, and what its timestamps then read. */
struct visit_cost {
    double ticks, timed_ticks; /* the second is what the gauge's timing adds */
    double tool_ticks, inside_ticks;
};

struct tracker {
    uintptr_t busy; /* the stack of the hook or MPI call under way, or 0 */
    struct visit *top, *last;
    struct call_path **table;
    size_t mask;
    const _Atomic(routine) *tools;
    bool is_exact;              /* `regions` with no tool to weigh */
    _Atomic uint64_t due_ticks; /* for its upkeep */
    uint64_t step_visits;       /* their calibrated cost is not yet in `step_ticks` */
    double step_ticks;

    struct visit *visits; /* the first is the root's */
    struct call_path root, *newest, *spare;
    size_t spare_count;
    uint32_t number; /* of its stream */
    uint64_t settled_visits, latest_ticks, step_end_ticks, sliced_ticks, random;
    bool times_all, is_running, is_closed, calls_mpi;
    struct visit_cost cost;
    struct tracker *rehearsal;
    struct stream *stream;
    _Atomic bool in_use, locked; /* another thread may publish it, but not while it grows */
    struct tracker *older;
};

/* Of every path that there was no room for. */
#define FURTHER_KEY ((uintptr_t)1)

extern __attribute__((visibility("hidden"))) THREAD_LOCAL struct tracker *current_tracker;

/* Each gives NULL or false after a fault. They call no allocator, which may be instrumented. */
void *tracker_map(size_t size_bytes); /* zeros */
struct tracker *tracker_create(void);
bool tracker_deepen(struct tracker *tracker);
struct call_path *tracker_add_path(struct tracker *tracker, uintptr_t key);

/* Ends the visits that a jump or an exception has left, now that a function is entered here. */
void tracker_unwind(struct tracker *tracker, struct place place, bool searches_stack);

/* Ends the visits above that one, whose exits will never come. */
void tracker_abandon(struct tracker *tracker, const struct visit *kept);

INLINE struct call_path **tracker_slot(const struct tracker *tracker,
                                       const struct call_path *parent, uintptr_t key)
{
    size_t at = (size_t)((key ^ (uintptr_t)parent << 8) * 0x9e3779b97f4a7c15U >> 40);
    for (;; at++) {
        struct call_path **slot = &tracker->table[at & tracker->mask];
        if (UNLIKELY(!*slot) || LIKELY((*slot)->key == key && (*slot)->parent == parent))
            return slot;
    }
}

INLINE struct call_path *tracker_find(const struct tracker *tracker, uintptr_t key)
{
    return *tracker_slot(tracker, tracker->top->path->home, key);
}

INLINE struct visit *tracker_push(struct tracker *tracker, struct call_path *path,
                                  uintptr_t exit_key, struct place place)
{
    struct visit *visit = tracker->top + 1;
    visit->path = path;
    visit->exit_key = exit_key;
    visit->place.stack = place.stack;
    visit->place.caller = place.caller;
    visit->place.hook = place.hook;
    path->visits++;
    tracker->step_visits++;
    __atomic_store_n(&tracker->top, visit, __ATOMIC_RELEASE);
    return visit;
}

INLINE bool visit_is_timed(const struct tracker *tracker, const struct visit *visit)
{
    return tracker->is_exact || (intptr_t)visit->exit_key < 0;
}

#endif
