/*
 * make bench-workers: `correct` on simulated runs of many ranks. An argument chooses the part:
 * speed, traffic or memory. The workers may outnumber the cores, except for speed.
 */
#include "core/files/document.h"
#include "tests/replay/benching.h"
#include "tests/replay/plain_read.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDE_RANKS = 4096,
    WIDE_CALLS = 5000,
    WIDEST_RANKS = 65536,
    WIDEST_CALLS = 1000,
    MOST_WORKERS = 32,
    REPEATS = 3, /* in turns; the fastest of each counts */
};

static struct simulated_truth simulate_run(uint32_t ranks, uint64_t calls)
{
    struct simulated_truth truth =
        benching_simulate((struct simulation){1, ranks, calls, BUSY_PATTERNS, .work_ns = 5000,
                                              .before_ns = 600, .after_ns = 400},
                          "run");
    printf("%u ranks, %ju calls\n", ranks, (uintmax_t)truth.calls);
    return truth;
}

static struct measured correct(unsigned workers)
{
    return benching_run("\"$MPITARE\" correct run --format json --workers %u --workers-log log "
                        "--force",
                        workers);
}

static void bench_speed(struct simulated_truth truth)
{
    double one_s = INFINITY, two_s = INFINITY;
    struct measured alone = {0};
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        json_decref(alone.output);
        alone = correct(1);
        struct measured shared = correct(2);
        json_decref(shared.output);
        one_s = fmin(one_s, alone.time_s);
        two_s = fmin(two_s, shared.time_s);
    }
    printf("  one worker: %.0f ns a call, in %.0f MB; %.2f%% of the known overhead removed\n",
           one_s / (double)truth.calls * 1e9, alone.memory_mb,
           100 * document_number(alone.output, "tare_s") / (truth.gross_s - truth.bare_s));
    printf("  two are %.2f times as fast\n", one_s / two_s);
    json_decref(alone.output);
    plain_read_compare(one_s, (double)truth.calls);
}

static double sum_over_workers(const json_t *log, const char *key)
{
    const json_t *workers = json_object_get(log, "workers");
    double sum = 0;
    for (size_t index = 0; index < json_array_size(workers); index++)
        sum += document_number(json_array_get(workers, index), key);
    return sum;
}

/* "Slowest" adds up the worker that took longest in each round: the time, given enough cores. */
static void print_usage(unsigned least, unsigned most)
{
    printf("%9s %8s %11s %10s %9s %9s %11s\n", "workers", "work, s", "slowest, s", "exchanges",
           "messages", "sent, MB", "memory, MB");
    for (unsigned workers = least; workers <= most; workers *= 2) {
        remove("log");
        json_decref(correct(workers).output);
        json_t *log = json_load_file("log", 0, NULL);
        if (!log)
            benching_fail("the work was not shared");
        printf("%9u %8.2f %11.2f %10.0f %9.0f %9.1f %11.0f\n", workers,
               sum_over_workers(log, "work_s"), document_number(log, "slowest_work_s"),
               document_number(log, "exchanges"), sum_over_workers(log, "sent_messages"),
               sum_over_workers(log, "sent_bytes") * 1e-6,
               sum_over_workers(log, "memory_bytes") * 1e-6);
        json_decref(log);
    }
}

int main(int argc, char **argv)
{
    if (!getenv("MPITARE"))
        benching_fail("set MPITARE");
    benching_start();
    bool speed = argc < 2 || !strcmp(argv[1], "speed");
    bool traffic = argc < 2 || !strcmp(argv[1], "traffic");
    if (speed || traffic) {
        struct simulated_truth truth = simulate_run(WIDE_RANKS, WIDE_CALLS);
        if (speed)
            bench_speed(truth);
        if (traffic)
            print_usage(2, MOST_WORKERS);
    }
    if (argc < 2 || !strcmp(argv[1], "memory")) {
        simulate_run(WIDEST_RANKS, WIDEST_CALLS);
        print_usage(2, 4);
    }
    return EXIT_SUCCESS;
}
