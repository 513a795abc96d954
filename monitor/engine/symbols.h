/* What generated code needs in order to define and forward MPI's functions. */
#ifndef MPITARE_MONITOR_ENGINE_SYMBOLS_H
#define MPITARE_MONITOR_ENGINE_SYMBOLS_H

#include <mpi.h>
#include <stdarg.h>
#include <stdint.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* The standard ABI has no Fortran names in C, and no wrapper is generated that would use these. */
#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
#define MPI_Fint int
#define PMPI_Request_c2f PMPI_Request_toint
#define PMPI_Request_f2c PMPI_Request_fromint
#define PMPI_Type_f2c PMPI_Type_fromint
#define PMPI_Status_f2c(fortran, status) (*(status) = *(const MPI_Status *)(fortran))
#endif

#define EXPORTED __attribute__((visibility("default")))
#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define CALL_SITE ((uintptr_t)__builtin_return_address(0))

/* Safe in a library that is preloaded or linked, and free of any call. */
#define THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local

/* Any handle as a number: MPICH's are ints, and Open MPI's pointers. */
#define HANDLE(handle) handle_bits((uintptr_t)(handle), sizeof(__typeof__(1 ? (handle) : 0)))

INLINE uintptr_t handle_bits(uintptr_t bits, unsigned long size)
{
    return size == sizeof(uint32_t) ? (uint32_t)bits : bits;
}

/* Some tools give MPI_Pcontrol further arguments, such as a region's name: pass two on unread. */
#define TAKE_EXTRA(last)                                                                           \
    va_list list;                                                                                  \
    va_start(list, last);                                                                          \
    void *first_extra = va_arg(list, void *);                                                      \
    void *second_extra = va_arg(list, void *);                                                     \
    va_end(list)

/* A function of any type. */
typedef void (*routine)(void);

#endif
