/* Calls that need no partner. */
#include "bench/task.h"

static void run_probe(struct task *task)
{
    CALL(task, Send, task->send, 0, MPI_BYTE, MPI_PROC_NULL, TASK_TAG, task->comm);
}

static bool nothing_arrived(struct task *task)
{
    int waiting;
    PMPI_Iprobe(MPI_ANY_SOURCE, TASK_TAG, task->comm, &waiting, MPI_STATUS_IGNORE);
    return !waiting;
}

const struct benchmark operation_probe = {.run = run_probe, .check = nothing_arrived};

static void run_comm_rank(struct task *task)
{
    int rank = -1;
    CALL(task, Comm_rank, task->comm, &rank);
    task->answer = rank;
}

static bool rank_is_right(struct task *task)
{
    return task->answer == task->rank;
}

const struct benchmark operation_comm_rank = {.run = run_comm_rank, .check = rank_is_right};

static void run_wtime(struct task *task)
{
    task->api->Wtime();
}

static bool time_advances(struct task *task)
{
    double before_s = task->api->Wtime();
    session_spin(task->session, 1e4 + 2e9 * PMPI_Wtick());
    return task->api->Wtime() > before_s;
}

const struct benchmark operation_wtime = {.run = run_wtime, .check = time_advances};

/* The packed form may be longer than the data; it goes after the first block. */
static size_t pack_blocks(const struct task *task)
{
    (void)task;
    return 3;
}

static void run_pack(struct task *task)
{
    uint8_t *packed = task_block(task, task->receive, 1);
    int room_bytes, packed_bytes = 0, position = 0;
    CALL(task, Pack_size, task->bytes, MPI_BYTE, task->comm, &room_bytes);
    CALL(task, Pack, task->send, task->bytes, MPI_BYTE, packed, room_bytes, &packed_bytes,
         task->comm);
    CALL(task, Unpack, packed, packed_bytes, &position, task->receive, task->bytes, MPI_BYTE,
         task->comm);
}

static bool unpacked(struct task *task)
{
    return task_holds(task, task->receive, task->rank, 0);
}

const struct benchmark operation_pack = {.blocks = pack_blocks, .run = run_pack, .check = unpacked};
