/*
 * planted_regions dearest STEPS: a small function is called often, and a large one holds the time.
 * planted_regions cost VISITS: prints what a visit takes, and the floor, in nanoseconds.
 * planted_regions size VISITS: prints the peak of its memory, in KiB.
 */
#include <stdint.h>

static inline uint64_t clock_counter_ticks(void) __attribute__((no_instrument_function));
#include "core/base/clock.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define APART __attribute__((noinline))
#define UNSEEN __attribute__((no_instrument_function))

enum {
    SMALL_CALLS = 4000,
    LARGE_ROUNDS = 50000,
    BLOCKS = 21,
};

static volatile uint64_t kept = 1;

APART static void small(void)
{
    kept = kept * 3 + 1;
}

UNSEEN APART static void small_without_hooks(void)
{
    kept = kept * 3 + 1;
}

UNSEEN APART static void compute(void)
{
    uint64_t value = kept;
    for (int round = 0; round < LARGE_ROUNDS; round++)
        value = (value ^ value >> 31) * 0x94d049bb133111ebU;
    kept = value;
}

APART static void large(void)
{
    compute();
}

/* The same work, outside any region of its own, gives the true time of `large`. */
static void dearest(long steps)
{
    uint64_t true_ns = 0;
    for (long step = 0; step < steps; step++) {
        for (int call = 0; call < SMALL_CALLS; call++)
            small();
        large();
        if (step % 8 == 0) {
            uint64_t start_ns = clock_monotonic_ns();
            compute();
            true_ns += 8 * (clock_monotonic_ns() - start_ns);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    printf("%.9f\n", (double)true_ns * 1e-9);
}

/* As the benchmark's floor: two timestamps, and 32 bytes stored. */
UNSEEN APART static void small_with_floor(void)
{
    static volatile uint64_t record[4];
    record[0] = record[1] = clock_counter_ticks();
    kept = kept * 3 + 1;
    record[2] = record[3] = clock_counter_ticks();
}

UNSEEN APART static double time_calls(void (*volatile function)(void), long calls)
{
    uint64_t start_ns = clock_monotonic_ns();
    for (long call = 0; call < calls; call++)
        function();
    return (double)(clock_monotonic_ns() - start_ns) / (double)calls;
}

static void cost(long visits)
{
    for (int block = 0; block < BLOCKS; block++) {
        double plain_ns = time_calls(small_without_hooks, visits / BLOCKS);
        double visit_ns = time_calls(small, visits / BLOCKS);
        printf("%f %f\n", visit_ns - plain_ns,
               time_calls(small_with_floor, visits / BLOCKS) - plain_ns);
    }
}

static void size(long visits)
{
    struct rusage usage;
    time_calls(small, visits);
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc == 3)
        (!strcmp(argv[1], "dearest") ? dearest
         : !strcmp(argv[1], "cost")  ? cost
                                     : size)(strtol(argv[2], NULL, 10));
    MPI_Finalize();
    return argc == 3 ? 0 : 2;
}
