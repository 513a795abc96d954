/* What the benchmarks of the analysis share. Any failure ends the program. */
#ifndef MPITARE_TESTS_REPLAY_BENCHING_H
#define MPITARE_TESTS_REPLAY_BENCHING_H

#include "tests/simulate/simulate.h"

#include <jansson.h>

/* Rounds that chain every rank would leave most of them idle, and a replay too easy. */
#define BUSY_PATTERNS                                                                              \
    (WAITING_PATTERNS & ~(1U << PATTERN_PIPELINE | 1U << PATTERN_FARM | 1U << PATTERN_POLLING |    \
                          1U << PATTERN_TESTING))

/* Moves into a new folder, which is removed at exit. */
void benching_start(void);

_Noreturn void benching_fail(const char *text);

struct measured {
    double time_s, memory_mb;
    json_t *output; /* the caller's; NULL unless it printed JSON */
};

/* Runs a shell command line. */
struct measured benching_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The least time of several runs of one command, and the last one's output. */
struct measured benching_fastest(int repeats, const char *command);

/* In a child, so that this process stays small: a child's peak memory starts from its parent's. */
struct simulated_truth benching_simulate(struct simulation simulation, const char *folder);

#endif
