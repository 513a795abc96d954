/* make bench-lookup: look-ups through the shared library, in blocks paired with the floor's. */
#include "core/base/clock.h"
#include "core/base/random.h"
#include "core/files/document.h"
#include "library/mpitare.h"

#include <gsl/gsl_statistics_double.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FUNCTIONS = 100,
    QUERIES = 4096,
    ROUNDS = 201,
};

static char names[FUNCTIONS][32];
static struct query {
    const char *function;
    uint64_t size_bytes;
    unsigned ranks;
} queries[QUERIES];

static volatile struct {
    uint64_t words[4];
} events[2048];

static __attribute__((noinline)) void bare(uint64_t index)
{
    __asm__ volatile("" : : "r"(index));
}

/* Reads the counter twice, and stores 32 bytes. */
static __attribute__((noinline)) void floor_wrapper(uint64_t index)
{
    uint64_t enter_ticks = clock_counter_ticks();
    bare(index);
    uint64_t leave_ticks = clock_counter_ticks();
    events[index % 2048].words[0] = enter_ticks;
    events[index % 2048].words[1] = leave_ticks;
    events[index % 2048].words[2] = events[index % 2048].words[3] = index;
}

static double time_calls_ns(void (*call)(uint64_t))
{
    uint64_t start_ns = clock_monotonic_ns();
    for (uint64_t index = 0; index < QUERIES; index++)
        call(index);
    return (double)(clock_monotonic_ns() - start_ns) / QUERIES;
}

static double time_lookups_ns(const struct mpitare_monitor *monitor)
{
    struct mpitare_cost cost;
    uint64_t start_ns = clock_monotonic_ns();
    for (const struct query *query = queries; query < queries + QUERIES; query++)
        if (mpitare_lookup(monitor, query->function, query->size_bytes, query->ranks, 0, &cost,
                           sizeof cost))
            abort();
    return (double)(clock_monotonic_ns() - start_ns) / QUERIES;
}

/* 100 functions at 2, 8 and 32 ranks, and at 8 bytes to 2 MiB in steps of 8 times. */
static struct mpitare_table *make_table(void)
{
    static const char *const stems[] = {"Send", "Irecv", "Allreduce", "Neighbor_alltoall"};
    json_t *table = document_create("mpitare-table"), *rows = json_array();
    for (int function = 0; function < FUNCTIONS; function++) {
        snprintf(names[function], sizeof *names, "MPI_%s%d", stems[function % 4], function);
        for (int ranks = 2; ranks <= 32; ranks *= 4)
            for (int size_bytes = 8; size_bytes <= 2 << 20; size_bytes *= 8)
                json_array_append_new(rows, json_pack("{ss si si si}", "function", names[function],
                                                      "ranks", ranks, "bytes", size_bytes,
                                                      "cost_ns", 100 + function + ranks));
    }
    json_object_set_new(table, "monitors", json_pack("[{ss so}]", "monitor", "m", "costs", rows));
    char path[64];
    struct error error;
    snprintf(path, sizeof path, "bench-lookup-%d.json", (int)getpid());
    struct mpitare_table *opened = document_write(table, path, 0, &error)
                                       ? NULL
                                       : mpitare_table_open(path, error.text, sizeof error.text);
    if (!opened)
        fprintf(stderr, "bench-lookup: %s\n", error.text);
    unlink(path);
    json_decref(table);
    return opened;
}

struct mix {
    const char *title;
    uint64_t functions, size_bytes; /* size 0 is drawn at random */
    unsigned ranks;
};

static void measure(const struct mpitare_monitor *monitor, const struct mix *mix)
{
    uint64_t random = 1;
    double lookup_ns[ROUNDS], floor_ns[ROUNDS], ratios[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        for (struct query *query = queries; query < queries + QUERIES; query++)
            *query = (struct query){names[random_below(&random, mix->functions)],
                                    mix->size_bytes ? mix->size_bytes
                                                    : (uint64_t)9 << random_below(&random, 18),
                                    mix->ranks};
        floor_ns[round] = time_calls_ns(floor_wrapper) - time_calls_ns(bare);
        lookup_ns[round] = time_lookups_ns(monitor);
        ratios[round] = lookup_ns[round] / floor_ns[round];
    }
    printf("%-52s %6.1f ns %6.1f ns %6.2f\n", mix->title, gsl_stats_median(lookup_ns, 1, ROUNDS),
           gsl_stats_median(floor_ns, 1, ROUNDS), gsl_stats_median(ratios, 1, ROUNDS));
}

int main(void)
{
    static const struct mix mixes[] = {
        {"one function, as measured", 1, 64, 8},
        {"one function, between sizes", 1, 100, 8},
        {"one function, between sizes and ranks", 1, 100, 12},
        {"8 functions and all sizes at random", 8, 0, 8},
        {"100 functions and all sizes at random, between ranks", FUNCTIONS, 0, 12},
    };
    struct mpitare_table *table = make_table();
    if (!table)
        return EXIT_FAILURE;
    printf("%-52s %9s %9s %6s\n", "median of 201 blocks", "look-up", "floor", "ratio");
    for (size_t index = 0; index < sizeof mixes / sizeof *mixes; index++)
        measure(mpitare_monitor_at(table, 0), &mixes[index]);
    mpitare_table_close(table);
    return EXIT_SUCCESS;
}
