/* A wavefront: items pass down the line of ranks and then back up, so delays travel both ways. */
#include "perturb/workloads/workload.h"

enum {
    ITEMS = 8,
    STAGE_ROUNDS = 250,
};

static void sweep(struct arm *arm, uint64_t step, int direction)
{
    int upstream = arm->rank - direction, downstream = arm->rank + direction;
    for (int item = 0; item < ITEMS; item++) {
        uint64_t value = 0;
        if (upstream >= 0 && upstream < arm->ranks) {
            arm->Recv(&value, 1, MPI_UINT64_T, upstream, item, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            workload_check(arm, value, workload_value(step * ITEMS + (uint64_t)item, upstream));
        }
        workload_compute(STAGE_ROUNDS);
        value = workload_value(step * ITEMS + (uint64_t)item, arm->rank);
        if (downstream >= 0 && downstream < arm->ranks)
            arm->Send(&value, 1, MPI_UINT64_T, downstream, item, MPI_COMM_WORLD);
    }
}

static void run(struct arm *arm, uint64_t first_step, uint64_t end_step)
{
    for (uint64_t step = first_step; step < end_step; step++) {
        sweep(arm, step, 1);
        sweep(arm, step, -1);
    }
}

const struct workload pipeline_workload = {.run = run};
