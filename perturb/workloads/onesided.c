/* Small puts to the right and a get from the left, in epochs between fences. */
#include "perturb/workloads/workload.h"

enum {
    PUTS = 4,
    WORK_ROUNDS = 300,
    /* Steps use two sets of slots in turn: one is read while the other is written. */
    OWNER_SLOT = 2 * PUTS,
    WINDOW_WORDS = 16,
};

struct window {
    MPI_Win handle;
    uint64_t *words;
};

static void open_window(struct arm *arm)
{
    struct window *window = arm->state;
    arm->Win_allocate(WINDOW_WORDS * sizeof(uint64_t), sizeof(uint64_t), MPI_INFO_NULL,
                      MPI_COMM_WORLD, (void *)&window->words, &window->handle);
    window->words[OWNER_SLOT] = workload_value(0, arm->rank);
    arm->Win_fence(0, window->handle);
}

static void run(struct arm *arm, uint64_t first_step, uint64_t end_step)
{
    const struct window *window = arm->state;
    for (uint64_t step = first_step; step < end_step; step++) {
        MPI_Aint slots = step % 2 ? PUTS : 0;
        uint64_t sent = workload_value(step, arm->rank), owner = 0;
        workload_compute(WORK_ROUNDS);
        for (int put = 0; put < PUTS; put++)
            arm->Put(&sent, 1, MPI_UINT64_T, arm->right, slots + put, 1, MPI_UINT64_T,
                     window->handle);
        arm->Get(&owner, 1, MPI_UINT64_T, arm->left, OWNER_SLOT, 1, MPI_UINT64_T, window->handle);
        arm->Win_fence(0, window->handle);
        for (int put = 0; put < PUTS; put++)
            workload_check(arm, window->words[slots + put], workload_value(step, arm->left));
        workload_check(arm, owner, workload_value(0, arm->left));
    }
}

static void free_window(struct arm *arm)
{
    struct window *window = arm->state;
    arm->Win_free(&window->handle);
}

const struct workload onesided_workload = {
    .state_bytes = sizeof(struct window),
    .open = open_window,
    .run = run,
    .close = free_window,
};
