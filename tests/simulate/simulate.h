/*
 * Seeded programs on a simulated cluster. Each runs twice, bare and under a monitor, so the
 * recording that it leaves has a known net time. The cluster moves packets through links that
 * jitter and queue, and builds its collectives from trees of them: the replay knows none of that.
 */
#ifndef MPITARE_TESTS_SIMULATE_SIMULATE_H
#define MPITARE_TESTS_SIMULATE_SIMULATE_H

#include "core/base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A program is a random sequence of rounds, each of one of these. */
enum pattern {
    PATTERN_PINGPONG,
    PATTERN_SYNCHRONOUS,
    PATTERN_RENDEZVOUS,
    PATTERN_PROBE,
    PATTERN_POLLING, /* a loop that only tests */
    PATTERN_HALO,
    PATTERN_PERSISTENT,
    PATTERN_PIPELINE,
    PATTERN_FARM,
    PATTERN_ALLREDUCE,
    PATTERN_BROADCAST,
    PATTERN_REDUCE,
    PATTERN_SCAN,
    PATTERN_NEIGHBOURS,
    PATTERN_OVERLAP,
    PATTERN_FENCE,
    PATTERN_EXPOSURE,
    PATTERN_TESTING, /* bursts of polls between pieces of work */
    PATTERN_CANCEL,  /* in time and too late, and ended by a wait or by freeing */
    PATTERN_FREED,   /* sends, receives and wildcard receives */
    PATTERN_COUNT,
};

/* Those in which every receive ends in a call, which can then be told of its message. */
#define WAITING_PATTERNS ((1U << PATTERN_CANCEL) - 1)

struct machine;

struct simulation {
    uint64_t seed;
    uint32_t ranks;    /* at least 2 */
    uint64_t calls;    /* rounds go on until the mean rank has made this many, not counting polls */
    uint32_t patterns; /* bits of enum pattern; 0 is all */
    uint64_t work_ns;  /* between calls, at most; ranks differ */

    /* The monitor. A weighed one varies from call to call, and records its own times. */
    uint64_t before_ns, after_ns;
    bool weighed;
    uint64_t stall_every, stall_ns;

    /* The odd ranks' clock. Its synchronisations are off by sync_error_ns, and say so. */
    uint64_t clock_offset_ns, sync_error_ns;
    double clock_drift_ppm;
    bool two_hosts;

    size_t chunk_bytes; /* 0: as large as they come */
    bool compressed;

    /* Each rank has a second thread, with rounds of its own, that shares its links and handles. */
    bool threads;
    double *work_s; /* optional: gets what each rank's busiest thread computed */

    /* Optional: makes the calls on the machine of machine.h, in place of the patterns. */
    void (*program)(struct machine *machine, const void *context);
    const void *context;
};

struct simulated_truth {
    double bare_s, gross_s;
    uint64_t calls, messages; /* the calls include MPI_Init and MPI_Finalize */
};

/* `folder` must not exist. */
int simulate(const struct simulation *simulation, const char *folder, struct simulated_truth *truth,
             struct error *error);

#endif
