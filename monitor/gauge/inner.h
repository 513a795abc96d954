/*
 * The inner half of the gauge. It defines both names of each function, since some tools go on
 * through PMPI_X and others look up the next MPI_X. Calls that are not expected pass untimed: they
 * are the tool's own, and so its cost, or the program's own PMPI calls.
 */
#ifndef MPITARE_MONITOR_GAUGE_INNER_H
#define MPITARE_MONITOR_GAUGE_INNER_H

#include "monitor/gauge/slot.h"

#pragma GCC visibility push(hidden)
extern THREAD_LOCAL struct gauge_slot inner_slot;
extern _Atomic(routine) inner_routines[FUNCTION_COUNT];
extern struct gauge_inner inner;
extern const routine inner_relays[FUNCTION_COUNT];
routine inner_look_up(enum function function, const void *caller);
int inner_calibration(const void *, int, MPI_Datatype, int, int, MPI_Comm);

/* The definition that ours hides from the code at `caller`, wherever that code was loaded. */
void *inner_find_hidden(const char *name, const void *caller);
#pragma GCC visibility pop

INLINE routine inner_untimed(enum function function)
{
    routine real = atomic_load_explicit(&inner_routines[function], memory_order_relaxed);
    return LIKELY(real) ? real : inner_look_up(function, __builtin_return_address(0));
}

INLINE routine inner_wrappee(enum function function)
{
    return (routine)inner.get_wrappee(inner.handles[function]);
}

INLINE bool inner_expects(enum function function)
{
    return inner_slot.expected == function + 1U;
}

INLINE uint64_t inner_enter(void)
{
    inner_slot.expected = 0;
    return gauge_ticks_when_done(inner_slot.clock);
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
