/*
 * Pairs of ranks trade messages above the eager limit, so a send waits for its receive. On the way
 * out the receiver comes late, and on the way back the sender.
 */
#include "perturb/workloads/workload.h"

enum {
    WORDS = (32 << 10) / sizeof(uint64_t),
    WORK_ROUNDS = 500,
};

/* For both arms: where pages fall in the caches changes the speed of a copy by a percent. */
static uint64_t sent[WORDS], received[WORDS];

static void run(struct arm *arm, uint64_t first_step, uint64_t end_step)
{
    int partner = arm->rank ^ 1;
    if (partner == arm->ranks)
        return;
    for (uint64_t step = first_step; step < end_step; step++) {
        sent[0] = sent[WORDS - 1] = workload_value(step, arm->rank);
        if (arm->rank < partner)
            arm->Send(sent, WORDS, MPI_UINT64_T, partner, 0, MPI_COMM_WORLD);
        else
            workload_compute(WORK_ROUNDS);
        arm->Recv(received, WORDS, MPI_UINT64_T, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (arm->rank > partner) {
            workload_compute(WORK_ROUNDS);
            arm->Send(sent, WORDS, MPI_UINT64_T, partner, 0, MPI_COMM_WORLD);
        }
        workload_check(arm, received[0], workload_value(step, partner));
        workload_check(arm, received[WORDS - 1], workload_value(step, partner));
    }
}

const struct workload large_workload = {.run = run};
