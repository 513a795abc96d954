#include "bench/task.h"

#include "core/base/random.h"

#include <stdlib.h>

enum {
    PAGE_BYTES = 4096,
    MAX_BUFFER_BYTES = 1 << 30,
};

static const struct benchmark *const operations[CATALOGUE_COUNT] = {
#define OPERATION(name, ...) &operation_##name,
#include "core/files/catalogue.def"
#undef OPERATION
};

static void reserve_pool(struct session *session, size_t size_bytes)
{
    if (session->pool_bytes >= size_bytes)
        return;
    free(session->pool);
    session->pool = aligned_alloc(PAGE_BYTES, size_bytes);
    if (!session->pool)
        session_abort("out of memory for %zu bytes of message buffers", size_bytes);
    session->pool_bytes = size_bytes;
    memset(session->pool, 1, size_bytes);
}

void task_rotate(struct task *task)
{
    task->slot = task->slot + 1 < task->slot_count ? task->slot + 1 : 0;
    task->send = task->session->pool + 2 * task->slot * task->extent_bytes;
    task->receive = task->send + task->extent_bytes;
}

static void take_buffers(struct task *task, size_t size_bytes)
{
    struct session *session = task->session;
    task->extent_bytes = (size_bytes / PAGE_BYTES + 1) * PAGE_BYTES;
    task->slot_count = 1;
    if (session_is(session, "buffers", "rotated") && task->entry->traits & SIZED) {
        size_t cache_bytes = topology_cache_bytes(session->topology, session->thread, 0, 32 << 20);
        task->slot_count = cache_bytes / task->extent_bytes + 2;
    }
    reserve_pool(session, 2 * task->slot_count * task->extent_bytes);
    task->send = session->pool;
    task->receive = session->pool + task->extent_bytes;
}

static void form_team(struct task *task, int partner)
{
    enum catalogue_who who = task->entry->who;
    if (who == WHO_FIRST)
        task->team = task->rank ? MPI_COMM_NULL : MPI_COMM_SELF;
    else if (who == WHO_PAIR && task->size > 2)
        PMPI_Comm_split(task->session->world,
                        task->rank == 0 || task->rank == partner ? 0 : MPI_UNDEFINED, 0,
                        &task->team);
    else
        task->team = task->session->world;
}

const char *task_open(struct task *task, struct session *session,
                      const struct catalogue_entry *entry, int size_bytes, int partner)
{
    *task = (struct task){
        .api = &session->arms[ARM_MONITORED],
        .entry = entry,
        .session = session,
        .team = MPI_COMM_NULL,
        .random = random_next(&session->random),
        .comm = MPI_COMM_WORLD,
        .rank = session->rank,
        .size = session->size,
        .peer = session->rank ? 0 : partner,
        .left = (session->rank + session->size - 1) % session->size,
        .right = (session->rank + 1) % session->size,
        .bytes = size_bytes,
        .units = 1,
        .type = MPI_DATATYPE_NULL,
        .groups = {MPI_GROUP_NULL, MPI_GROUP_NULL},
        .window = MPI_WIN_NULL,
        .file = MPI_FILE_NULL,
        .no_statuses = MPI_STATUSES_IGNORE,
    };
    const struct benchmark *operation = operations[entry - catalogue];
    if ((entry->who == WHO_PAIR || entry->who == WHO_ALL_PAIRS) && session->size < 2)
        return "it takes two ranks";
    size_t buffer_bytes = (size_t)size_bytes * (operation->blocks ? operation->blocks(task) : 1);
    if (buffer_bytes > MAX_BUFFER_BYTES)
        return "its buffers would pass 1 GiB";
    form_team(task, partner);
    if (task->team == MPI_COMM_NULL)
        return NULL;
    take_buffers(task, buffer_bytes);
    const char *reason = operation->prepare ? operation->prepare(task) : NULL;
    task->operation = reason ? NULL : operation;
    return reason;
}

void task_close(struct task *task)
{
    task->api = &task->session->arms[ARM_MONITORED];
    if (task->operation && task->operation->release)
        task->operation->release(task);
    for (int index = 0; index < task->persistent_count; index++)
        CALL(task, Request_free, &task->requests[index]);
    if (task->file != MPI_FILE_NULL)
        CALL(task, File_close, &task->file);
    if (task->window != MPI_WIN_NULL)
        CALL(task, Win_free, &task->window);
    if (task->type != MPI_DATATYPE_NULL)
        CALL(task, Type_free, &task->type);
    for (int index = 0; index < 2; index++)
        if (task->groups[index] != MPI_GROUP_NULL)
            CALL(task, Group_free, &task->groups[index]);
    if (task->comm != MPI_COMM_WORLD)
        CALL(task, Comm_free, &task->comm);
    if (task->team != MPI_COMM_NULL && task->team != MPI_COMM_SELF &&
        task->team != task->session->world)
        PMPI_Comm_free(&task->team);
    free(task->counts);
    free(task->offsets);
    free(task->state);
    session_beat(task->session);
    session_gather(task->session);
}

bool task_verify(struct task *task)
{
    task_fill(task, task->send, task->extent_bytes);
    memset(task->receive, 0, task->extent_bytes);
    task->api = &task->session->arms[ARM_MONITORED];
    task->checking = true;
    task->operation->run(task);
    task->checking = false;
    PMPI_Barrier(task->team);
    int right = task->operation->check(task);
    PMPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_LAND, task->team);
    return right;
}

size_t task_block_per_rank(const struct task *task)
{
    return (size_t)task->size;
}

size_t task_two_blocks(const struct task *task)
{
    (void)task;
    return 2;
}

void task_lay_out(struct task *task, int count)
{
    task->counts = session_allocate((size_t)task->size, sizeof *task->counts);
    task->offsets = session_allocate((size_t)task->size, sizeof *task->offsets);
    for (int rank = 0; rank < task->size; rank++) {
        task->counts[rank] = count;
        task->offsets[rank] = rank * count;
    }
}

const char *task_split(struct task *task)
{
    task->rank = task->size - 1 - task->rank;
    CALL(task, Comm_split, MPI_COMM_WORLD, 0, task->rank, &task->comm);
    return NULL;
}

static int word_bytes(const struct task *task)
{
    return task->bytes % 8 ? 1 : 8;
}

const char *task_make_vector(struct task *task)
{
    int word = word_bytes(task);
    CALL(task, Type_vector, task->bytes / word, word, 2 * word, MPI_BYTE, &task->type);
    CALL(task, Type_commit, &task->type);
    return NULL;
}

bool task_holds_vector(const struct task *task, const uint8_t *data, int rank)
{
    size_t word = (size_t)word_bytes(task);
    for (size_t at = 0; at < 2 * (size_t)task->bytes; at++)
        if (data[at] != (at / word % 2 ? 0 : task_pattern(rank, at)))
            return false;
    return true;
}

uint8_t task_pattern(int rank, size_t offset)
{
    return (uint8_t)(1 + ((size_t)rank * 37 + offset) % 251);
}

void task_fill(const struct task *task, uint8_t *data, size_t length)
{
    for (size_t at = 0; at < length; at++)
        data[at] = task_pattern(task->rank, at);
}

bool task_holds(const struct task *task, const uint8_t *data, int rank, int block)
{
    size_t length = (size_t)task->bytes;
    for (size_t at = 0; at < length; at++)
        if (data[at] != task_pattern(rank, (size_t)block * length + at))
            return false;
    return true;
}

bool task_holds_sum(const struct task *task, const uint8_t *data, int rank_count, int block)
{
    size_t length = (size_t)task->bytes, width = length % 4 ? 1 : 4;
    unsigned carry = 0;
    for (size_t at = 0; at < length; at++) {
        unsigned sum = at % width ? carry : 0;
        for (int rank = 0; rank < rank_count; rank++)
            sum += task_pattern(rank, (size_t)block * length + at);
        if (data[at] != (uint8_t)sum)
            return false;
        carry = sum >> 8;
    }
    return true;
}

void task_pair_halves(struct task *task)
{
    int half = task->size / 2;
    task->peer = task->rank < 2 * half ? (task->rank + half) % (2 * half) : MPI_PROC_NULL;
}
