/*
 * Fortran calls are caught by their Fortran names, since some bindings never reach the C names.
 * Where one does, that is a call inside a call, and is not counted again.
 */
#ifndef MPITARE_MONITOR_WRAPPERS_FORTRAN_H
#define MPITARE_MONITOR_WRAPPERS_FORTRAN_H

#include "monitor/engine/call.h"

struct fortran_routine {
    const char *symbol;
    enum function function;
    enum binding binding;
    int argument_count;
    int error_at;                /* ierror's place, or -1 */
    _Atomic(routine) next, bare; /* the second is for the switching layer */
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

/* Sets `next`. */
void fortran_find_routine(const struct fortran_entry *entry);

void fortran_open(struct call *call, const struct fortran_entry *entry);

/* Calls the MPI library's routine, and returns its ierror. */
int fortran_forward(const struct fortran_entry *entry);
int fortran_call(const struct fortran_entry *entry, routine target);

/* MPI_IN_PLACE if the argument is Fortran's, else something that is not. */
const void *fortran_buffer(const struct fortran_entry *entry, const void *argument);

#endif
