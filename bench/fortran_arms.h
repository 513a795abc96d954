/*
 * The arms of a comparison, for calls from Fortran. Profiling names make no bare arm there: MPICH's
 * PMPI_SEND calls C's MPI_Send, and so the tool. All arms therefore run the same Fortran code, and
 * what changes is where the loader has linked its calls, and those of MPI's Fortran library.
 */
#ifndef MPITARE_BENCH_FORTRAN_ARMS_H
#define MPITARE_BENCH_FORTRAN_ARMS_H

#include "bench/session.h"

enum {
    FORTRAN_MAX_LINKS = 64,
};

struct fortran_arms {
    const struct api *all, *chosen; /* the session's arms, and one of them */
    size_t link_count;
    struct fortran_link {
        void **slot;
        void *targets[ARM_COUNT];
    } links[FORTRAN_MAX_LINKS];
};

/* Loads the driver's Fortran code in the monitored arm. Returns its routine `symbol`, or NULL. */
void *fortran_arms_open(struct fortran_arms *arms, const struct session *session,
                        const char *symbol);

void fortran_arms_choose(struct fortran_arms *arms, const struct api *api);

#endif
