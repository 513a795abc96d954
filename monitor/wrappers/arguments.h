/* Reading requests and statuses, in any binding. */
#ifndef MPITARE_MONITOR_WRAPPERS_ARGUMENTS_H
#define MPITARE_MONITOR_WRAPPERS_ARGUMENTS_H

#include "config.h"
#include "monitor/engine/thread.h"

/* Whether a Fortran argument is MPI_STATUS_IGNORE or MPI_STATUSES_IGNORE. */
bool fortran_ignores(const void *status);

/* What Fortran calls the first request of an array: 1, but 0 in MPICH 4.0's mpi_f08. */
int fortran_first_index(const struct call *call);

INLINE bool status_is_ignored(const struct call *call, const void *status)
{
    if (call->binding != BINDING_C)
        return fortran_ignores(status);
    const void *one = MPI_STATUS_IGNORE, *many = MPI_STATUSES_IGNORE;
    return status == one || status == many;
}

/* MPICH and Open MPI give a Fortran status, of either kind, the size of a C one. */
INLINE const MPI_Status *status_at(const struct call *call, const void *statuses, int index,
                                   MPI_Status *converted)
{
    const MPI_Status *status = (const MPI_Status *)statuses + index;
    if (call->binding == BINDING_C)
        return status;
    PMPI_Status_f2c((const MPI_Fint *)status, converted);
    return converted;
}

/* MPICH's ABI fixes the layout of a status, and reading it saves a call on every receive. */
INLINE int64_t status_bytes(const MPI_Status *status)
{
#ifdef HAVE_MPI_STATUS_COUNT_HI_AND_CANCELLED
    return (int64_t)((uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 |
                     (uint32_t)status->count_lo);
#else
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes;
#endif
}

INLINE bool status_cancelled(const MPI_Status *status)
{
#ifdef HAVE_MPI_STATUS_COUNT_HI_AND_CANCELLED
    return status->count_hi_and_cancelled & 1;
#else
    int cancelled = 0;
    PMPI_Test_cancelled(status, &cancelled);
    return cancelled;
#endif
}

INLINE uintptr_t request_at(const struct call *call, const void *requests, int index)
{
    if (call->binding == BINDING_C)
        return HANDLE(((const MPI_Request *)requests)[index]);
    return HANDLE(PMPI_Request_f2c(((const MPI_Fint *)requests)[index]));
}

#endif
