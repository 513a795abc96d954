/*
 * The gauge weighs a foreign tool in place. The monitor library is preloaded before the tool, and
 * the inner library after it; in each thread they pass a call's times through a slot.
 */
#ifndef MPITARE_MONITOR_GAUGE_SLOT_H
#define MPITARE_MONITOR_GAUGE_SLOT_H

#include "core/base/clock.h"
#include "core/base/functions.h"
#include "monitor/engine/symbols.h"

#include <stdatomic.h>

/* A tool may call the expected function for itself too. The best match is the program's call. */
enum gauge_match {
    GAUGE_NO_CALL,
    GAUGE_SAME_FUNCTION,
    GAUGE_SAME_FIRST_ARGUMENT,
};

struct gauge_slot {
    unsigned expected; /* the function's number + 1, or 0 */
    enum gauge_match match;
    enum clock_source clock;
    uintptr_t first_argument;
    uintptr_t site;                    /* the frame that the tool would see above its own, or 0 */
    uint64_t begin_ticks, end_ticks;   /* around the tool */
    uint64_t enter_ticks, leave_ticks; /* around the real call */
};

#define GAUGE_INNER_SYMBOL "mpitare_gauge_inner"

/* All that the inner library offers the monitor. */
struct gauge_inner {
    struct gauge_slot *(*slot)(void);       /* this thread's */
    void *(*find_behind)(const char *name); /* in the libraries that were loaded after it */
    routine calibration;                    /* a send's inner wrapper */
    const routine *relays;                  /* each goes to `get_wrappee` of its handle */

    /* The monitor fills these in before it sends a call through the tool. */
    routine real[FUNCTION_COUNT]; /* what an expected call goes on to */
    void *(*get_wrappee)(void *handle);
    void *handles[FUNCTION_COUNT];
    uintptr_t monitor_start, monitor_end; /* its code, whose frames a tool is not shown */

    _Atomic bool hid_frames;
};

/*
 * The time at which a part of the tool's work ends. The processor would read the clock while that
 * work is still under way, and so miss about a tenth of a light tool's cost.
 */
static inline uint64_t gauge_ticks_when_done(enum clock_source clock)
{
    clock_settle();
    return clock_ticks(clock);
}

static inline void gauge_expect(struct gauge_slot *slot, enum function function,
                                uintptr_t first_argument, uintptr_t site, enum clock_source clock)
{
    slot->expected = function + 1U;
    slot->match = GAUGE_NO_CALL;
    slot->clock = clock;
    slot->first_argument = first_argument;
    slot->site = site;
}

/* The tool has returned. What the monitor now asks MPI for itself is not the program's call. */
static inline uint64_t gauge_end(struct gauge_slot *slot, enum clock_source clock)
{
    slot->end_ticks = gauge_ticks_when_done(clock);
    slot->expected = 0;
    return slot->end_ticks;
}

/* False, with the times left alone, if the tool never made the call. */
static inline bool gauge_collect(struct gauge_slot *slot, uint64_t *enter_ticks,
                                 uint64_t *leave_ticks)
{
    slot->expected = 0;
    if (slot->match == GAUGE_NO_CALL)
        return false;
    *enter_ticks = slot->enter_ticks;
    *leave_ticks = slot->leave_ticks;
    return true;
}

#endif
