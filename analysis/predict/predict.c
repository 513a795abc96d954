#include "analysis/predict/predict.h"

#include "analysis/correct/cautions.h"
#include "analysis/predict/census.h"

#include <stdlib.h>
#include <string.h>

static void find_doubts(struct prediction *prediction, const struct correction *correction)
{
    struct doubts *doubts = &prediction->doubts;
    *doubts = correction->doubts;
    /* The table need not hold the recording's own monitor. */
    if (prediction->table && !prediction->recording->foreign) {
        doubts_drop(doubts, "table");
        cautions_compare_table(doubts, prediction->recording, prediction->table);
    }
    if (doubts_have(doubts, "incomplete") || doubts_have(doubts, "ring") ||
        doubts_have(doubts, "paused") || recording_is_filtered(prediction->recording) ||
        !prediction->recording->detail)
        doubts_add_first(
            doubts, "missing",
            "The recording lacks some of the program's calls, so every figure is too low.");
    doubts_drop(doubts, "bounds");
    if (!prediction->replayed)
        doubts_add(doubts, "bounds",
                   "This recording holds sums, not dependencies, so each slowdown has only bounds, "
                   "and the estimate is the busiest thread's probes. Record with -m trace.");
}

static int weigh_recording(struct prediction *prediction, const struct correction_options *options,
                           struct error *error)
{
    struct recording *recording = prediction->recording;
    const struct correction *correction = prediction->correction =
        correction_create(recording, options, error);
    if (!correction)
        return -1;
    prediction->replayed = correction->replayed;
    prediction->calls = correction->calls;
    prediction->net_s =
        (struct estimate){correction->net_s, correction->net_low_s, correction->net_high_s};
    find_doubts(prediction, correction);
    if (!(correction->gross_s > 0))
        return error_set(error,
                         "%s: the run's time is unknown, as when no rank reached MPI_Finalize",
                         recording->path);
    size_t warning_count = recording->warning_count;
    prediction->census = census_create(recording, correction->regions, error);
    recording->warning_count = warning_count;
    if (!prediction->census)
        return -1;
    prediction->visits = (uint64_t)prediction->census->visits;
    return 0;
}

struct prediction *prediction_open(struct recording *recording,
                                   const struct correction_options *options, struct error *error)
{
    struct prediction *prediction = malloc(sizeof *prediction);
    if (prediction)
        *prediction =
            (struct prediction){.recording = recording,
                                .table = options->table,
                                .progress = {options->context, .progress = options->progress}};
    if (prediction ? !weigh_recording(prediction, options, error)
                   : !error_set(error, "out of memory"))
        return prediction;
    prediction_destroy(prediction);
    return NULL;
}

static int compare_forecasts(const void *left, const void *right)
{
    const struct forecast *a = left, *b = right;
    double a_s = earlier(a->overhead_s.value, INFINITY),
           b_s = earlier(b->overhead_s.value, INFINITY);
    if (a_s != b_s)
        return a_s < b_s ? -1 : 1;
    return strcmp(table_monitor_name(a->monitor), table_monitor_name(b->monitor));
}

struct prediction *prediction_create(struct recording *recording, const struct table *table,
                                     void (*progress)(void *context, double done), void *context,
                                     struct error *error)
{
    if (recording->foreign || (!recording->detail && !strstr(recording->monitor, "regions"))) {
        error_format(
            error, "%s: %s; record the program with 'mpitare record -m trace', or profile or count",
            recording->path,
            recording->foreign ? "another tool's file may leave calls out"
                               : "it holds no calls to predict from");
        return NULL;
    }
    struct correction_options options = {.table = table, .progress = progress, .context = context};
    struct prediction *prediction = prediction_open(recording, &options, error);
    if (!prediction)
        return NULL;
    size_t count = 0;
    while (table_monitor_at(table, count))
        count++;
    prediction->forecast_count = count;
    prediction->forecasts = calloc(count + 1, sizeof *prediction->forecasts);
    int result = prediction->forecasts ? 0 : error_set(error, "out of memory");
    for (size_t index = 0; !result && index < count; index++)
        prediction->forecasts[index].monitor = table_monitor_at(table, index);
    if (result || prediction_forecast(prediction, NULL, prediction->forecasts, count, error)) {
        prediction_destroy(prediction);
        return NULL;
    }
    qsort(prediction->forecasts, count, sizeof *prediction->forecasts, compare_forecasts);
    return prediction;
}

void prediction_destroy(struct prediction *prediction)
{
    if (!prediction)
        return;
    correction_destroy(prediction->correction);
    census_destroy(prediction->census);
    free(prediction->forecasts);
    free(prediction);
}
