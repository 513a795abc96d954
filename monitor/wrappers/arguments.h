/* Reading requests and statuses, in any binding. */
#ifndef MPITARE_MONITOR_WRAPPERS_ARGUMENTS_H
#define MPITARE_MONITOR_WRAPPERS_ARGUMENTS_H

#include "config.h"
#include "monitor/wrappers/fortran.h"

#include <string.h>

/* These ABIs fix the layout of a status, and reading it saves calls on every receive. */
#ifdef HAVE_MPI_STATUS_COUNT_HI_AND_CANCELLED
#define HAS_MPICH_STATUS
#elif defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 3 && OMPI_MAJOR_VERSION <= 5
#define HAS_OPEN_MPI_STATUS
#endif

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
    const void *status = (const char *)statuses + (size_t)index * sizeof(MPI_Status);
    if (call->binding == BINDING_C)
        return status;
#if defined(HAS_MPICH_STATUS) || defined(HAS_OPEN_MPI_STATUS)
    if (sizeof(MPI_Fint) == sizeof(int))
        return memcpy(converted, status, sizeof *converted);
#endif
    PMPI_Status_f2c(status, converted);
    return converted;
}

INLINE int64_t status_bytes(const MPI_Status *status)
{
#ifdef HAS_MPICH_STATUS
    return (int64_t)((uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1) << 32 |
                     (uint32_t)status->count_lo);
#elif defined(HAS_OPEN_MPI_STATUS)
    return (int64_t)status->_ucount;
#else
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes;
#endif
}

INLINE bool status_cancelled(const MPI_Status *status)
{
#ifdef HAS_MPICH_STATUS
    return status->count_hi_and_cancelled & 1;
#elif defined(HAS_OPEN_MPI_STATUS)
    return status->_cancelled;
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
