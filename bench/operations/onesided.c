/* One-sided calls to the next rank. A window is this rank's pattern, then as many zeros. */
#include "bench/task.h"

enum {
    MANY_PUTS = 16,
};

static MPI_Aint blank_offset(const struct task *task)
{
    return (MPI_Aint)task->extent_bytes;
}

static uint8_t *blank_half(const struct task *task)
{
    uint8_t *base;
    int found;
    PMPI_Win_get_attr(task->window, MPI_WIN_BASE, &base, &found);
    return base + blank_offset(task);
}

static const char *make_window(struct task *task)
{
    uint8_t *base;
    if (!(task->entry->traits & SIZED))
        task->bytes = sizeof(uint64_t);
    CALL(task, Win_allocate, 2 * blank_offset(task), 1, MPI_INFO_NULL, task->comm, &base,
         &task->window);
    task_fill(task, base, task->extent_bytes);
    memset(base + task->extent_bytes, 0, task->extent_bytes);
    PMPI_Barrier(task->team);
    return NULL;
}

static void fence(struct task *task)
{
    CALL(task, Win_fence, 0, task->window);
}

static const char *open_fence(struct task *task)
{
    make_window(task);
    fence(task);
    return NULL;
}

static const char *lock_all(struct task *task)
{
    make_window(task);
    CALL(task, Win_lock_all, 0, task->window);
    return NULL;
}

static void unlock_all(struct task *task)
{
    CALL(task, Win_unlock_all, task->window);
}

static const char *make_groups(struct task *task)
{
    MPI_Group everyone;
    CALL(task, Comm_group, task->comm, &everyone);
    CALL(task, Group_incl, everyone, 1, &task->left, &task->groups[0]);
    CALL(task, Group_incl, everyone, 1, &task->right, &task->groups[1]);
    CALL(task, Group_free, &everyone);
    return make_window(task);
}

typedef void access_call(struct task *task);

static inline void under_fence(struct task *task, access_call *call)
{
    call(task);
    fence(task);
}

static inline void under_lock(struct task *task, access_call *call)
{
    CALL(task, Win_lock, MPI_LOCK_EXCLUSIVE, task->right, 0, task->window);
    call(task);
    CALL(task, Win_unlock, task->right, task->window);
}

static inline void under_flush(struct task *task, access_call *call)
{
    call(task);
    CALL(task, Win_flush, task->right, task->window);
}

static inline void post_to_complete(struct task *task, access_call *call)
{
    CALL(task, Win_post, task->groups[0], 0, task->window);
    CALL(task, Win_start, task->groups[1], 0, task->window);
    call(task);
    CALL(task, Win_complete, task->window);
}

static inline void under_pscw(struct task *task, access_call *call)
{
    post_to_complete(task, call);
    CALL(task, Win_wait, task->window);
}

static void under_tested_pscw(struct task *task, access_call *call)
{
    post_to_complete(task, call);
    for (int done = 0; !done;)
        CALL(task, Win_test, task->window, &done);
}

static void put_block(struct task *task, int from_block, int target, int to_block)
{
    CALL(task, Put, task_block(task, task->send, from_block), task->bytes, MPI_BYTE, target,
         blank_offset(task) + (MPI_Aint)to_block * task->bytes, task->bytes, MPI_BYTE,
         task->window);
}

static void put(struct task *task)
{
    put_block(task, 0, task->right, 0);
}

static void get(struct task *task)
{
    CALL(task, Get, task->receive, task->bytes, MPI_BYTE, task->right, 0, task->bytes, MPI_BYTE,
         task->window);
}

static void accumulate_to(struct task *task, int target)
{
    CALL(task, Accumulate, task->send, task_number_count(task), task_number_type(task), target,
         blank_offset(task), task_number_count(task), task_number_type(task), MPI_SUM,
         task->window);
}

static void accumulate(struct task *task)
{
    accumulate_to(task, task->right);
}

static void fetch_op(struct task *task)
{
    CALL(task, Fetch_and_op, task->send, task->receive, MPI_UINT64_T, task->right, 0, MPI_SUM,
         task->window);
}

static void compare_swap(struct task *task)
{
    static const uint32_t zero;
    task->bytes = sizeof zero;
    CALL(task, Compare_and_swap, task->send, &zero, task->receive, MPI_UINT32_T, task->right,
         blank_offset(task), task->window);
}

static bool written(struct task *task)
{
    return task_holds(task, blank_half(task), task->left, 0);
}

static bool fetched(struct task *task)
{
    return task_holds(task, task->receive, task->right, 0);
}

#define EPOCH(name, epoch, call, outcome, ...)                                                     \
    static void run_##name(struct task *task)                                                      \
    {                                                                                              \
        epoch(task, call);                                                                         \
    }                                                                                              \
    const struct benchmark operation_##name = {.run = run_##name, .check = (outcome), __VA_ARGS__}

#define IN_EVERY_EPOCH(call, outcome)                                                              \
    EPOCH(call, under_fence, call, outcome, .prepare = open_fence);                                \
    EPOCH(call##_lock, under_lock, call, outcome, .prepare = make_window);                         \
    EPOCH(call##_flush, under_flush, call, outcome, .prepare = lock_all, .release = unlock_all);   \
    EPOCH(call##_pscw, under_pscw, call, outcome, .prepare = make_groups)

IN_EVERY_EPOCH(put, written);
IN_EVERY_EPOCH(get, fetched);
IN_EVERY_EPOCH(accumulate, written);
IN_EVERY_EPOCH(fetch_op, fetched);
IN_EVERY_EPOCH(compare_swap, written);

/* An empty epoch is checked by what it would do to a put. */
static void nothing(struct task *task)
{
    if (task->checking)
        put(task);
}

EPOCH(fence, under_fence, nothing, written, .prepare = open_fence);
EPOCH(lock, under_lock, nothing, written, .prepare = make_window);
EPOCH(pscw, under_tested_pscw, nothing, written, .prepare = make_groups);

static size_t many_blocks(const struct task *task)
{
    (void)task;
    return MANY_PUTS;
}

static const char *count_puts(struct task *task)
{
    task->units = MANY_PUTS;
    return open_fence(task);
}

static void put_many(struct task *task)
{
    for (int block = 0; block < MANY_PUTS; block++)
        put_block(task, block, task->right, block);
}

static bool all_written(struct task *task)
{
    for (int block = 0; block < MANY_PUTS; block++)
        if (!task_holds(task, task_block(task, blank_half(task), block), task->left, block))
            return false;
    return true;
}

EPOCH(put_many, under_fence, put_many, all_written, .blocks = many_blocks, .prepare = count_puts);

static const char *make_vector(struct task *task)
{
    task_make_vector(task);
    return open_fence(task);
}

static void put_vector(struct task *task)
{
    CALL(task, Put, task->send, 1, task->type, task->right, blank_offset(task), 1, task->type,
         task->window);
}

static bool vector_written(struct task *task)
{
    return task_holds_vector(task, blank_half(task), task->left);
}

EPOCH(put_vector, under_fence, put_vector, vector_written, .blocks = task_two_blocks,
      .prepare = make_vector);

static void put_all(struct task *task)
{
    for (int step = 0; step < task->size; step++) {
        int target = (task->rank + step) % task->size;
        put_block(task, target, target, task->rank);
    }
}

static bool transposed(struct task *task)
{
    for (int rank = 0; rank < task->size; rank++)
        if (!task_holds(task, task_block(task, blank_half(task), rank), rank, task->rank))
            return false;
    return true;
}

EPOCH(put_all, under_fence, put_all, transposed, .blocks = task_block_per_rank,
      .prepare = open_fence);

static void accumulate_root(struct task *task)
{
    accumulate_to(task, 0);
}

static bool summed(struct task *task)
{
    return task->rank || task_holds_sum(task, blank_half(task), task->size, 0);
}

EPOCH(accumulate_root, under_fence, accumulate_root, summed, .prepare = open_fence);
