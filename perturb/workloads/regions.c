/*
 * Even ranks visit a few long regions, and odd ranks many short ones and then wait for them. The
 * odd ranks' hooks cost nothing until they have used up that slack.
 */
#include "perturb/workloads/workload.h"

enum {
    LONG_VISITS = 4,
    LONG_ROUNDS = 2000,
    SHORT_VISITS = 400,
    SHORT_ROUNDS = 16,
};

/* What -finstrument-functions puts around a function, but through the arm. */
#define VISIT(arm, function, work)                                                                 \
    do {                                                                                           \
        (arm)->enter((void *)(function), __builtin_return_address(0));                             \
        work;                                                                                      \
        (arm)->exit((void *)(function), __builtin_return_address(0));                              \
    } while (0)

__attribute__((noinline)) static void long_region(struct arm *arm)
{
    VISIT(arm, long_region, workload_compute(LONG_ROUNDS));
}

__attribute__((noinline)) static void short_region(struct arm *arm)
{
    VISIT(arm, short_region, workload_compute(SHORT_ROUNDS));
}

static void compute_and_reduce(struct arm *arm, uint64_t step)
{
    for (int visit = 0; visit < (arm->rank % 2 ? SHORT_VISITS : LONG_VISITS); visit++)
        (arm->rank % 2 ? short_region : long_region)(arm);
    uint64_t own = workload_value(step, arm->rank), least = 0;
    arm->Allreduce(&own, &least, 1, MPI_UINT64_T, MPI_MIN, MPI_COMM_WORLD);
    workload_check(arm, least, workload_value(step, 0));
}

static void run(struct arm *arm, uint64_t first_step, uint64_t end_step)
{
    for (uint64_t step = first_step; step < end_step; step++)
        VISIT(arm, run, compute_and_reduce(arm, step));
}

const struct workload regions_workload = {.run = run};
