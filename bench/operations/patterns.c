/* What programs build from several calls. */
#include "bench/operations/collectives.h"

static void send_block(struct task *task, const uint8_t *data, int to)
{
    CALL(task, Send, data, task->bytes, MPI_BYTE, to, TASK_TAG, task->comm);
}

static int receive_block(struct task *task, uint8_t *data, int from)
{
    MPI_Status status;
    CALL(task, Recv, data, task->bytes, MPI_BYTE, from, TASK_TAG, task->comm, &status);
    return status.MPI_SOURCE;
}

static const char *count_hops(struct task *task)
{
    task->units = (unsigned)task->size;
    return NULL;
}

static void run_ring(struct task *task)
{
    if (!task->rank)
        send_block(task, task->send, task->right);
    receive_block(task, task->receive, task->left);
    if (task->rank)
        send_block(task, task->receive, task->right);
}

static bool from_first(struct task *task)
{
    return task_holds(task, task->receive, 0, 0);
}

const struct benchmark operation_ring = {
    .prepare = count_hops, .run = run_ring, .check = from_first};

enum {
    SIDES = 4,
};

static size_t halo_blocks(const struct task *task)
{
    (void)task;
    return SIDES;
}

static const char *make_torus(struct task *task)
{
    int extents[2] = {0, 0}, *neighbours = task->state = session_allocate(SIDES, sizeof(int));
    const int periodic[] = {1, 1};
    PMPI_Dims_create(task->size, 2, extents);
    CALL(task, Cart_create, MPI_COMM_WORLD, 2, extents, periodic, 0, &task->comm);
    PMPI_Cart_shift(task->comm, 0, 1, &neighbours[0], &neighbours[1]);
    PMPI_Cart_shift(task->comm, 1, 1, &neighbours[2], &neighbours[3]);
    return NULL;
}

/* What leaves by one side arrives at the opposite one: side ^ 1. */
static void run_halo(struct task *task)
{
    const int *neighbours = task->state;
    for (int side = 0; side < SIDES; side++)
        CALL(task, Irecv, task_block(task, task->receive, side), task->bytes, MPI_BYTE,
             neighbours[side], side ^ 1, task->comm, &task->requests[side]);
    for (int side = 0; side < SIDES; side++)
        CALL(task, Isend, task_block(task, task->send, side), task->bytes, MPI_BYTE,
             neighbours[side], side, task->comm, &task->requests[SIDES + side]);
    CALL(task, Waitall, 2 * SIDES, task->requests, task->no_statuses);
}

static bool halo_arrived(struct task *task)
{
    const int *neighbours = task->state;
    for (int side = 0; side < SIDES; side++)
        if (!task_holds(task, task_block(task, task->receive, side), neighbours[side], side ^ 1))
            return false;
    return true;
}

const struct benchmark operation_halo = {
    .blocks = halo_blocks, .prepare = make_torus, .run = run_halo, .check = halo_arrived};

static const char *count_workers(struct task *task)
{
    task->units = (unsigned)task->size - 1;
    return NULL;
}

static void run_farm(struct task *task)
{
    if (task->rank) {
        receive_block(task, task->receive, 0);
        send_block(task, task->send, 0);
        return;
    }
    for (int worker = 1; worker < task->size; worker++)
        send_block(task, task->send, worker);
    for (int answer = 1; answer < task->size; answer++) {
        int worker = receive_block(task, task->receive, MPI_ANY_SOURCE);
        if (task->checking && task_holds(task, task->receive, worker, 0))
            task->answer++;
    }
}

static bool farm_answered(struct task *task)
{
    return task->rank ? from_first(task) : task->answer == task->size - 1;
}

const struct benchmark operation_farm = {
    .prepare = count_workers, .run = run_farm, .check = farm_answered};

static void run_bcast_sends(struct task *task)
{
    for (int reached = 1; reached < task->size; reached *= 2)
        if (task->rank < reached && task->rank + reached < task->size)
            send_block(task, task->send, task->rank + reached);
        else if (task->rank >= reached && task->rank < 2 * reached)
            receive_block(task, task->send, task->rank - reached);
}

const struct benchmark operation_bcast_sends = {.run = run_bcast_sends,
                                                .check = collective_broadcast};

static const char *make_request_list(struct task *task)
{
    task->state = session_allocate(2 * (size_t)task->size, sizeof(MPI_Request));
    return NULL;
}

static void receive_from_each(struct task *task, MPI_Request *requests)
{
    for (int rank = 0; rank < task->size; rank++)
        CALL(task, Irecv, task_block(task, task->receive, rank), task->bytes, MPI_BYTE, rank,
             TASK_TAG, task->comm, &requests[rank]);
}

static void run_gather_sends(struct task *task)
{
    if (!task->rank)
        receive_from_each(task, task->state);
    send_block(task, task->send, 0);
    if (!task->rank)
        CALL(task, Waitall, task->size, task->state, task->no_statuses);
}

const struct benchmark operation_gather_sends = {.blocks = task_block_per_rank,
                                                 .prepare = make_request_list,
                                                 .run = run_gather_sends,
                                                 .check = collective_gathered};

static void run_alltoall_sends(struct task *task)
{
    MPI_Request *requests = task->state;
    receive_from_each(task, requests);
    for (int step = 0; step < task->size; step++) {
        int rank = (task->rank + step) % task->size;
        CALL(task, Isend, task_block(task, task->send, rank), task->bytes, MPI_BYTE, rank, TASK_TAG,
             task->comm, &requests[task->size + step]);
    }
    CALL(task, Waitall, 2 * task->size, requests, task->no_statuses);
}

const struct benchmark operation_alltoall_sends = {.blocks = task_block_per_rank,
                                                   .prepare = make_request_list,
                                                   .run = run_alltoall_sends,
                                                   .check = collective_transposed};

static void run_reduce_bcast(struct task *task)
{
    operation_reduce.run(task);
    CALL(task, Bcast, task->receive, task->bytes, MPI_BYTE, 0, task->comm);
}

const struct benchmark operation_reduce_bcast = {.run = run_reduce_bcast,
                                                 .check = collective_reduced_everywhere};

static void run_late(struct task *task, const struct benchmark *collective)
{
    if (task->rank == task->size - 1)
        session_spin(task->session, 10e3);
    collective->run(task);
}

static void run_gather_late(struct task *task)
{
    run_late(task, &operation_gather);
}

static void run_alltoall_late(struct task *task)
{
    run_late(task, &operation_alltoall);
}

const struct benchmark operation_gather_late = {
    .blocks = task_block_per_rank, .run = run_gather_late, .check = collective_gathered};
const struct benchmark operation_alltoall_late = {
    .blocks = task_block_per_rank, .run = run_alltoall_late, .check = collective_transposed};
