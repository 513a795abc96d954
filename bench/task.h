/* One operation at one size, as the files in operations/ see it. */
#ifndef MPITARE_BENCH_TASK_H
#define MPITARE_BENCH_TASK_H

#include "bench/session.h"
#include "core/files/catalogue.h"

enum {
    TASK_TAG = 0,
    TASK_MAX_REQUESTS = 256,
};

struct task;

/* Only `run` and `check` are required. */
struct benchmark {
    size_t (*blocks)(const struct task *task); /* how many messages each buffer holds; else 1 */
    const char *(*prepare)(struct task *task); /* NULL, or on all ranks why it is skipped */
    void (*run)(struct task *task);            /* one repetition, leaving no request open */
    bool (*check)(struct task *task);          /* after the first: did the right data arrive? */
    void (*release)(struct task *task);
};

#define OPERATION(name, ...) extern const struct benchmark operation_##name;
#include "core/files/catalogue.def"
#undef OPERATION

struct task {
    struct api *api;
    struct stopwatch *stopwatch; /* set while calls are timed one by one */
    const struct benchmark *operation;
    const struct catalogue_entry *entry;
    struct session *session;
    MPI_Comm team;   /* the ranks that take part, for the driver's own traffic */
    uint64_t random; /* the same on all of them */

    MPI_Comm comm;
    int rank, size, peer, left, right;
    int bytes;
    unsigned units; /* how many operations one repetition stands for */
    double work_ns; /* computation to overlap */
    bool checking;

    uint8_t *send, *receive; /* for a check, `send` holds this rank's pattern and `receive` zeros */
    size_t extent_bytes;     /* of each */
    size_t slot, slot_count; /* rotation through the pool */

    /* What `prepare` may make. Both arms share it; task_close frees it. */
    MPI_Datatype type;
    MPI_Group groups[2];
    MPI_Win window;
    MPI_File file;
    int *counts, *offsets;
    void *state;
    int persistent_count; /* the first of `requests` */

    MPI_Request requests[TASK_MAX_REQUESTS];
    MPI_Status *no_statuses; /* MPI_STATUSES_IGNORE, which GCC 12 takes for an empty array */
    long answer;             /* for `check`, from operations that move no data */
};

void stopwatch_start(struct stopwatch *stopwatch, enum function function);
void stopwatch_stop(struct stopwatch *stopwatch, enum function function);

/* An MPI call through the current arm. Errors are fatal, as is MPI's default. */
#define CALL(task, name, ...)                                                                      \
    do {                                                                                           \
        (task)->api->calls++;                                                                      \
        if (__builtin_expect((task)->stopwatch != NULL, 0))                                        \
            stopwatch_start((task)->stopwatch, FUNCTION_##name);                                   \
        (task)->api->name(__VA_ARGS__);                                                            \
        if (__builtin_expect((task)->stopwatch != NULL, 0))                                        \
            stopwatch_stop((task)->stopwatch, FUNCTION_##name);                                    \
    } while (0)

/*
 * Collective over all ranks. Returns why the task is skipped, or NULL; ranks that sit it out get
 * no team. `partner` is for WHO_PAIR. Close the task in every case.
 */
const char *task_open(struct task *task, struct session *session,
                      const struct catalogue_entry *entry, int size_bytes, int partner);
void task_close(struct task *task);

/* Runs one repetition through the monitor, before any other, and checks it on all of the team. */
bool task_verify(struct task *task);

void task_rotate(struct task *task);

static inline void task_repeat(struct task *task, unsigned repetitions)
{
    for (void (*run)(struct task *) = task->operation->run; repetitions; repetitions--) {
        if (task->slot_count > 1)
            task_rotate(task);
        run(task);
    }
}

/* The rest is for operations. */

size_t task_block_per_rank(const struct task *task);
size_t task_two_blocks(const struct task *task);

static inline uint8_t *task_block(const struct task *task, uint8_t *buffer, int block)
{
    return buffer + (size_t)block * (size_t)task->bytes;
}

/* Sums are of unsigned integers where the size allows, and else of bytes. */
static inline MPI_Datatype task_number_type(const struct task *task)
{
    return task->bytes % 4 ? MPI_UINT8_T : MPI_UINT32_T;
}

static inline int task_number_count(const struct task *task)
{
    return task->bytes % 4 ? task->bytes : task->bytes / 4;
}

/* Fills `counts` with `count`, and `offsets` with its multiples. */
void task_lay_out(struct task *task, int count);

/* Sets `peer` in the other half of the ranks; an odd one out gets MPI_PROC_NULL. */
void task_pair_halves(struct task *task);

/* Replaces `comm` with one that a tool must look up: the same ranks in reverse. */
const char *task_split(struct task *task);

/* Makes `type`: every other word of two blocks. */
const char *task_make_vector(struct task *task);
bool task_holds_vector(const struct task *task, const uint8_t *data, int rank);

/* Never 0, and different for neighbouring ranks and offsets. */
uint8_t task_pattern(int rank, size_t offset);
void task_fill(const struct task *task, uint8_t *data, size_t length);

/* Whether `data` is that block of the rank's pattern, or the sum of it over the first ranks. */
bool task_holds(const struct task *task, const uint8_t *data, int rank, int block);
bool task_holds_sum(const struct task *task, const uint8_t *data, int rank_count, int block);

#endif
