/* What a run would cost under other monitors. docs/method.md has the method. */
#ifndef MPITARE_ANALYSIS_PREDICT_PREDICT_H
#define MPITARE_ANALYSIS_PREDICT_PREDICT_H

#include "analysis/correct/correct.h"
#include "core/base/spec.h"
#include "core/files/table.h"

/* One monitor's effect on the run. Its figures are NaN if the table has no costs for it. */
struct forecast {
    const struct table_monitor *monitor;
    struct estimate overhead_s;
    struct estimate slowdown_percent; /* of the net time */
    struct estimate trace_bytes;      /* 0 for a monitor that writes no trace */
    double init_s, finalize_s;        /* added to those calls, beside the run */
    double extrapolated_percent;      /* of its probes' cost */
    const char *unmeasured;           /* a function for whose lack they are NaN, or NULL */
    struct estimate slowing; /* the table's for this program, which the overhead includes; or NaN */
    unsigned guessed;        /* enum table_guess */
    bool counts_regions;     /* the run has some, and the table has their cost */
};

struct prediction {
    bool replayed; /* else the recording had no dependencies, and intervals are bounds */
    struct estimate net_s;
    uint64_t calls, visits;
    struct doubts doubts;
    size_t forecast_count;
    struct forecast *forecasts; /* the cheapest first */

    /* What further forecasts are made from. */
    struct recording *recording;
    const struct table *table;
    struct correction *correction;
    struct census *census;
    struct replay_observer progress;
    bool calls_only; /* leave the regions out */
};

/* The recording and the table must outlast it. `progress` may be NULL. */
struct prediction *prediction_create(struct recording *recording, const struct table *table,
                                     void (*progress)(void *context, double done), void *context,
                                     struct error *error);

/* The same with no forecasts yet, and of any format. */
struct prediction *prediction_open(struct recording *recording,
                                   const struct correction_options *options, struct error *error);
void prediction_destroy(struct prediction *prediction);

/*
 * Fills in forecasts that have their monitors, all in one pass. `skipped` is NULL, or says for each
 * of the census's functions whether it is filtered out.
 */
int prediction_forecast(const struct prediction *prediction, const bool *skipped,
                        struct forecast *forecasts, size_t count, struct error *error);

/* The most detailed configuration whose slowdown, at the top of its interval, is within budget. */
struct advice {
    bool found;
    struct forecast forecast;
    char spec[SPEC_MAX_LENGTH + 1];
    size_t skipped_count;
    const char **skipped; /* the functions' names */
    bool breaks_replay;   /* it is a trace that leaves out calls which wait for other ranks */
    const struct forecast *unfiltered; /* the best that fits with no filter added, or NULL */
};

struct advice *advice_create(const struct prediction *prediction, double budget_percent,
                             struct error *error);
void advice_destroy(struct advice *advice);

#endif
