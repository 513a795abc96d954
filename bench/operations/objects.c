/* Making and freeing communicators, types and windows. */
#include "bench/task.h"

static void inspect_and_free(struct task *task, MPI_Comm comm)
{
    if (task->checking) {
        int likeness;
        PMPI_Comm_compare(comm, task->comm, &likeness);
        task->answer = likeness == MPI_CONGRUENT;
    }
    CALL(task, Comm_free, &comm);
}

static bool was_right(struct task *task)
{
    return task->answer;
}

#define COMMUNICATOR(name, preparation, function, ...)                                             \
    static void run_##name(struct task *task)                                                      \
    {                                                                                              \
        MPI_Comm comm;                                                                             \
        CALL(task, function, __VA_ARGS__, &comm);                                                  \
        inspect_and_free(task, comm);                                                              \
    }                                                                                              \
    const struct benchmark operation_##name = {                                                    \
        .prepare = (preparation), .run = run_##name, .check = was_right}

static const char *take_group(struct task *task)
{
    CALL(task, Comm_group, task->comm, &task->groups[0]);
    return NULL;
}

static const int periodic = 1;

COMMUNICATOR(comm_dup, NULL, Comm_dup, task->comm);
COMMUNICATOR(comm_split, NULL, Comm_split, task->comm, 0, task->rank);
COMMUNICATOR(comm_create, take_group, Comm_create, task->comm, task->groups[0]);
COMMUNICATOR(cart_create, NULL, Cart_create, task->comm, 1, &task->size, &periodic, 0);

static void run_type_create(struct task *task)
{
    enum {
        WORDS = 16,
    };
    MPI_Datatype type;
    CALL(task, Type_vector, WORDS, 1, 2, MPI_UINT64_T, &type);
    CALL(task, Type_commit, &type);
    if (task->checking) {
        int size_bytes;
        PMPI_Type_size(type, &size_bytes);
        task->answer = size_bytes == WORDS * sizeof(uint64_t);
    }
    CALL(task, Type_free, &type);
}

const struct benchmark operation_type_create = {.run = run_type_create, .check = was_right};

static void copy_bytes(void *from, void *to, int *count, MPI_Datatype *type)
{
    (void)type;
    memcpy(to, from, (size_t)*count);
}

static void run_op_create(struct task *task)
{
    MPI_Op op;
    CALL(task, Op_create, copy_bytes, 0, &op);
    if (task->checking) {
        PMPI_Reduce_local(task->send, task->receive, 1, MPI_BYTE, op);
        task->answer = *task->receive == *task->send;
    }
    CALL(task, Op_free, &op);
}

const struct benchmark operation_op_create = {.run = run_op_create, .check = was_right};

static void run_win_create(struct task *task)
{
    MPI_Win window;
    CALL(task, Win_create, task->send, task->bytes, 1, MPI_INFO_NULL, task->comm, &window);
    if (task->checking) {
        PMPI_Win_fence(0, window);
        PMPI_Get(task->receive, task->bytes, MPI_BYTE, task->right, 0, task->bytes, MPI_BYTE,
                 window);
        PMPI_Win_fence(0, window);
        task->answer = task_holds(task, task->receive, task->right, 0);
    }
    CALL(task, Win_free, &window);
}

/* Some libraries offer no such window on one rank, or on some networks. */
static const char *try_window(struct task *task)
{
    MPI_Win window;
    PMPI_Comm_set_errhandler(task->team, MPI_ERRORS_RETURN);
    int code = PMPI_Win_create(task->send, task->bytes, 1, MPI_INFO_NULL, task->team, &window);
    PMPI_Comm_set_errhandler(task->team, MPI_ERRORS_ARE_FATAL);
    if (code != MPI_SUCCESS)
        return "this MPI cannot create such a window here";
    PMPI_Win_free(&window);
    return NULL;
}

const struct benchmark operation_win_create = {
    .prepare = try_window, .run = run_win_create, .check = was_right};
