/* The edges that neighbours on a ring exchange. An edge's tag is the way that it travels. */
#ifndef MPITARE_PERTURB_WORKLOADS_EDGES_H
#define MPITARE_PERTURB_WORKLOADS_EDGES_H

#include "perturb/workloads/workload.h"

enum {
    LEFTWARD,
    RIGHTWARD,
    EDGE_WORDS = 32,
    EDGE_REQUESTS = 4,
};

/* For both arms, as a buffer's address changes its speed. An arm's state is its requests. */
static struct {
    uint64_t sent[2][EDGE_WORDS], received[2][EDGE_WORDS];
} edges;

#define EDGES_STATE_BYTES (EDGE_REQUESTS * sizeof(MPI_Request))

/* MPI_Irecv and MPI_Isend take the same arguments as their persistent forms. */
static inline void edges_request(const struct arm *arm, __typeof__(MPI_Irecv) *receive,
                                 __typeof__(MPI_Isend) *send)
{
    MPI_Request *requests = arm->state;
    for (int way = LEFTWARD; way <= RIGHTWARD; way++)
        receive(edges.received[way], EDGE_WORDS, MPI_UINT64_T,
                way == LEFTWARD ? arm->right : arm->left, way, MPI_COMM_WORLD, &requests[way]);
    for (int way = LEFTWARD; way <= RIGHTWARD; way++)
        send(edges.sent[way], EDGE_WORDS, MPI_UINT64_T, way == LEFTWARD ? arm->left : arm->right,
             way, MPI_COMM_WORLD, &requests[2 + way]);
}

static inline void edges_fill(const struct arm *arm, uint64_t step)
{
    edges.sent[LEFTWARD][step % EDGE_WORDS] = workload_value(step, arm->rank);
    edges.sent[RIGHTWARD][step % EDGE_WORDS] = ~workload_value(step, arm->rank);
}

static inline void edges_await(struct arm *arm, uint64_t step)
{
    MPI_Status statuses[EDGE_REQUESTS];
    size_t word = step % EDGE_WORDS;
    arm->Waitall(EDGE_REQUESTS, arm->state, statuses);
    workload_check(arm, edges.received[LEFTWARD][word], workload_value(step, arm->right));
    workload_check(arm, edges.received[RIGHTWARD][word], ~workload_value(step, arm->left));
}

#endif
