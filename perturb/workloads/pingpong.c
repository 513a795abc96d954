/* Pairs of ranks bounce 8 bytes. Of the two probes in a half round trip, one hides in a wait. */
#include "perturb/workloads/workload.h"

static void run(struct arm *arm, uint64_t first_step, uint64_t end_step)
{
    int partner = arm->rank ^ 1;
    if (partner == arm->ranks)
        return;
    for (uint64_t step = first_step; step < end_step; step++) {
        uint64_t sent = workload_value(step, arm->rank), received = 0;
        if (arm->rank < partner)
            arm->Send(&sent, 1, MPI_UINT64_T, partner, 0, MPI_COMM_WORLD);
        arm->Recv(&received, 1, MPI_UINT64_T, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (arm->rank > partner)
            arm->Send(&sent, 1, MPI_UINT64_T, partner, 0, MPI_COMM_WORLD);
        workload_check(arm, received, workload_value(step, partner));
    }
}

const struct workload pingpong_workload = {.run = run};
