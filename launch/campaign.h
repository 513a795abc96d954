/* Launches under several monitors, interleaved so that a change in the machine reaches them all. */
#ifndef MPITARE_LAUNCH_CAMPAIGN_H
#define MPITARE_LAUNCH_CAMPAIGN_H

#include "analysis/order/orders.h"
#include "analysis/validation/evidence.h"
#include "analysis/weigh/weighing.h"
#include "core/base/spec.h"
#include "launch/launcher.h"
#include "launch/observer.h"

enum {
    CAMPAIGN_MAX_MONITORS = 64,
    CAMPAIGN_MAX_WORKLOADS = 64,
};

/* One monitor on one workload, or on the program. */
struct series {
    const struct spec *monitor;
    const char *subject; /* the workload, or the program's first word */
    size_t trial_count;
    struct trial *trials;
    struct order **orders;     /* one for each trial, where those are compared instead of times */
    struct weighing *weighing; /* if the campaign switches */
    struct doubts doubts;
    bool failed; /* then it was not launched again, and `failure` says why */
    struct error failure;
};

struct campaign {
    /* The plan. */
    const char *mpiexec;       /* or NULL */
    const struct table *table; /* or NULL */
    char *const *program;      /* its words, ending with NULL; or NULL for the twins */
    const char *kept_folder;   /* a new folder that keeps each launch's files; or NULL */
    bool here;                 /* the program runs in the current folder */
    bool of_orders;            /* every monitor has `order` in it, and bare is that alone */
    bool switches;             /* each monitor is also weighed on the program */
    bool weighs_only;          /* ... and nothing is recorded for correction, nor gauged */
    bool has_rounds;           /* their number was given, and does not follow from these: */
    double precision_percent, precision_share; /* as for weighing_is_precise */
    double time_s;
    char *const *bare_program; /* another build to weigh against; or NULL */
    uint64_t ranks, rounds, twin_ms, limit_s;
    size_t monitor_count, workload_count;
    struct spec *monitors[CAMPAIGN_MAX_MONITORS];
    const json_t *variables[CAMPAIGN_MAX_MONITORS]; /* each monitor's list of NAME=VALUE, or NULL */
    const char *workloads[CAMPAIGN_MAX_WORKLOADS];

    /* What came of it. */
    struct launcher *launcher;
    size_t series_count;
    struct series *series; /* by monitor, then workload */
    struct series *bare;   /* of a program */
    bool measured;         /* some series has a trial */
};

/* From here on, SIGINT, SIGTERM and SIGHUP stop the campaign and not the process. */
enum launch_status campaign_run(struct campaign *campaign, const struct observer *observer);

/* Frees what came of it, and its monitors. */
void campaign_clear(struct campaign *campaign);

#endif
