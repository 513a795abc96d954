/* The arms of a comparison: tables of MPI functions, so that all run the same machine code. */
#ifndef MPITARE_BENCH_API_H
#define MPITARE_BENCH_API_H

#include "core/base/error.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define API_FUNCTIONS(X) \
    X(Init) X(Finalize) X(Comm_rank) X(Wtime) X(Pack_size) X(Pack) X(Unpack) \
    X(Op_create) X(Op_free) X(Testall) \
    X(Send) X(Ssend) X(Bsend) X(Rsend) X(Isend) X(Issend) X(Ibsend) X(Recv) X(Irecv) X(Sendrecv) \
    X(Sendrecv_replace) X(Probe) X(Iprobe) X(Mprobe) X(Mrecv) X(Send_init) X(Recv_init) X(Start) \
    X(Startall) X(Wait) X(Waitall) X(Waitany) X(Test) X(Request_free) \
    X(Buffer_attach) X(Buffer_detach) \
    X(Barrier) X(Bcast) X(Reduce) X(Allreduce) X(Gather) X(Gatherv) X(Scatter) X(Scatterv) \
    X(Allgather) X(Allgatherv) X(Alltoall) X(Alltoallv) X(Alltoallw) X(Reduce_scatter) \
    X(Reduce_scatter_block) X(Scan) X(Exscan) X(Neighbor_allgather) X(Neighbor_allgatherv) \
    X(Neighbor_alltoall) X(Neighbor_alltoallv) X(Neighbor_alltoallw) \
    X(Ibarrier) X(Ibcast) X(Ireduce) X(Iallreduce) X(Igather) X(Iscatter) X(Iallgather) \
    X(Ialltoall) X(Ialltoallv) X(Ireduce_scatter) X(Iscan) \
    X(Comm_dup) X(Comm_split) X(Comm_create) X(Comm_free) X(Comm_group) X(Group_incl) \
    X(Group_free) X(Cart_create) X(Dist_graph_create_adjacent) \
    X(Type_vector) X(Type_create_struct) X(Type_create_resized) X(Type_commit) X(Type_free) \
    X(Win_create) X(Win_allocate) X(Win_free) X(Win_fence) X(Win_lock) X(Win_unlock) \
    X(Win_lock_all) X(Win_unlock_all) X(Win_flush) X(Win_post) X(Win_start) X(Win_complete) \
    X(Win_wait) X(Win_test) X(Put) X(Get) X(Accumulate) X(Fetch_and_op) X(Compare_and_swap) \
    X(File_open) X(File_close) X(File_seek) X(File_seek_shared) X(File_set_size) \
    X(File_preallocate) X(File_set_view) X(File_write_at) X(File_read_at) X(File_write_at_all) \
    X(File_read_at_all) X(File_write_ordered)

enum function {
#define X(name) FUNCTION_##name,
    API_FUNCTIONS(X)
#undef X
    FUNCTION_COUNT
};

struct api {
    uint64_t calls;
#define X(name) __typeof__(PMPI_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    API_FUNCTIONS(X)
#undef X
};
/* clang-format on */

enum arm {
    ARM_BARE,      /* the MPI library's own PMPI_*, past any that a tool defines */
    ARM_MONITORED, /* MPI_* */
    ARM_FLOOR,     /* bare, with the floor's wrapper around MPI_Send */
    ARM_COUNT,
};

extern const char *const api_function_names[FUNCTION_COUNT];

/* Call after MPI_Init, where some tools patch the program's linkage tables. */
int api_fill(struct api arms[ARM_COUNT], const char *floor_path, struct error *error);

void *api_address(const struct api *api, size_t function);

/* Whether a tool's wrappers were linked into the driver itself. */
bool api_tool_is_in_driver(const struct api arms[ARM_COUNT]);

/* How many MPI_* functions something other than the MPI library defines. */
unsigned api_wrapped_count(const struct api arms[ARM_COUNT]);

/* Whether a tool defines PMPI_* functions too. */
bool api_profiling_names_are_taken(const struct api arms[ARM_COUNT]);

#endif
