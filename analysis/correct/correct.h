/* Takes the monitor's weight off a recording. docs/method.md gives the method. */
#ifndef MPITARE_ANALYSIS_CORRECT_CORRECT_H
#define MPITARE_ANALYSIS_CORRECT_CORRECT_H

#include "analysis/correct/doubts.h"
#include "analysis/replay/replay.h"

struct correction_options {
    const struct table *table; /* optional */
    const char *output;        /* optional: a folder for the net recording */
    bool replace;              /* ... which may then be an older recording */
    void (*progress)(void *context, double done);
    void *context;
    const char *monitor; /* optional: which of the table's monitors wrote a foreign file */
    const struct replay_observer *observer; /* optional: is told of the replay too */
};

/* Times that were not measured are NaN. */
struct corrected_rank {
    uint64_t calls;
    double gross_s, net_s; /* wall time, from its MPI_Init to its MPI_Finalize */
    size_t threads;
    double probes_s; /* its own probes, summed over its threads */
    uint64_t stalls; /* small calls that went on long after all that they needed had come */
    double stalled_s;
};

struct corrected_function {
    const char *name; /* lasts as long as the recording */
    uint64_t calls;
    double gross_s, net_s; /* summed over ranks and threads */
    bool outside_run;      /* it opens or closes MPI */
};

struct correction {
    bool replayed; /* else it had no dependencies, and the interval is a pair of bounds */
    bool complete;
    double gross_s, tare_s, net_s, net_low_s, net_high_s;
    struct estimate gauge_s; /* of the tare, the gauge's own and not the tool's; 0 with no gauge */
    struct estimate slowing; /* a table's, as a share of the probes, if it was taken off too */
    double subtracted_net_s; /* what taking each rank's own probes off its time would have said */
    double init_monitor_s, finalize_monitor_s; /* beside the run; the most on any rank */
    uint64_t calls, messages;
    uint64_t unmatched;             /* sends and receives with no partner */
    uint64_t unmatched_collectives; /* that some member never entered */
    uint64_t unobserved_transfers;  /* waited for in net time, but not in gross time */
    uint64_t clock_repairs;
    double largest_repair_s, clock_error_s;
    double unsure_share; /* of the dependencies, from 0 to 1: they may be missing or wrong */
    struct doubts doubts;
    size_t rank_count, function_count;
    struct corrected_rank *ranks;
    struct corrected_function *functions; /* by falling gross time */
    struct regions *regions;              /* see regions.h and hooks.h; there may be none in it */

    /* For further replays, and to set them against. NULL unless it was replayed. */
    struct model *model;
    struct replayed *replay;
};

/* `options` may be NULL. Fails for a recording with no calls to weigh, as under `null`. */
struct correction *correction_create(struct recording *recording,
                                     const struct correction_options *options, struct error *error);

/* The same, with the probes as the streams give them: for the functions below. */
struct correction *correction_weigh(struct recording *recording,
                                    const struct correction_options *options, struct error *error);
void correction_destroy(struct correction *correction);

/* Another tool's file holds no probes: its format places the table's, and writes it back. */
#define FORMAT(name)                                                                               \
    struct correction *name##_correct(struct recording *recording,                                 \
                                      const struct correction_options *options,                    \
                                      struct error *error);
#include "analysis/recording/formats.def"
#undef FORMAT

#endif
