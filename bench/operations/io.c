/* MPI-IO on a file in the scratch folder. Repetitions reuse one place, so the page cache serves. */
#include "bench/task.h"

#include <stdio.h>

static const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;

static const char *open_on(struct task *task, MPI_Comm comm)
{
    char name[64];
    snprintf(name, sizeof name, "%s-%d-%d", task->entry->name, task->bytes,
             comm == MPI_COMM_SELF ? task->rank : 0);
    task->api->calls++;
    int opened = task->api->File_open(comm, name, mode, MPI_INFO_NULL, &task->file) == MPI_SUCCESS;
    if (opened)
        PMPI_File_set_errhandler(task->file, MPI_ERRORS_ARE_FATAL);
    else
        task->file = MPI_FILE_NULL;
    PMPI_Allreduce(MPI_IN_PLACE, &opened, 1, MPI_INT, MPI_LAND, task->team);
    return opened ? NULL : "MPI cannot open a file in the results folder";
}

/* `answer` is where this rank's part starts, in its view. */
static const char *open_shared(struct task *task)
{
    task->answer = (long)task->rank * task->bytes;
    return open_on(task, task->comm);
}

static const char *open_own(struct task *task)
{
    return open_on(task, MPI_COMM_SELF);
}

static const char *open_strided(struct task *task)
{
    const char *reason = open_on(task, task->comm);
    if (reason)
        return reason;
    int piece = task->bytes && task->bytes % 8 == 0 ? task->bytes / 8 : 1;
    MPI_Datatype one;
    CALL(task, Type_vector, 1, piece, piece, MPI_BYTE, &one);
    CALL(task, Type_create_resized, one, 0, (MPI_Aint)piece * task->size, &task->type);
    CALL(task, Type_commit, &task->type);
    CALL(task, Type_free, &one);
    CALL(task, File_set_view, task->file, (MPI_Offset)piece * task->rank, MPI_BYTE, task->type,
         "native", MPI_INFO_NULL);
    return NULL;
}

/* Before a read, this rank's part gets its pattern. */
static const char *fill_part(struct task *task, const char *reason)
{
    if (reason)
        return reason;
    task_fill(task, task->send, (size_t)task->bytes);
    PMPI_File_write_at_all(task->file, task->answer, task->send, task->bytes, MPI_BYTE,
                           MPI_STATUS_IGNORE);
    PMPI_Barrier(task->team);
    return NULL;
}

static const char *fill_shared(struct task *task)
{
    return fill_part(task, open_shared(task));
}

static const char *fill_own(struct task *task)
{
    return fill_part(task, open_own(task));
}

static const char *fill_strided(struct task *task)
{
    return fill_part(task, open_strided(task));
}

static bool was_read(struct task *task)
{
    return task_holds(task, task->receive, task->rank, 0);
}

static bool was_written(struct task *task)
{
    PMPI_File_read_at_all(task->file, task->answer, task->receive, task->bytes, MPI_BYTE,
                          MPI_STATUS_IGNORE);
    return was_read(task);
}

#define TRANSFER(name, preparation, function, buffer, outcome)                                     \
    static void run_##name(struct task *task)                                                      \
    {                                                                                              \
        CALL(task, function, task->file, task->answer, task->buffer, task->bytes, MPI_BYTE,        \
             MPI_STATUS_IGNORE);                                                                   \
    }                                                                                              \
    const struct benchmark operation_##name = {                                                    \
        .prepare = (preparation), .run = run_##name, .check = (outcome)}

TRANSFER(file_write, open_shared, File_write_at, send, was_written);
TRANSFER(file_read, fill_shared, File_read_at, receive, was_read);
TRANSFER(file_write_all, open_shared, File_write_at_all, send, was_written);
TRANSFER(file_read_all, fill_shared, File_read_at_all, receive, was_read);
TRANSFER(file_write_strided, open_strided, File_write_at_all, send, was_written);
TRANSFER(file_read_strided, fill_strided, File_read_at_all, receive, was_read);
TRANSFER(file_write_own, open_own, File_write_at, send, was_written);
TRANSFER(file_read_own, fill_own, File_read_at, receive, was_read);

static const char *open_with_pointer(struct task *task)
{
    const char *reason = open_shared(task);
    if (reason)
        return reason;
    PMPI_File_set_errhandler(task->file, MPI_ERRORS_RETURN);
    int able = PMPI_File_seek_shared(task->file, 0, MPI_SEEK_SET) == MPI_SUCCESS;
    PMPI_File_set_errhandler(task->file, MPI_ERRORS_ARE_FATAL);
    PMPI_Allreduce(MPI_IN_PLACE, &able, 1, MPI_INT, MPI_LAND, task->team);
    return able ? NULL : "there are no shared file pointers here";
}

static void run_write_ordered(struct task *task)
{
    CALL(task, File_seek_shared, task->file, 0, MPI_SEEK_SET);
    CALL(task, File_write_ordered, task->file, task->send, task->bytes, MPI_BYTE,
         MPI_STATUS_IGNORE);
}

const struct benchmark operation_file_write_ordered = {
    .prepare = open_with_pointer, .run = run_write_ordered, .check = was_written};

static void run_open(struct task *task)
{
    /* A name of its own each time: one rank may still be deleting the last. */
    char name[32];
    MPI_File file = MPI_FILE_NULL;
    snprintf(name, sizeof name, "opened-%d", task->counts[0]++);
    CALL(task, File_open, task->comm, name, mode, MPI_INFO_NULL, &file);
    task->answer = file != MPI_FILE_NULL;
    CALL(task, File_close, &file);
}

static const char *try_opening(struct task *task)
{
    task_lay_out(task, 0);
    return open_shared(task);
}

static bool was_opened(struct task *task)
{
    return task->answer;
}

const struct benchmark operation_file_open = {
    .prepare = try_opening, .run = run_open, .check = was_opened};

static void run_seek(struct task *task)
{
    CALL(task, File_seek, task->file, task->rank + 1, MPI_SEEK_SET);
}

static bool was_sought(struct task *task)
{
    MPI_Offset position;
    PMPI_File_get_position(task->file, &position);
    return position == task->rank + 1;
}

const struct benchmark operation_file_seek = {
    .prepare = open_shared, .run = run_seek, .check = was_sought};

static void run_preallocate(struct task *task)
{
    CALL(task, File_set_size, task->file, 0);
    CALL(task, File_preallocate, task->file, task->bytes);
}

static bool was_allocated(struct task *task)
{
    MPI_Offset size_bytes;
    PMPI_File_get_size(task->file, &size_bytes);
    return size_bytes == task->bytes;
}

const struct benchmark operation_file_preallocate = {
    .prepare = open_shared, .run = run_preallocate, .check = was_allocated};
