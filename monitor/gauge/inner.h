/*
 * The inner half of the gauge. It defines both names of each function, since some tools go on
 * through PMPI_X and others look up the next MPI_X. Calls that are not expected pass untimed: they
 * are the tool's own, and so its cost, or the program's own PMPI calls.
 */
#ifndef MPITARE_MONITOR_GAUGE_INNER_H
#define MPITARE_MONITOR_GAUGE_INNER_H

#include "monitor/engine/symbols.h"
#include "monitor/gauge/slot.h"

#include <stdatomic.h>

#pragma GCC visibility push(hidden)
extern THREAD_LOCAL struct gauge_slot inner_slot;
extern _Atomic(routine) inner_routines[FUNCTION_COUNT];
routine inner_look_up(enum function function);
#pragma GCC visibility pop

INLINE routine inner_real(enum function function)
{
    routine real = atomic_load_explicit(&inner_routines[function], memory_order_relaxed);
    return LIKELY(real) ? real : inner_look_up(function);
}

INLINE bool inner_expects(enum function function)
{
    return inner_slot.expected == function + 1U;
}

INLINE uint64_t inner_enter(void)
{
    inner_slot.expected = 0;
    return clock_ticks(inner_slot.clock);
}

INLINE void inner_leave(enum function function, uintptr_t first_argument, uint64_t enter_ticks)
{
    uint64_t leave_ticks = clock_ticks(inner_slot.clock);
    enum gauge_match match = first_argument == inner_slot.first_argument ? GAUGE_SAME_FIRST_ARGUMENT
                                                                         : GAUGE_SAME_FUNCTION;
    inner_slot.expected = function + 1U;
    if (match < inner_slot.match)
        return;
    inner_slot.match = match;
    inner_slot.enter_ticks = enter_ticks;
    inner_slot.leave_ticks = leave_ticks;
}

#endif
