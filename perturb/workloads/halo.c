/* A stencil's exchange: non-blocking edges overlap the work, with a reduction now and then. */
#include "perturb/workloads/edges.h"

enum {
    WORK_ROUNDS = 500,
    STEPS_PER_REDUCTION = 8,
};

static void run(struct arm *arm, uint64_t first_step, uint64_t end_step)
{
    for (uint64_t step = first_step; step < end_step; step++) {
        edges_fill(arm, step);
        edges_request(arm, arm->Irecv, arm->Isend);
        workload_compute(WORK_ROUNDS);
        edges_await(arm, step);
        if (step % STEPS_PER_REDUCTION == 0) {
            uint64_t sum = 0;
            arm->Allreduce(&step, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
            workload_check(arm, sum, step * (uint64_t)arm->ranks);
        }
    }
}

const struct workload halo_workload = {.state_bytes = EDGES_STATE_BYTES, .run = run};
