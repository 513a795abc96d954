/*
 * make bench-replay: how much `correct` removes on the simulator, and what it, `explain` and
 * `predict` take on a long run. An argument chooses the part: accuracy or speed.
 */
#include "core/files/document.h"
#include "tests/replay/benching.h"
#include "tests/replay/plain_read.h"

#include <gsl/gsl_sort_double.h>
#include <stdlib.h>
#include <string.h>

enum {
    PINGPONG_CALLS = 8000000,
    SEEDS = 5,
    REPEATS = 3, /* the fastest counts */
};

struct cost {
    double time_s, memory_mb;
    double gross_s, net_s;
};

static struct cost time_correction(const char *name, int repeats)
{
    struct measured run = benching_fastest(repeats, "\"$MPITARE\" correct run --format json");
    struct cost cost = {run.time_s, run.memory_mb, document_number(run.output, "gross_s"),
                        document_number(run.output, "net_s")};
    double calls = document_number(run.output, "calls");
    json_decref(run.output);
    printf("%-24s %11.0f %8.2f s %8.2f s %7.0f ns %7.1f MB\n", name, calls, cost.gross_s,
           cost.time_s, cost.time_s / calls * 1e9, cost.memory_mb);
    return cost;
}

static struct cost time_pingpong(long calls)
{
    benching_run("$MPIEXEC -n 2 \"$MPITARE\" record --force -m trace -o run -- \"$PINGPONG\" %ld",
                 calls);
    return time_correction("ping-pong, 2 ranks", REPEATS);
}

static void time_others(struct cost correcting)
{
    static const char *const commands[] = {"explain run --quick", "explain run",
                                           "predict run --table table.json"};
    benching_run("\"$MPITARE\" table \"$REFERENCE\" --force -o table.json 2>/dev/null");
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++) {
        char line[100];
        snprintf(line, sizeof line, "\"$MPITARE\" %s", commands[index]);
        struct measured run = benching_fastest(REPEATS, line);
        printf("  %s takes %.2f times as long, in %.1f MB\n", commands[index],
               run.time_s / correcting.time_s, run.memory_mb);
    }
}

/* The median and the range of the seeds, and how often the interval held the bare time. */
static void score(uint32_t ranks, uint32_t patterns)
{
    double percents[SEEDS];
    int held = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct simulated_truth truth = benching_simulate(
            (struct simulation){seed + 1, ranks, ranks > 100 ? 200 : 3000, patterns,
                                .work_ns = 5000, .before_ns = 600, .after_ns = 400},
            "run");
        json_t *result = benching_run("\"$MPITARE\" correct run --format json").output;
        percents[seed] = 100 * document_number(result, "tare_s") / (truth.gross_s - truth.bare_s);
        held += document_number(result, "net_low_s") <= truth.bare_s &&
                truth.bare_s <= document_number(result, "net_high_s");
        json_decref(result);
    }
    gsl_sort(percents, 1, SEEDS);
    printf("   %5.1f (%5.1f to %5.1f), %d of %d", percents[SEEDS / 2], percents[0],
           percents[SEEDS - 1], held, SEEDS);
}

static void bench_accuracy(void)
{
    printf("Percent of a 1 us probe removed, and intervals that held.\n%-8s %32s %32s\n", "pattern",
           "16 ranks", "1,024 ranks");
    for (uint32_t pattern = 0; pattern <= PATTERN_COUNT; pattern++) {
        printf(pattern < PATTERN_COUNT ? "%-8u" : "all     ", pattern);
        score(16, (1U << pattern) % (1U << PATTERN_COUNT));
        score(1024, (1U << pattern) % (1U << PATTERN_COUNT));
        putchar('\n');
    }
}

static void bench_speed(void)
{
    printf("%-24s %11s %10s %10s %10s %10s\n", "recording", "calls", "ran", "corrected", "a call",
           "memory");
    struct cost once = time_pingpong(PINGPONG_CALLS);
    printf("  corrected in %.2f times as long as it ran\n", once.time_s / once.gross_s);
    time_others(once);
    plain_read_compare(once.time_s, PINGPONG_CALLS);
    struct cost tenfold = time_pingpong(10L * PINGPONG_CALLS);
    printf("  ten times the calls took %.2f times as long, in %.2f times the memory\n",
           tenfold.time_s / once.time_s, tenfold.memory_mb / once.memory_mb);
}

int main(int argc, char **argv)
{
    if (!getenv("MPITARE"))
        benching_fail("set MPITARE, and with MPI also MPIEXEC, PINGPONG and REFERENCE");
    benching_start();
    if (getenv("PINGPONG") && (argc < 2 || !strcmp(argv[1], "speed")))
        bench_speed();
    if (argc < 2 || !strcmp(argv[1], "accuracy"))
        bench_accuracy();
    return EXIT_SUCCESS;
}
