/* Paired blocks: the measurement of overhead. */
#include "bench/passes.h"

#include "core/base/random.h"

#include <stdlib.h>

static const double block_target_ns = 40e3;

unsigned quota_next(struct quota *quota, struct task *task)
{
    unsigned batch = 1;
    if (!quota->granted) {
        quota->start_ticks = session_ticks(task->session);
    } else {
        double spent_ns = session_ns_since(task->session, quota->start_ticks);
        double affordable = (quota->budget_ns - spent_ns) / (spent_ns / quota->granted);
        batch = affordable < 1 ? 0 : (unsigned)fmin(ceil(affordable / 2), QUOTA_MAX_BATCH);
        if (quota->granted < quota->least && !batch)
            batch = 1;
        if (batch > quota->most - quota->granted)
            batch = quota->most - quota->granted;
    }
    session_beat(task->session);
    PMPI_Bcast(&batch, 1, MPI_UNSIGNED, 0, task->team);
    quota->granted += batch;
    return batch;
}

static bool starts_together(const struct task *task)
{
    return task->entry->traits & TOGETHER;
}

/* This rank's time. Not inlined, so that every arm runs through one copy of the loop. */
__attribute__((noinline)) static double time_loop_ns(struct task *task, unsigned warm_up,
                                                     unsigned repetitions)
{
    if (task->entry->who != WHO_EACH)
        PMPI_Barrier(task->team);
    task_repeat(task, warm_up);
    uint64_t start = session_ticks(task->session);
    task_repeat(task, repetitions);
    return session_ns_since(task->session, start);
}

static double time_block_ns(struct task *task, enum arm arm, struct starts *starts,
                            unsigned warm_up, unsigned repetitions)
{
    task->api = &task->session->arms[arm];
    return starts_together(task) ? starts_time_ns(task, starts, repetitions)
                                 : time_loop_ns(task, warm_up, repetitions);
}

static void take_slowest(const struct task *task, double *values, unsigned count)
{
    if (task->entry->who == WHO_EACH)
        PMPI_Bcast(values, (int)count, MPI_DOUBLE, 0, task->team);
    else
        PMPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_MAX, task->team);
}

struct pace blocks_find_pace(struct task *task, double budget_ns)
{
    double least_ns[2] = {INFINITY, INFINITY}, times_ns[2];
    struct starts barriers = {0};
    for (int attempt = 0; attempt < 6; attempt++) {
        for (enum arm arm = ARM_BARE; arm <= ARM_MONITORED; arm++)
            times_ns[arm] = time_block_ns(task, arm, &barriers, 0, 1);
        take_slowest(task, times_ns, 2);
        for (enum arm arm = ARM_BARE; arm <= ARM_MONITORED; arm++)
            least_ns[arm] = fmin(least_ns[arm], fmax(times_ns[arm], 1));
        if (attempt && least_ns[ARM_BARE] > block_target_ns)
            break;
    }
    /* By the bare time, so that all monitors get like blocks; but no block may eat the budget. */
    double repetitions =
        fmin(block_target_ns / least_ns[ARM_BARE], budget_ns / 16 / least_ns[ARM_MONITORED]);
    repetitions = fmin(repetitions, starts_together(task) ? STARTS_MAX_REPETITIONS : 128);
    struct pace pace = {(unsigned)fmax(repetitions, 1), least_ns[ARM_BARE],
                        least_ns[ARM_MONITORED]};
    PMPI_Bcast(&pace, sizeof pace, MPI_BYTE, 0, task->team);
    return pace;
}

static struct starts choose_starts(const struct task *task, struct pace pace)
{
    if (session_is(task->session, "start", "barrier") || task->session->oversubscribed)
        return (struct starts){0};
    return (struct starts){.window_ns =
                               1.5 * (fmax(pace.bare_ns, pace.monitored_ns) + task->work_ns) + 1e3};
}

/* One block of each arm. All members are doubles, to be reduced as one array. */
struct round {
    double time_ns[ARM_COUNT];
    double preempted;
};

static void time_round(struct task *task, struct pace pace, unsigned arm_count,
                       struct starts *starts, struct round *round)
{
    enum arm order[ARM_COUNT] = {ARM_BARE, ARM_MONITORED, ARM_FLOOR};
    for (unsigned left = arm_count; left > 1; left--) {
        uint64_t pick = random_below(&task->random, left);
        enum arm picked = order[pick];
        order[pick] = order[left - 1];
        order[left - 1] = picked;
    }
    /* Of varying length, or a flush that comes every Kth call might always fall into it. */
    unsigned warm_up = 1 + pace.repetitions / 16;
    warm_up += (unsigned)random_below(&task->random, 1 + pace.repetitions / 8);
    struct cpu_usage usage = cpu_usage_now();
    *round = (struct round){0};
    for (unsigned turn = 0; turn < arm_count; turn++)
        round->time_ns[order[turn]] =
            time_block_ns(task, order[turn], starts, warm_up, pace.repetitions);
    round->preempted = cpu_usage_preempted(usage);
}

/* The rounds whose starts were punctual. The caller frees them. */
static struct round *time_rounds(struct task *task, struct pace pace, unsigned arm_count,
                                 struct quota quota, struct starts *starts, size_t *count)
{
    struct round *rounds = session_allocate(quota.most, sizeof *rounds), batch[QUOTA_MAX_BATCH];
    *count = 0;
    for (unsigned size; (size = quota_next(&quota, task));) {
        if (starts_together(task) && starts->window_ns > 0)
            starts_synchronise(task->session);
        unsigned punctual = 0;
        for (unsigned index = 0; index < size; index++) {
            time_round(task, pace, arm_count, starts, &batch[punctual]);
            const double *times_ns = batch[punctual].time_ns;
            punctual += isnan(times_ns[ARM_BARE] + times_ns[ARM_MONITORED]) ? 0U : 1U;
        }
        take_slowest(task, (double *)batch, punctual * (ARM_COUNT + 1));
        memcpy(rounds + *count, batch, punctual * sizeof *batch);
        *count += punctual;
    }
    return rounds;
}

void blocks_measure(struct task *task, struct pace pace, unsigned arm_count, struct quota quota,
                    json_t *cell)
{
    static const char *const keys[ARM_COUNT] = {"bare_ns", "monitored_ns", "floor_ns"};
    struct starts starts = choose_starts(task, pace);
    size_t count;
    struct round *rounds = time_rounds(task, pace, arm_count, quota, &starts, &count);
    document_set_count(cell, "repetitions", pace.repetitions);
    document_set_count(cell, "units", task->units);
    for (unsigned arm = 0; arm < arm_count && arm < ARM_COUNT; arm++) {
        json_t *times = json_array();
        for (size_t index = 0; index < count; index++)
            json_array_append_new(times, json_integer(llround(rounds[index].time_ns[arm])));
        json_object_set_new(cell, keys[arm], times);
    }
    json_t *preempted = json_array();
    for (size_t index = 0; index < count; index++)
        if (rounds[index].preempted > 0)
            json_array_append_new(preempted, json_integer((json_int_t)index));
    json_object_set_new(cell, "preempted", preempted);
    if (starts_together(task)) {
        document_set_text(cell, "start", starts.window_ns > 0 ? "window" : "barrier");
        document_set_count(cell, "late_starts", starts.late);
    }
    free(rounds);
}

static int compare_doubles(const void *first, const void *second)
{
    double one = *(const double *)first, other = *(const double *)second;
    return (one > other) - (one < other);
}

enum {
    PILOT_ROUNDS = 24,
};

/* Sorted: the bare times of a few rounds, or with two arms their differences. */
static size_t pilot(struct task *task, struct pace pace, unsigned arm_count, double budget_ns,
                    double values_ns[PILOT_ROUNDS])
{
    struct starts starts = choose_starts(task, pace);
    struct quota quota = {budget_ns, .least = 3, .most = PILOT_ROUNDS};
    size_t count;
    struct round *rounds = time_rounds(task, pace, arm_count, quota, &starts, &count);
    for (size_t index = 0; index < count; index++)
        values_ns[index] =
            (rounds[index].time_ns[ARM_BARE] - rounds[index].time_ns[ARM_MONITORED]) /
            pace.repetitions;
    free(rounds);
    qsort(values_ns, count, sizeof *values_ns, compare_doubles);
    return count;
}

unsigned blocks_count_needed(struct task *task, struct pace pace, double precision,
                             double budget_ns)
{
    /* A median's 95% interval is about 1.82 interquartile ranges over the root of the count. */
    double differences_ns[PILOT_ROUNDS];
    size_t count = pilot(task, pace, 2, budget_ns, differences_ns);
    if (count < 8)
        return UINT16_MAX;
    double range_ns = differences_ns[count * 3 / 4] - differences_ns[count / 4];
    double root = 1.82 * range_ns / (precision * pace.bare_ns);
    return (unsigned)fmin(fmax(root * root, PILOT_ROUNDS), UINT16_MAX);
}

double blocks_bare_ns(struct task *task, double budget_ns)
{
    double times_ns[PILOT_ROUNDS];
    size_t count = pilot(task, blocks_find_pace(task, budget_ns), 1, budget_ns, times_ns);
    return count ? times_ns[count / 2] / task->units : NAN;
}
