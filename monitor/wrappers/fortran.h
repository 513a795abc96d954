/*
 * Fortran calls are caught by their Fortran names, since some bindings never reach the C names.
 * Where one does, that is a call inside a call, and is not counted again.
 */
#ifndef MPITARE_MONITOR_WRAPPERS_FORTRAN_H
#define MPITARE_MONITOR_WRAPPERS_FORTRAN_H

#include "monitor/engine/thread.h"
#include "monitor/handles/deferred.h"

enum {
    FORTRAN_IGNORE_KINDS = 4,
    FORTRAN_IN_PLACE_KINDS = 3,
};

/* Fortran's special arguments are addresses that each MPI library keeps under its own names. */
struct fortran_special {
    _Atomic bool found;
    const void *ignore[FORTRAN_IGNORE_KINDS];
    const void *in_place[FORTRAN_IN_PLACE_KINDS];
};

struct fortran_routine {
    const char *symbol;
    enum function function;
    enum binding binding;
    int argument_count;
    int error_at;                /* ierror's place, or -1 */
    _Atomic(routine) next, bare; /* the second is for the switching layer */
    _Atomic(routine) tuned_next; /* `next`, once a hot wrapper has all that it needs */
    _Atomic int first_index;
    _Atomic bool first_index_is_known;
};

struct fortran_entry {
    struct fortran_routine *routine;
    uintptr_t site;
    void **arguments;
};

/* A generated wrapper. It returns the routine's ierror. */
typedef int fortran_body(const struct fortran_entry *entry);

typedef void fortran_send(void *buffer, void *count, void *type, void *peer, void *tag, void *comm,
                          void *error);

#pragma GCC visibility push(hidden)
extern struct fortran_special fortran_special;

/* As MPI_Calibration and PMPI_Calibration. */
fortran_send fortran_calibration, fortran_bare_calibration;

/* Sets `next`. */
void fortran_find_routine(const struct fortran_entry *entry);

void fortran_open(struct call *call, const struct fortran_entry *entry);

/* Calls the MPI library's routine, and returns its ierror. */
int fortran_forward(const struct fortran_entry *entry);
int fortran_call(const struct fortran_entry *entry, routine target);

/* The body of any hot function for the switching layer: the wrapper that suits the monitor. */
int fortran_take_route(const struct fortran_entry *entry);

void fortran_find_first_index(struct fortran_routine *named, struct thread *thread);
#pragma GCC visibility pop

/* All bindings share a function's wrappers, which learn from this whose arguments they have. */
INLINE void fortran_note_caller(struct fortran_routine *named, uintptr_t site)
{
    current_thread.fortran = named;
    current_thread.fortran_site = site;
}

INLINE routine fortran_tuned_next(const struct fortran_routine *named)
{
    return atomic_load_explicit(&named->tuned_next, memory_order_acquire);
}

/* No hot function keeps anything when it is called inside another. */
INLINE routine fortran_guard(enum function function)
{
    if (LIKELY(!current_thread.idle && current_thread.attached))
        return dispatch_next[function];
    /* Another thread may just have put the guard in place. */
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit(&dispatch_guarded[function], memory_order_relaxed);
}

/* MPI_IN_PLACE if the argument is Fortran's, else something that is not. */
INLINE const void *fortran_buffer(const struct fortran_routine *named, const void *argument)
{
    /* An array descriptor starts with the address. */
    if (named->binding == BINDING_F08_DESCRIPTORS)
        argument = *(void *const *)argument;
    for (size_t kind = 0; argument && kind < FORTRAN_IN_PLACE_KINDS; kind++)
        if (argument == fortran_special.in_place[kind])
            return MPI_IN_PLACE;
    return argument;
}

/* Whether the argument is MPI_STATUS_IGNORE or MPI_STATUSES_IGNORE. */
INLINE bool fortran_ignores(const void *status)
{
    const void *const *ignore = fortran_special.ignore;
    return status && (status == ignore[0] || status == ignore[1] || status == ignore[2] ||
                      status == ignore[3]);
}

/* What the routine calls the first request of an array: 1, but 0 in MPICH 4.0's mpi_f08. */
INLINE int fortran_first_index(struct fortran_routine *named, struct thread *thread)
{
    if (UNLIKELY(!named->first_index_is_known))
        fortran_find_first_index(named, thread);
    return named->first_index;
}

#endif
