/*
 * Open MPI takes a call to convert a Fortran handle. So an operation keeps it as it is, marked by a
 * low bit that no pointer has, until it is resolved.
 */
#ifndef MPITARE_MONITOR_HANDLES_DEFERRED_H
#define MPITARE_MONITOR_HANDLES_DEFERRED_H

#include "monitor/engine/call.h"

#ifdef OPEN_MPI
#define FORTRAN_DEFER(kind, handle) ((void *)((uintptr_t)(uint32_t)(handle) << 1 | 1))
#define FORTRAN_CONVERT(kind, bits)                                                                \
    ((bits)&1 ? HANDLE(PMPI_##kind##_f2c((MPI_Fint)((bits) >> 1))) : (bits))
#else
#define FORTRAN_DEFER(kind, handle) PMPI_##kind##_f2c(handle)
#define FORTRAN_CONVERT(kind, bits) (bits)
#endif

static inline uintptr_t deferred_scope(const struct raw_operation *operation)
{
    if (operation->scope_kind == SCOPE_WINDOW)
        return FORTRAN_CONVERT(Win, operation->scope);
    return operation->scope_kind == SCOPE_COMM ? FORTRAN_CONVERT(Comm, operation->scope)
                                               : operation->scope;
}

static inline MPI_Datatype deferred_type(const struct raw_operation *operation)
{
    return (MPI_Datatype)FORTRAN_CONVERT(Type, HANDLE(operation->type));
}

#endif
