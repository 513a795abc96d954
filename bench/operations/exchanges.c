/* Messages that are under way at the same time. */
#include "bench/task.h"

static bool from_left(struct task *task)
{
    return task_holds(task, task->receive, task->left, 0);
}

static void run_sendrecv(struct task *task)
{
    CALL(task, Sendrecv, task->send, task->bytes, MPI_BYTE, task->right, TASK_TAG, task->receive,
         task->bytes, MPI_BYTE, task->left, TASK_TAG, task->comm, MPI_STATUS_IGNORE);
}

const struct benchmark operation_sendrecv = {.run = run_sendrecv, .check = from_left};

static void run_sendrecv_replace(struct task *task)
{
    CALL(task, Sendrecv_replace, task->send, task->bytes, MPI_BYTE, task->right, TASK_TAG,
         task->left, TASK_TAG, task->comm, MPI_STATUS_IGNORE);
}

static bool replaced(struct task *task)
{
    return task_holds(task, task->send, task->left, 0);
}

const struct benchmark operation_sendrecv_replace = {.run = run_sendrecv_replace,
                                                     .check = replaced};

/* As many as `most`, within 4 MiB. */
static size_t messages_that_fit(const struct task *task, size_t most)
{
    size_t count = ((size_t)4 << 20) / ((size_t)task->bytes + 1) + 1;
    return count < most ? count : most;
}

static void post_receives(struct task *task, int from, MPI_Request *requests)
{
    for (int block = 0; block < (int)task->units; block++)
        CALL(task, Irecv, task_block(task, task->receive, block), task->bytes, MPI_BYTE, from,
             TASK_TAG, task->comm, &requests[block]);
}

static void post_sends(struct task *task, int to, MPI_Request *requests)
{
    for (int block = 0; block < (int)task->units; block++)
        CALL(task, Isend, task_block(task, task->send, block), task->bytes, MPI_BYTE, to, TASK_TAG,
             task->comm, &requests[block]);
}

static bool all_arrived(const struct task *task, int from)
{
    for (int block = 0; block < (int)task->units; block++)
        if (!task_holds(task, task_block(task, task->receive, block), from, block))
            return false;
    return true;
}

static void run_exchange(struct task *task)
{
    post_receives(task, task->left, task->requests);
    post_sends(task, task->right, task->requests + task->units);
    CALL(task, Waitall, 2 * (int)task->units, task->requests, task->no_statuses);
}

static void run_waitany(struct task *task)
{
    post_receives(task, task->left, task->requests);
    post_sends(task, task->right, task->requests + task->units);
    for (int open = 2 * (int)task->units, index; open; open--)
        CALL(task, Waitany, 2 * (int)task->units, task->requests, &index, MPI_STATUS_IGNORE);
}

static void run_testall(struct task *task)
{
    post_receives(task, task->left, task->requests);
    post_sends(task, task->right, task->requests + 1);
    for (int done = 0; !done;)
        CALL(task, Testall, 2, task->requests, &done, task->no_statuses);
}

const struct benchmark operation_testall = {.run = run_testall, .check = from_left};

static size_t many_blocks(const struct task *task)
{
    return messages_that_fit(task, TASK_MAX_REQUESTS / 2);
}

static const char *count_many(struct task *task)
{
    task->units = (unsigned)many_blocks(task);
    return NULL;
}

static bool all_from_left(struct task *task)
{
    return all_arrived(task, task->left);
}

const struct benchmark operation_exchange = {.run = run_exchange, .check = from_left};
const struct benchmark operation_requests = {
    .blocks = many_blocks, .prepare = count_many, .run = run_exchange, .check = all_from_left};
const struct benchmark operation_waitany = {
    .blocks = many_blocks, .prepare = count_many, .run = run_waitany, .check = all_from_left};

static const char *make_requests(struct task *task)
{
    for (int block = 0; block < (int)task->units; block++) {
        CALL(task, Recv_init, task_block(task, task->receive, block), task->bytes, MPI_BYTE,
             task->left, TASK_TAG, task->comm, &task->requests[block]);
        CALL(task, Send_init, task_block(task, task->send, block), task->bytes, MPI_BYTE,
             task->right, TASK_TAG, task->comm, &task->requests[(int)task->units + block]);
    }
    task->persistent_count = 2 * (int)task->units;
    return NULL;
}

static const char *make_many_requests(struct task *task)
{
    count_many(task);
    return make_requests(task);
}

static void run_persistent(struct task *task)
{
    CALL(task, Startall, task->persistent_count, task->requests);
    CALL(task, Waitall, task->persistent_count, task->requests, task->no_statuses);
}

const struct benchmark operation_exchange_persistent = {
    .prepare = make_requests, .run = run_persistent, .check = from_left};
const struct benchmark operation_requests_persistent = {.blocks = many_blocks,
                                                        .prepare = make_many_requests,
                                                        .run = run_persistent,
                                                        .check = all_from_left};

static size_t window_blocks(const struct task *task)
{
    return messages_that_fit(task, 64);
}

static const char *count_window(struct task *task)
{
    task->units = (unsigned)window_blocks(task);
    return NULL;
}

static const char *pair_windows(struct task *task)
{
    task_pair_halves(task);
    return count_window(task);
}

/* An empty answer closes each window, so that the sender cannot run ahead. */
static void run_stream(struct task *task)
{
    if (task->rank < task->peer) {
        post_sends(task, task->peer, task->requests);
        CALL(task, Waitall, (int)task->units, task->requests, task->no_statuses);
        CALL(task, Recv, NULL, 0, MPI_BYTE, task->peer, TASK_TAG, task->comm, MPI_STATUS_IGNORE);
    } else if (task->peer != MPI_PROC_NULL) {
        post_receives(task, task->peer, task->requests);
        CALL(task, Waitall, (int)task->units, task->requests, task->no_statuses);
        CALL(task, Send, NULL, 0, MPI_BYTE, task->peer, TASK_TAG, task->comm);
    }
}

static bool streamed(struct task *task)
{
    return task->peer == MPI_PROC_NULL || task->rank < task->peer || all_arrived(task, task->peer);
}

const struct benchmark operation_stream = {
    .blocks = window_blocks, .prepare = count_window, .run = run_stream, .check = streamed};
const struct benchmark operation_stream_pairs = {
    .blocks = window_blocks, .prepare = pair_windows, .run = run_stream, .check = streamed};
