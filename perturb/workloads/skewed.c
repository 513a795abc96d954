/*
 * Even ranks compute, and odd ranks make many calls and then wait for them. The odd ranks' probes
 * cost nothing until they have used up that slack, so no rank's own sum is the tare.
 */
#include "perturb/workloads/workload.h"

enum {
    HEAVY_ROUNDS = 2000,
    CHATTY_CALLS = 16,
    CHATTY_ROUNDS = 20,
};

static void chatter(struct arm *arm, uint64_t step)
{
    for (int call = 0; call < CHATTY_CALLS; call++) {
        uint64_t sent = workload_value(step, call), received = 0;
        workload_compute(CHATTY_ROUNDS);
        arm->Sendrecv(&sent, 1, MPI_UINT64_T, arm->rank, 0, &received, 1, MPI_UINT64_T, arm->rank,
                      0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        workload_check(arm, received, sent);
    }
}

static void run(struct arm *arm, uint64_t first_step, uint64_t end_step)
{
    for (uint64_t step = first_step; step < end_step; step++) {
        if (arm->rank % 2)
            chatter(arm, step);
        else
            workload_compute(HEAVY_ROUNDS);
        uint64_t own = workload_value(step, arm->rank), least = 0;
        arm->Allreduce(&own, &least, 1, MPI_UINT64_T, MPI_MIN, MPI_COMM_WORLD);
        workload_check(arm, least, workload_value(step, 0));
    }
}

const struct workload skewed_workload = {.run = run};
