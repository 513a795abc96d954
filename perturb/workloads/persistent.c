/* The halo's edges as persistent requests, whose arguments a monitor sees only once. */
#include "perturb/workloads/edges.h"

enum {
    WORK_ROUNDS = 300,
};

static void open_requests(struct arm *arm)
{
    edges_request(arm, arm->Recv_init, arm->Send_init);
}

static void run(struct arm *arm, uint64_t first_step, uint64_t end_step)
{
    MPI_Request *requests = arm->state;
    for (uint64_t step = first_step; step < end_step; step++) {
        edges_fill(arm, step);
        arm->Startall(EDGE_REQUESTS, requests);
        workload_compute(WORK_ROUNDS);
        edges_await(arm, step);
    }
}

static void free_requests(struct arm *arm)
{
    MPI_Request *requests = arm->state;
    for (size_t index = 0; index < EDGE_REQUESTS; index++)
        arm->Request_free(&requests[index]);
}

const struct workload persistent_workload = {
    .state_bytes = EDGES_STATE_BYTES,
    .open = open_requests,
    .run = run,
    .close = free_requests,
};
