/* Collectives, blocking and not. The size is one rank's share. */
#include "bench/operations/collectives.h"

bool collective_broadcast(struct task *task)
{
    return task_holds(task, task->send, 0, 0);
}

bool collective_reduced_everywhere(struct task *task)
{
    return task_holds_sum(task, task->receive, task->size, 0);
}

bool collective_reduced(struct task *task)
{
    return task->rank || collective_reduced_everywhere(task);
}

static bool holds_from_each(const struct task *task, int block)
{
    for (int rank = 0; rank < task->size; rank++)
        if (!task_holds(task, task_block(task, task->receive, rank), rank, block))
            return false;
    return true;
}

static bool gathered_everywhere(struct task *task)
{
    return holds_from_each(task, 0);
}

bool collective_gathered(struct task *task)
{
    return task->rank || gathered_everywhere(task);
}

bool collective_transposed(struct task *task)
{
    return holds_from_each(task, task->rank);
}

static bool scattered(struct task *task)
{
    return task_holds(task, task->receive, 0, task->rank);
}

static bool reduced_and_scattered(struct task *task)
{
    return task_holds_sum(task, task->receive, task->size, task->rank);
}

static bool scanned(struct task *task)
{
    return task_holds_sum(task, task->receive, task->rank + 1, 0);
}

static bool scanned_below(struct task *task)
{
    return !task->rank || task_holds_sum(task, task->receive, task->rank, 0);
}

static bool from_left(struct task *task)
{
    return task_holds(task, task->receive, task->left, 0);
}

/* Nobody may leave before the last rank, which comes late, has entered. */
static bool held_everyone(struct task *task)
{
    const double late_ns = 1e6;
    uint64_t start = session_ticks(task->session);
    PMPI_Barrier(task->team);
    if (task->rank == task->size - 1)
        session_spin(task->session, late_ns);
    task->operation->run(task);
    return session_ns_since(task->session, start) > 0.9 * late_ns;
}

static const char *lay_out_bytes(struct task *task)
{
    task_lay_out(task, task->bytes);
    MPI_Datatype *types = task->state = session_allocate((size_t)task->size, sizeof(MPI_Datatype));
    for (int rank = 0; rank < task->size; rank++)
        types[rank] = MPI_BYTE;
    return NULL;
}

static const char *lay_out_numbers(struct task *task)
{
    task_lay_out(task, task_number_count(task));
    return NULL;
}

static const char *make_ring(struct task *task)
{
    const int weight = 1;
    CALL(task, Dist_graph_create_adjacent, MPI_COMM_WORLD, 1, &task->left, &weight, 1, &task->right,
         &weight, MPI_INFO_NULL, 0, &task->comm);
    return lay_out_bytes(task);
}

static const MPI_Aint no_offset[] = {0};

/* The arguments, up to the communicator. */
#define OUT task->send, task->bytes, MPI_BYTE
#define IN task->receive, task->bytes, MPI_BYTE
#define OUT_V task->send, task->counts, task->offsets, MPI_BYTE
#define IN_V task->receive, task->counts, task->offsets, MPI_BYTE
#define W(buffer, offsets) task->buffer, task->counts, offsets, task->state
#define SUM task->send, task->receive, task_number_count(task), task_number_type(task), MPI_SUM
#define SUM_V task->send, task->receive, task->counts, task_number_type(task), MPI_SUM

/* How the buffers are prepared. */
#define SINGLE .blocks = NULL
#define PER_RANK .blocks = task_block_per_rank
#define LAID_OUT .blocks = task_block_per_rank, .prepare = lay_out_bytes
#define COUNTED .blocks = task_block_per_rank, .prepare = lay_out_numbers
#define ON_RING .prepare = make_ring
#define ON_SPLIT .prepare = task_split

#define BLOCKING(name, buffers, outcome, function, ...)                                            \
    static void run_##name(struct task *task)                                                      \
    {                                                                                              \
        CALL(task, function, __VA_ARGS__);                                                         \
    }                                                                                              \
    const struct benchmark operation_##name = {buffers, .run = run_##name, .check = (outcome)}

BLOCKING(barrier, SINGLE, held_everyone, Barrier, task->comm);
BLOCKING(bcast, SINGLE, collective_broadcast, Bcast, OUT, 0, task->comm);
BLOCKING(reduce, SINGLE, collective_reduced, Reduce, SUM, 0, task->comm);
BLOCKING(allreduce, SINGLE, collective_reduced_everywhere, Allreduce, SUM, task->comm);
BLOCKING(allreduce_split, ON_SPLIT, collective_reduced_everywhere, Allreduce, SUM, task->comm);
BLOCKING(gather, PER_RANK, collective_gathered, Gather, OUT, IN, 0, task->comm);
BLOCKING(gatherv, LAID_OUT, collective_gathered, Gatherv, OUT, IN_V, 0, task->comm);
BLOCKING(scatter, PER_RANK, scattered, Scatter, OUT, IN, 0, task->comm);
BLOCKING(scatterv, LAID_OUT, scattered, Scatterv, OUT_V, IN, 0, task->comm);
BLOCKING(allgather, PER_RANK, gathered_everywhere, Allgather, OUT, IN, task->comm);
BLOCKING(allgatherv, LAID_OUT, gathered_everywhere, Allgatherv, OUT, IN_V, task->comm);
BLOCKING(alltoall, PER_RANK, collective_transposed, Alltoall, OUT, IN, task->comm);
BLOCKING(alltoallv, LAID_OUT, collective_transposed, Alltoallv, OUT_V, IN_V, task->comm);
BLOCKING(alltoallw, LAID_OUT, collective_transposed, Alltoallw, W(send, task->offsets),
         W(receive, task->offsets), task->comm);
BLOCKING(reduce_scatter, COUNTED, reduced_and_scattered, Reduce_scatter, SUM_V, task->comm);
BLOCKING(reduce_scatter_block, PER_RANK, reduced_and_scattered, Reduce_scatter_block, SUM,
         task->comm);
BLOCKING(scan, SINGLE, scanned, Scan, SUM, task->comm);
BLOCKING(exscan, SINGLE, scanned_below, Exscan, SUM, task->comm);
BLOCKING(neighbor_allgather, ON_RING, from_left, Neighbor_allgather, OUT, IN, task->comm);
BLOCKING(neighbor_allgatherv, ON_RING, from_left, Neighbor_allgatherv, OUT, IN_V, task->comm);
BLOCKING(neighbor_alltoall, ON_RING, from_left, Neighbor_alltoall, OUT, IN, task->comm);
BLOCKING(neighbor_alltoallv, ON_RING, from_left, Neighbor_alltoallv, OUT_V, IN_V, task->comm);
BLOCKING(neighbor_alltoallw, ON_RING, from_left, Neighbor_alltoallw, W(send, no_offset),
         W(receive, no_offset), task->comm);

static void work_and_wait(struct task *task)
{
    if (task->work_ns > 0)
        session_spin(task->session, task->work_ns);
    CALL(task, Wait, task->requests, MPI_STATUS_IGNORE);
}

#define NONBLOCKING(name, buffers, outcome, function, ...)                                         \
    static void run_##name(struct task *task)                                                      \
    {                                                                                              \
        CALL(task, function, __VA_ARGS__, task->requests);                                         \
        work_and_wait(task);                                                                       \
    }                                                                                              \
    const struct benchmark operation_##name = {buffers, .run = run_##name, .check = (outcome)}

NONBLOCKING(ibarrier, SINGLE, held_everyone, Ibarrier, task->comm);
NONBLOCKING(ibcast, SINGLE, collective_broadcast, Ibcast, OUT, 0, task->comm);
NONBLOCKING(ireduce, SINGLE, collective_reduced, Ireduce, SUM, 0, task->comm);
NONBLOCKING(iallreduce, SINGLE, collective_reduced_everywhere, Iallreduce, SUM, task->comm);
NONBLOCKING(igather, PER_RANK, collective_gathered, Igather, OUT, IN, 0, task->comm);
NONBLOCKING(iscatter, PER_RANK, scattered, Iscatter, OUT, IN, 0, task->comm);
NONBLOCKING(iallgather, PER_RANK, gathered_everywhere, Iallgather, OUT, IN, task->comm);
NONBLOCKING(ialltoall, PER_RANK, collective_transposed, Ialltoall, OUT, IN, task->comm);
NONBLOCKING(ialltoallv, LAID_OUT, collective_transposed, Ialltoallv, OUT_V, IN_V, task->comm);
NONBLOCKING(ireduce_scatter, COUNTED, reduced_and_scattered, Ireduce_scatter, SUM_V, task->comm);
NONBLOCKING(iscan, SINGLE, scanned, Iscan, SUM, task->comm);
