/* A twin workload: one piece of machine code that runs through MPI_* or through PMPI_*. */
#ifndef MPITARE_PERTURB_WORKLOADS_WORKLOAD_H
#define MPITARE_PERTURB_WORKLOADS_WORKLOAD_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define ARM_CALLS(CALL) \
    CALL(Send) CALL(Recv) CALL(Sendrecv) CALL(Isend) CALL(Irecv) CALL(Waitall) \
    CALL(Send_init) CALL(Recv_init) CALL(Startall) CALL(Request_free) \
    CALL(Barrier) CALL(Allreduce) \
    CALL(Win_allocate) CALL(Win_free) CALL(Win_fence) CALL(Put) CALL(Get)
/* clang-format on */

/* One of the twins. A workload makes every MPI call, and calls every hook, through it. */
struct arm {
#define ARM_MEMBER(name) __typeof__(MPI_##name) *(name);
    ARM_CALLS(ARM_MEMBER)
#undef ARM_MEMBER
    void (*enter)(void *function, void *caller), (*exit)(void *function, void *caller); /* hooks */
    int rank, ranks;
    int left, right; /* neighbours on a ring */
    void *state;     /* the workload's `state_bytes`, zeroed at first */
    uint64_t wrong_values;
};

/* A step is the same work in both arms. No message may be in flight when `run` returns. */
struct workload {
    size_t state_bytes;
    void (*open)(struct arm *arm); /* or NULL */
    void (*run)(struct arm *arm, uint64_t first_step, uint64_t end_step);
    void (*close)(struct arm *arm); /* or NULL */
};

#define WORKLOAD(name) extern const struct workload name##_workload;
#include "core/base/workloads.def"
#undef WORKLOAD

/* A fixed amount of arithmetic, a few nanoseconds a round. It never looks at a clock. */
void workload_compute(uint64_t rounds);

/* What `rank` sends in `step`. */
static inline uint64_t workload_value(uint64_t step, int rank)
{
    return (step + 1) << 20 ^ (uint64_t)rank;
}

static inline void workload_check(struct arm *arm, uint64_t found, uint64_t expected)
{
    arm->wrong_values += found != expected;
}

#endif
