/*
 * Every exported C name jumps through a table to the wrapper that suits the monitor, or straight
 * on to MPI. The jump must be a tail call, which leaves the program's return address in place.
 */
#ifndef MPITARE_MONITOR_ENGINE_DISPATCH_H
#define MPITARE_MONITOR_ENGINE_DISPATCH_H

#include "core/base/functions.h"
#include "monitor/engine/symbols.h"

#include <stdatomic.h>

/* The wrappers of one function. All but the first have one strategy's probe inlined. */
enum path {
    PATH_ANY,
    PATH_COUNT,
    PATH_PROFILE,
    PATH_TRACE,
    PATH_STACKS, /* a trace with call stacks */
    PATH_GAUGED, /* a trace around a foreign tool */
    PATH_SKIP,   /* passes most calls on, and takes the general path for the rest */
};

#pragma GCC visibility push(hidden)
extern const routine any_wrappers[FUNCTION_COUNT], count_wrappers[FUNCTION_COUNT],
    profile_wrappers[FUNCTION_COUNT], trace_wrappers[FUNCTION_COUNT],
    stacks_wrappers[FUNCTION_COUNT], gauged_wrappers[FUNCTION_COUNT], skip_wrappers[FUNCTION_COUNT];

/* The functions that start, pause or end the monitor, and are wrapped under any strategy. */
extern const bool dispatch_controls[FUNCTION_COUNT];

extern _Atomic(routine) dispatch_table[FUNCTION_COUNT];
extern routine dispatch_next[FUNCTION_COUNT]; /* what a wrapper calls: MPI, or another tool */

/* A send's wrapper around nothing, and that nothing. */
int MPI_Calibration(const void *, int, MPI_Datatype, int, int, MPI_Comm);
int PMPI_Calibration(const void *, int, MPI_Datatype, int, int, MPI_Comm);

/*
 * The table starts with functions that call this: it joins the program's MPI, once. Before main,
 * with `site` 0, it leaves that to the first call if no MPI is loaded yet.
 */
void dispatch_connect(uintptr_t site);

/* Fills the table to suit the monitor's state. */
void dispatch_update(void);
#pragma GCC visibility pop

INLINE routine dispatch_load(enum function function)
{
    return atomic_load_explicit(&dispatch_table[function], memory_order_relaxed);
}

#endif
