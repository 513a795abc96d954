/* Half a round trip, in every way of sending and receiving. The message is echoed as it came. */
#include "bench/task.h"

typedef void transfer(struct task *task, uint8_t *data);

static inline bool opens(const struct task *task)
{
    return task->rank < task->peer;
}

static inline void bounce(struct task *task, transfer *send, transfer *receive)
{
    if (opens(task)) {
        send(task, task->checking ? task->send : task->receive);
        receive(task, task->receive);
    } else {
        receive(task, task->receive);
        send(task, task->receive);
    }
}

static const char *halve(struct task *task)
{
    task->units = 2;
    return NULL;
}

static bool echoed(struct task *task)
{
    return task_holds(task, task->receive, opens(task) ? task->rank : task->peer, 0);
}

#define PINGPONG(name, send, receive, ...)                                                         \
    static void run_##name(struct task *task)                                                      \
    {                                                                                              \
        bounce(task, send, receive);                                                               \
    }                                                                                              \
    const struct benchmark operation_##name = {.run = run_##name, __VA_ARGS__}
#define PLAIN .prepare = halve, .check = echoed

#define BLOCKING_SEND(name, function)                                                              \
    static inline void name(struct task *task, uint8_t *data)                                      \
    {                                                                                              \
        CALL(task, function, data, task->bytes, MPI_BYTE, task->peer, TASK_TAG, task->comm);       \
    }
#define AWAITED(name, function)                                                                    \
    static inline void name(struct task *task, uint8_t *data)                                      \
    {                                                                                              \
        CALL(task, function, data, task->bytes, MPI_BYTE, task->peer, TASK_TAG, task->comm,        \
             task->requests);                                                                      \
        CALL(task, Wait, task->requests, MPI_STATUS_IGNORE);                                       \
    }

BLOCKING_SEND(send_standard, Send)
BLOCKING_SEND(send_synchronous, Ssend)
BLOCKING_SEND(send_buffered, Bsend)
BLOCKING_SEND(send_ready, Rsend)
AWAITED(isend_standard, Isend)
AWAITED(isend_synchronous, Issend)
AWAITED(isend_buffered, Ibsend)
AWAITED(receive_awaited, Irecv)

static inline void receive_named(struct task *task, uint8_t *data)
{
    CALL(task, Recv, data, task->bytes, MPI_BYTE, task->peer, TASK_TAG, task->comm,
         MPI_STATUS_IGNORE);
}

static void receive_any(struct task *task, uint8_t *data)
{
    CALL(task, Recv, data, task->bytes, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, task->comm,
         MPI_STATUS_IGNORE);
}

static void receive_tested(struct task *task, uint8_t *data)
{
    CALL(task, Irecv, data, task->bytes, MPI_BYTE, task->peer, TASK_TAG, task->comm,
         task->requests);
    for (int done = 0; !done;)
        CALL(task, Test, task->requests, &done, MPI_STATUS_IGNORE);
}

static void receive_probed(struct task *task, uint8_t *data)
{
    CALL(task, Probe, task->peer, TASK_TAG, task->comm, MPI_STATUS_IGNORE);
    receive_named(task, data);
}

static void receive_polled(struct task *task, uint8_t *data)
{
    for (int waiting = 0; !waiting;)
        CALL(task, Iprobe, task->peer, TASK_TAG, task->comm, &waiting, MPI_STATUS_IGNORE);
    receive_named(task, data);
}

static void receive_matched(struct task *task, uint8_t *data)
{
    MPI_Message message;
    CALL(task, Mprobe, task->peer, TASK_TAG, task->comm, &message, MPI_STATUS_IGNORE);
    CALL(task, Mrecv, data, task->bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE);
}

PINGPONG(pingpong, send_standard, receive_named, PLAIN);
PINGPONG(pingpong_ssend, send_synchronous, receive_named, PLAIN);
PINGPONG(pingpong_isend, isend_standard, receive_named, PLAIN);
PINGPONG(pingpong_issend, isend_synchronous, receive_named, PLAIN);
PINGPONG(pingpong_irecv, send_standard, receive_awaited, PLAIN);
PINGPONG(pingpong_test, send_standard, receive_tested, PLAIN);
PINGPONG(pingpong_any, send_standard, receive_any, PLAIN);
PINGPONG(pingpong_probe, send_standard, receive_probed, PLAIN);
PINGPONG(pingpong_iprobe, send_standard, receive_polled, PLAIN);
PINGPONG(pingpong_mprobe, send_standard, receive_matched, PLAIN);

/* MPI may keep a message in the buffer for a while after it has arrived. */
static size_t buffered_blocks(const struct task *task)
{
    (void)task;
    return 4;
}

static const char *attach_buffer(struct task *task)
{
    int size_bytes = (int)buffered_blocks(task) * (task->bytes + MPI_BSEND_OVERHEAD);
    task->state = session_allocate((size_t)size_bytes, 1);
    CALL(task, Buffer_attach, task->state, size_bytes);
    return halve(task);
}

static void detach_buffer(struct task *task)
{
    void *buffer;
    int size_bytes;
    CALL(task, Buffer_detach, &buffer, &size_bytes);
}

#define BUFFERED                                                                                   \
    .blocks = buffered_blocks, .prepare = attach_buffer, .check = echoed, .release = detach_buffer
PINGPONG(pingpong_bsend, send_buffered, receive_named, BUFFERED);
PINGPONG(pingpong_ibsend, isend_buffered, receive_named, BUFFERED);

static void run_rsend(struct task *task)
{
    enum {
        POSTED_TAG = 1,
    };
    CALL(task, Irecv, task->receive, task->bytes, MPI_BYTE, task->peer, TASK_TAG, task->comm,
         task->requests);
    if (opens(task)) {
        CALL(task, Recv, NULL, 0, MPI_BYTE, task->peer, POSTED_TAG, task->comm, MPI_STATUS_IGNORE);
        send_ready(task, task->send);
        CALL(task, Wait, task->requests, MPI_STATUS_IGNORE);
    } else {
        CALL(task, Send, NULL, 0, MPI_BYTE, task->peer, POSTED_TAG, task->comm);
        CALL(task, Wait, task->requests, MPI_STATUS_IGNORE);
        send_ready(task, task->receive);
    }
}

const struct benchmark operation_pingpong_rsend = {.run = run_rsend, PLAIN};

static const char *make_requests(struct task *task)
{
    CALL(task, Send_init, opens(task) ? task->send : task->receive, task->bytes, MPI_BYTE,
         task->peer, TASK_TAG, task->comm, &task->requests[0]);
    CALL(task, Recv_init, task->receive, task->bytes, MPI_BYTE, task->peer, TASK_TAG, task->comm,
         &task->requests[1]);
    task->persistent_count = 2;
    return halve(task);
}

static void run_persistent(struct task *task)
{
    for (int step = 0; step < 2; step++) {
        MPI_Request *request = &task->requests[opens(task) ? step : 1 - step];
        CALL(task, Start, request);
        CALL(task, Wait, request, MPI_STATUS_IGNORE);
    }
}

const struct benchmark operation_pingpong_persistent = {
    .prepare = make_requests, .run = run_persistent, .check = echoed};

static void send_typed(struct task *task, uint8_t *data)
{
    CALL(task, Send, data, 1, task->type, task->peer, TASK_TAG, task->comm);
}

static void receive_typed(struct task *task, uint8_t *data)
{
    CALL(task, Recv, data, 1, task->type, task->peer, TASK_TAG, task->comm, MPI_STATUS_IGNORE);
}

static const char *make_vector(struct task *task)
{
    halve(task);
    return task_make_vector(task);
}

static bool vector_echoed(struct task *task)
{
    return task_holds_vector(task, task->receive, 0);
}

PINGPONG(pingpong_vector, send_typed, receive_typed, .blocks = task_two_blocks,
         .prepare = make_vector, .check = vector_echoed);

/* Integers in the first block, and the remaining bytes at the start of the second. */
static size_t struct_head_bytes(const struct task *task)
{
    return (size_t)task->bytes / 8 * 4;
}

static const char *make_struct(struct task *task)
{
    int head_bytes = (int)struct_head_bytes(task);
    const int lengths[] = {head_bytes / 4, task->bytes - head_bytes};
    const MPI_Aint offsets[] = {0, task->bytes};
    const MPI_Datatype types[] = {MPI_INT32_T, MPI_BYTE};
    CALL(task, Type_create_struct, 2, lengths, offsets, types, &task->type);
    CALL(task, Type_commit, &task->type);
    return halve(task);
}

static bool struct_echoed(struct task *task)
{
    size_t head = struct_head_bytes(task), block = (size_t)task->bytes;
    for (size_t at = 0; at < 2 * block; at++) {
        bool sent = at < head || (at >= block && at < 2 * block - head);
        if (task->receive[at] != (sent ? task_pattern(0, at) : 0))
            return false;
    }
    return true;
}

PINGPONG(pingpong_struct, send_typed, receive_typed, .blocks = task_two_blocks,
         .prepare = make_struct, .check = struct_echoed);

static const char *pair_halves(struct task *task)
{
    task_pair_halves(task);
    return halve(task);
}

static const char *split_and_pair(struct task *task)
{
    task_split(task);
    /* With an odd count, rank 0 of the world would be left out; it times the calls. */
    int spare = task->size % 2, half = task->size / 2, place = task->rank - spare;
    task->peer = place < 0 ? MPI_PROC_NULL : spare + (place + half) % (2 * half);
    return halve(task);
}

static bool echoed_or_spare(struct task *task)
{
    return task->peer == MPI_PROC_NULL || echoed(task);
}

const struct benchmark operation_pingpong_pairs = {
    .prepare = pair_halves, .run = run_pingpong, .check = echoed_or_spare};
const struct benchmark operation_pingpong_split = {
    .prepare = split_and_pair, .run = run_pingpong, .check = echoed_or_spare};
