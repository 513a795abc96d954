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
    PATH_SAMPLE, /* counts, and takes the general path for the calls that are timed */
    PATH_PROFILE,
    PATH_TRACE,
    PATH_STACKS, /* a trace with call stacks */
    PATH_GAUGED, /* a trace around a foreign tool */
    PATH_SKIP,   /* passes most calls on, and takes the general path for the rest */
};

#pragma GCC visibility push(hidden)
#define PATHS(X)                                                                                   \
    X(PATH_ANY, any)                                                                               \
    X(PATH_COUNT, count)                                                                           \
    X(PATH_SAMPLE, sample)                                                                         \
    X(PATH_PROFILE, profile)                                                                       \
    X(PATH_TRACE, trace) X(PATH_STACKS, stacks) X(PATH_GAUGED, gauged) X(PATH_SKIP, skip)
#define X(path, name)                                                                              \
    extern const routine name##_wrappers[FUNCTION_COUNT], name##_fortran_wrappers[FUNCTION_COUNT];
PATHS(X)
#undef X

/* The functions that start, pause or end the monitor, and are wrapped under any strategy. */
extern const bool dispatch_controls[FUNCTION_COUNT];

extern _Atomic(routine) dispatch_table[FUNCTION_COUNT];
extern routine dispatch_next[FUNCTION_COUNT]; /* what a wrapper calls: MPI, or another tool */

/*
 * Fortran's names have a table too, for the hot functions. It leads to the outer wrappers at first,
 * and whenever the switching layer is in front; the monitor's own are then behind that.
 */
extern _Atomic(routine) dispatch_fortran[FUNCTION_COUNT], dispatch_fortran_behind[FUNCTION_COUNT];
extern const routine outer_fortran_wrappers[FUNCTION_COUNT], null_fortran_wrappers[FUNCTION_COUNT];

/*
 * MPICH's Fortran routines call the C names. Once Fortran has called, a hot function's C name leads
 * to a guard, which passes such a call on before a wrapper has saved any register.
 */
extern const routine guard_wrappers[FUNCTION_COUNT];
extern _Atomic(routine) dispatch_guarded[FUNCTION_COUNT];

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

INLINE routine dispatch_load_fortran(enum function function)
{
    return atomic_load_explicit(&dispatch_fortran[function], memory_order_relaxed);
}

#endif
