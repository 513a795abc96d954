/*
 * The gauge weighs a foreign tool in place. The monitor library is preloaded before the tool, and
 * the inner library after it; in each thread they pass the real call's times through this slot.
 */
#ifndef MPITARE_MONITOR_GAUGE_SLOT_H
#define MPITARE_MONITOR_GAUGE_SLOT_H

#include "core/base/clock.h"
#include "core/base/functions.h"

#define GAUGE_SLOT_SYMBOL "mpitare_gauge_slot"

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
    uint64_t enter_ticks, leave_ticks;
};

static inline void gauge_expect(struct gauge_slot *slot, enum function function,
                                uintptr_t first_argument, enum clock_source clock)
{
    slot->expected = function + 1U;
    slot->match = GAUGE_NO_CALL;
    slot->clock = clock;
    slot->first_argument = first_argument;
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
