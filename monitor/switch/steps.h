/* Each thread's steps: their sums by group and window, and the arm that the clock calls for. */
#ifndef MPITARE_MONITOR_SWITCH_STEPS_H
#define MPITARE_MONITOR_SWITCH_STEPS_H

#include "monitor/switch/switch.h"

#include <pthread.h>

enum {
    STEP_OF_HOOKS = FUNCTION_COUNT, /* in a function's place */
    STEPS_SLOTS = 2 * SWITCH_MAX_GROUPS,
    STEPS_MARGIN_PARTS = 8, /* the first is the window's margin */
};

struct step_slot {
    uint64_t key;
    uint32_t group;
    bool is_touched;
    uint64_t steps[STEP_KIND_COUNT], ticks[STEP_KIND_COUNT];
};

/* What one thread leaves for the report. It outlasts the thread. */
struct step_log {
    pthread_mutex_t lock; /* for the cells */
    struct switch_thread totals;
    struct switch_cell *cells;
    size_t cell_capacity, touched_count;
    uint64_t off_core_ns, sleeps; /* the thread's, when the window began */
    bool is_lost;                 /* for lack of memory */
    uint16_t functions[SWITCH_MAX_GROUPS];
    struct step_slot *touched[SWITCH_MAX_GROUPS];
    struct step_slot slots[STEPS_SLOTS];
};

struct stepper {
    uint64_t edge_ticks; /* when the margin or the window ends */
    uint64_t begin_ticks, place;
    uint64_t visits; /* in this window */
    uint32_t window;
    uint16_t function;
    uint8_t size_class;
    bool is_bare; /* the window */
    enum step_kind kind, next_kind;
    bool is_polling; /* the step has a poll that found nothing */
    bool has_asked;
    struct step_log *log; /* NULL before the first step, and in threads past the limit */
};

#pragma GCC visibility push(hidden)
extern THREAD_LOCAL struct stepper stepper;

struct step_slot *steps_find_slot(struct step_log *log, uint64_t key);
void steps_cross_edge(uint64_t now_ticks);

/* Closes the calling thread's last window. Other threads lose theirs. */
void steps_finish(void);

/* In the order of their threads' first steps; NULL past the last. */
struct step_log *steps_log_at(size_t index);
#pragma GCC visibility pop

INLINE enum arm steps_arm(void)
{
    return stepper.is_bare ? ARM_BARE : ARM_MONITORED;
}

/* Ends a step at `end`, and begins one at `place`. Both are any numbers that tell places apart. */
INLINE void steps_mark(uint64_t end, uint64_t place, unsigned function)
{
    uint64_t now_ticks = clock_ticks(switching.clock);
    struct step_log *log = stepper.log;
    if (LIKELY(log)) {
        uint64_t key = ((stepper.place * 0x9e3779b97f4a7c15U ^ end) * 0xbf58476d1ce4e5b9U) | 1;
        struct step_slot *slot = &log->slots[(key >> 40) % STEPS_SLOTS];
        if (UNLIKELY(slot->key != key || !slot->is_touched))
            slot = steps_find_slot(log, key);
        slot->steps[stepper.kind]++;
        slot->ticks[stepper.kind] +=
            now_ticks > stepper.begin_ticks ? now_ticks - stepper.begin_ticks : 0;
    }
    stepper.begin_ticks = now_ticks;
    if (UNLIKELY(now_ticks >= stepper.edge_ticks))
        steps_cross_edge(now_ticks);
    stepper.place = place;
    stepper.function = (uint16_t)function;
    stepper.kind = stepper.next_kind;
    stepper.is_polling = false;
}

#endif
