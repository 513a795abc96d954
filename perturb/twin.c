#include "perturb/twin.h"

#include "core/base/clock.h"
#include "core/base/loaded.h"
#include "core/base/random.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /*
     * A rank that leaves the closing barrier a probe late carries microseconds into the next block,
     * and the machine's speed holds for tens of milliseconds. This lies well between the two.
     */
    PAIR_NS = 2000000,
    LEAST_PAIRS = 4,
    MOST_PAIRS = 100000,
};

struct twins {
    const struct workload *workload;
    struct arm arms[ARM_COUNT];
    uint64_t random;
    enum twin_arm leader;
    uint64_t steps_done;
    size_t pair_count;
    struct block_pair *pairs;
    int schedstat; /* a descriptor, or -1 */
};

static void *allocate(size_t size_bytes)
{
    void *memory = calloc(1, size_bytes + 1);
    if (!memory)
        abort();
    return memory;
}

void enter_hook(void *function, void *caller) __asm__("__cyg_profile_func_enter");
void exit_hook(void *function, void *caller) __asm__("__cyg_profile_func_exit");

static void empty_hook(void *function, void *caller)
{
    (void)function, (void)caller;
}

static void create_arms(struct twins *twins)
{
    /* A tool may define the profiling names too, but has no cause to define this one. */
    void *mpi = loaded_library((void *)PMPI_T_init_thread);
#define BARE(name) .name = loaded_symbol(mpi, "PMPI_" #name, (void *)PMPI_##name),
#define MONITORED(name) .name = MPI_##name,
    twins->arms[ARM_BARE] = (struct arm){.enter = empty_hook, .exit = empty_hook, ARM_CALLS(BARE)};
    twins->arms[ARM_MONITORED] =
        (struct arm){.enter = enter_hook, .exit = exit_hook, ARM_CALLS(MONITORED)};
    for (struct arm *arm = twins->arms; arm < twins->arms + ARM_COUNT; arm++) {
        PMPI_Comm_rank(MPI_COMM_WORLD, &arm->rank);
        PMPI_Comm_size(MPI_COMM_WORLD, &arm->ranks);
        arm->left = (arm->rank + arm->ranks - 1) % arm->ranks;
        arm->right = (arm->rank + 1) % arm->ranks;
        arm->state = allocate(twins->workload->state_bytes);
    }
}

/*
 * The barrier is the arm's own. A bare one after monitored calls would hide a wait for another
 * rank's probes from the recording, where it would pass for computation.
 */
__attribute__((noinline)) static double time_block(const struct twins *twins, struct arm *arm,
                                                   void (*chore)(struct arm *), uint64_t steps)
{
    uint64_t start_ns = clock_monotonic_ns();
    if (chore)
        chore(arm);
    if (steps)
        twins->workload->run(arm, twins->steps_done, twins->steps_done + steps);
    arm->Barrier(MPI_COMM_WORLD);
    return (double)(clock_monotonic_ns() - start_ns) * 1e-9;
}

/* How long this thread has been ready to run and without a processor; 0 if that is not known. */
static double read_preempted_s(const struct twins *twins)
{
    char text[96] = "";
    if (twins->schedstat < 0 || pread(twins->schedstat, text, sizeof text - 1, 0) < 0)
        return 0;
    return (double)strtoull(text + strcspn(text, " "), NULL, 10) * 1e-9;
}

/* Of every two pairs, each arm leads one. */
static void time_pair(struct twins *twins, void (*chore)(struct arm *), uint64_t steps)
{
    bool swap = twins->pair_count % 2 || random_below(&twins->random, 2);
    twins->leader ^= swap;
    struct block_pair *pair = &twins->pairs[twins->pair_count++];
    pair->steps = (double)steps;
    for (unsigned turn = 0; turn < ARM_COUNT; turn++) {
        enum twin_arm arm = twins->leader ^ turn;
        double earlier_s = read_preempted_s(twins);
        pair->seconds[arm] = time_block(twins, &twins->arms[arm], chore, steps);
        pair->preempted_s[arm] = fmin(read_preempted_s(twins) - earlier_s, pair->seconds[arm]);
    }
    twins->steps_done += steps;
}

/* MPI connects, and the system maps pages, on first use: neither arm should pay for that. */
static void warm_up(struct twins *twins)
{
    enum {
        STEPS = 2,
        CACHED_STEPS = 256,
        PATIENCE_NS = 1000000,
    };
    for (size_t index = 0; index < ARM_COUNT; index++) {
        struct arm arm = twins->arms[ARM_BARE];
        arm.state = twins->arms[index].state;
        time_block(twins, &arm, twins->workload->open, 0);
        /* With more ranks than cores, a step takes milliseconds. */
        int quick = time_block(twins, &arm, NULL, STEPS) * 1e9 < PATIENCE_NS;
        PMPI_Bcast(&quick, 1, MPI_INT, 0, MPI_COMM_WORLD);
        time_block(twins, &arm, NULL, quick ? CACHED_STEPS : 0);
        time_block(twins, &arm, twins->workload->close, 0);
        twins->arms[index].wrong_values += arm.wrong_values;
    }
}

/* Rank 0 sizes the next pair by the pace so far, whatever the monitor costs. 0 ends the run. */
static uint64_t agree_on_steps(const struct twins *twins, uint64_t elapsed_ns, uint64_t duration_ns)
{
    double done = (double)twins->steps_done;
    uint64_t steps = (uint64_t)fmax(1, fmin(done, done * PAIR_NS / (double)(elapsed_ns + 1)));
    bool enough = elapsed_ns >= duration_ns && twins->pair_count >= LEAST_PAIRS - 1;
    if ((enough && twins->pair_count % 2) || twins->pair_count == MOST_PAIRS - 1)
        steps = 0;
    PMPI_Bcast(&steps, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    return steps;
}

/*
 * A block's time is the mean of the ranks', which differ only in how they leave a barrier. The rank
 * that was preempted longest held up the others.
 */
static void combine_ranks(const struct twins *twins)
{
    size_t size_bytes = twins->pair_count * sizeof *twins->pairs;
    int count = (int)(size_bytes / sizeof(double));
    struct block_pair *sums = allocate(size_bytes);
    PMPI_Allreduce(twins->pairs, sums, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    PMPI_Allreduce(MPI_IN_PLACE, twins->pairs, count, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (size_t index = 0; index < twins->pair_count; index++)
        for (size_t arm = 0; arm < ARM_COUNT; arm++)
            twins->pairs[index].seconds[arm] = sums[index].seconds[arm] / twins->arms[arm].ranks;
    free(sums);
}

static struct twin_result conclude(const struct twins *twins)
{
    struct twin_result result = {.pair_count = twins->pair_count};
    combine_ranks(twins);
    result.truth = truth_estimate(twins->pairs, twins->pair_count);
    uint64_t wrong = twins->arms[ARM_BARE].wrong_values + twins->arms[ARM_MONITORED].wrong_values;
    PMPI_Allreduce(&wrong, &result.wrong_values, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return result;
}

struct twin_result twin_run(const struct workload *workload, uint64_t duration_ns, uint64_t seed,
                            bool own_cores)
{
    struct twins twins = {
        .workload = workload,
        .random = seed,
        .pairs = allocate(MOST_PAIRS * sizeof(struct block_pair)),
        .schedstat = own_cores ? open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC) : -1,
    };
    create_arms(&twins);
    warm_up(&twins);

    time_pair(&twins, workload->open, 0);
    uint64_t start_ns = clock_monotonic_ns(), steps;
    while ((steps = agree_on_steps(&twins, clock_monotonic_ns() - start_ns, duration_ns)))
        time_pair(&twins, NULL, steps);
    time_pair(&twins, workload->close, 0);

    struct twin_result result = conclude(&twins);
    for (size_t index = 0; index < ARM_COUNT; index++)
        free(twins.arms[index].state);
    free(twins.pairs);
    if (twins.schedstat >= 0)
        close(twins.schedstat);
    return result;
}
