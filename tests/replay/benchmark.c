/* make bench-replay: the time and memory that `mpitare correct` takes on long and on wide runs. */
#include "analysis/simulate/simulate.h"
#include "core/base/clock.h"
#include "core/files/folder.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PINGPONG_CALLS = 8000000,
    WIDE_RANKS = 4096,
    WIDE_CALLS = 10000,
    REPEATS = 3, /* the fastest counts */
};

struct cost {
    double time_s, memory_mb;
    double gross_s, net_s, calls;
};

/* In a child, so that this process stays small: a child's peak memory starts from its parent's. */
static pid_t start_child(void)
{
    fflush(stdout);
    pid_t child = fork();
    if (child < 0)
        exit(EXIT_FAILURE);
    return child;
}

static struct rusage finish_child(pid_t child, const char *what)
{
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0 || status) {
        fprintf(stderr, "bench-replay: %s failed\n", what);
        exit(EXIT_FAILURE);
    }
    return usage;
}

static struct cost time_correction(const char *mpitare, const char *name, int repeats)
{
    struct cost cost = {.time_s = INFINITY};
    while (repeats--) {
        uint64_t start_ns = clock_monotonic_ns();
        pid_t child = start_child();
        if (!child) {
            if (freopen("result.json", "w", stdout))
                execl(mpitare, mpitare, "correct", "run", "--format", "json", (char *)NULL);
            _exit(EXIT_FAILURE);
        }
        cost.memory_mb = (double)finish_child(child, "correct").ru_maxrss * 1024e-6;
        cost.time_s = fmin(cost.time_s, (double)(clock_monotonic_ns() - start_ns) * 1e-9);
    }
    json_t *result = json_load_file("result.json", 0, NULL);
    json_unpack(result, "{sF sF sF}", "gross_s", &cost.gross_s, "net_s", &cost.net_s, "calls",
                &cost.calls);
    json_decref(result);
    printf("%-24s %11.0f %8.2f s %8.2f s %7.0f ns %7.1f MB\n", name, cost.calls, cost.gross_s,
           cost.time_s, cost.time_s / cost.calls * 1e9, cost.memory_mb);
    folder_remove("run");
    return cost;
}

static struct cost time_pingpong(char **argv, long calls)
{
    pid_t child = start_child();
    if (!child) {
        char count[32];
        snprintf(count, sizeof count, "%ld", calls);
        execl("/bin/sh", "sh", "-c", "$1 -n 2 \"$0\" record -m trace -o run -- \"$2\" $3", argv[1],
              argv[2], argv[3], count, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    finish_child(child, "recording ping-pong");
    return time_correction(argv[1], "ping-pong, 2 ranks", REPEATS);
}

static void time_wide_run(const char *mpitare)
{
    pid_t child = start_child();
    if (!child) {
        struct simulation simulation = {
            1, WIDE_RANKS, WIDE_CALLS, .work_ns = 5000, .before_ns = 600, .after_ns = 400};
        /* Rounds that chain every rank would leave most of them idle, and the replay too easy. */
        simulation.patterns =
            ((1U << PATTERN_COUNT) - 1) &
            ~(1U << PATTERN_PIPELINE | 1U << PATTERN_FARM | 1U << PATTERN_POLLING);
        struct simulated_truth truth;
        struct error error;
        if (simulate(&simulation, "run", &truth, &error)) {
            fprintf(stderr, "bench-replay: %s\n", error.text);
            _exit(EXIT_FAILURE);
        }
        _exit(json_dump_file(json_real(truth.bare_s), "bare.json", JSON_ENCODE_ANY) != 0);
    }
    finish_child(child, "the simulation");
    struct cost cost = time_correction(mpitare, "simulated, 4,096 ranks", 1);
    json_t *bare = json_load_file("bare.json", JSON_DECODE_ANY, NULL);
    printf("  %.2f%% of its known overhead was removed\n",
           100 * (cost.gross_s - cost.net_s) / (cost.gross_s - json_number_value(bare)));
    json_decref(bare);
}

static char scratch[PATH_MAX];

static void remove_scratch(void)
{
    folder_remove(scratch);
}

int main(int argc, char **argv)
{
    struct error error = {"usage: bench-replay /MPITARE [MPIEXEC /PINGPONG]"};
    if ((argc != 2 && argc != 4) || folder_create_scratch(".", scratch, &error) || chdir(scratch)) {
        fprintf(stderr, "%s\n", error.text);
        return EXIT_FAILURE;
    }
    atexit(remove_scratch);
    printf("%-24s %11s %10s %10s %10s %10s\n", "recording", "calls", "ran", "corrected", "a call",
           "memory");
    if (argc == 4) {
        struct cost once = time_pingpong(argv, PINGPONG_CALLS);
        printf("  corrected in %.2f times as long as it ran\n", once.time_s / once.gross_s);
        struct cost tenfold = time_pingpong(argv, 10L * PINGPONG_CALLS);
        printf("  ten times the calls took %.2f times as long, in %.2f times the memory\n",
               tenfold.time_s / once.time_s, tenfold.memory_mb / once.memory_mb);
    }
    time_wide_run(argv[1]);
    return EXIT_SUCCESS;
}
