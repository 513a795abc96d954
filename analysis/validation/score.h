/* How corrections compare with the truth. docs/method.md says where that comes from. */
#ifndef MPITARE_ANALYSIS_VALIDATION_SCORE_H
#define MPITARE_ANALYSIS_VALIDATION_SCORE_H

#include "core/base/estimate.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SCORE_MAX_TRIALS = 1000,
};

/*
 * The same work, bare and monitored: the two arms of a twin; a program's launch, and what it would
 * have taken at the overhead that switching found; or else two launches.
 */
struct trial {
    double bare_s, gross_s;
    double noise_s;   /* half the 95% interval of gross less bare; two launches do not know it */
    bool is_switched; /* then all launches share that noise */
    double probes_s;  /* a program's, on the mean rank */
    double raw_overhead_s; /* a twin's, before preempted time was shared between its arms */
    struct estimate net_s;
    double subtracted_net_s;
    double slowing_share; /* of the probes: what a table had the correction take off beyond them */
    double gauge_share;   /* of the tare, the gauge's own: 0 with no gauge */
    double probe_ns;      /* the mean cost of a call, as the monitor weighed it */
    uint64_t calls, messages, unmatched;
};

/* Percentages are of the overhead, which is gross less bare. */
struct trial_score {
    struct estimate overhead_s;
    double removed_percent, subtracted_percent;
    double half_width_percent; /* of the net time's interval */
    bool held;                 /* that interval holds the bare time */
    bool held_within_noise;    /* ... or some time that the truth's own interval allows */
};

struct trial_score score_trial(const struct trial *trial);

struct score {
    /* Means with Student's intervals. The net time's is widened by the corrections' own. */
    struct estimate bare_s, gross_s, net_s;
    /* The same, of differences within each trial, as percentages of the mean bare time. */
    struct estimate overhead_percent, net_error_percent;
    /* The overhead, divided as each trial's tare is: with no gauge, it is all the tool's. */
    struct estimate tool_percent, gauge_percent;
    /* Medians, as a ratio of noisy figures has no useful mean. */
    struct estimate removed_percent, subtracted_percent;
    /*
     * How much more the monitor cost than its probes and hooks account for, as a share of that. The
     * interval is for one more launch. Known only from switching.
     */
    struct estimate slowing_percent;
    double half_width_percent;
    size_t held_count, held_within_noise_count;
    bool too_noisy; /* the overhead itself is not known to within a third */
};

/* `count` is at most SCORE_MAX_TRIALS. */
struct score score_trials(const struct trial *trials, size_t count);

/*
 * The median, between the closest order statistics that hold it with 95% confidence (the sign
 * test). Below six values that is out of reach, and it gives their range: 94% for five. Sorts.
 */
struct estimate score_median(double *values, size_t count);

#endif
