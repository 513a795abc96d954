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
    struct edges *edges = arm->state;
    for (uint64_t step = first_step; step < end_step; step++) {
        edges_fill(arm, step);
        arm->Startall(EDGE_REQUESTS, edges->requests);
        workload_compute(WORK_ROUNDS);
        edges_await(arm, step);
    }
}

static void free_requests(struct arm *arm)
{
    struct edges *edges = arm->state;
    for (size_t index = 0; index < EDGE_REQUESTS; index++)
        arm->Request_free(&edges->requests[index]);
}

const struct workload persistent_workload = {
    .state_bytes = sizeof(struct edges),
    .open = open_requests,
    .run = run,
    .close = free_requests,
};
