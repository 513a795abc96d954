#include "analysis/predict/predict.h"

#include "analysis/correct/cautions.h"
#include "analysis/predict/census.h"

#include <stdlib.h>
#include <string.h>

static void find_doubts(struct prediction *prediction, const struct correction *correction)
{
    struct doubts *doubts = &prediction->doubts;
    bool filtered = false;
    for (size_t index = 0; index < prediction->recording->stream_count; index++)
        filtered |= (prediction->recording->streams[index].flags & BEGIN_FILTERED) != 0;
    *doubts = correction->doubts;
    /* The table need not hold the recording's own monitor. */
    doubts_drop(doubts, "table");
    cautions_compare_table(doubts, prediction->recording, prediction->table);
    if (doubts_have(doubts, "incomplete") || doubts_have(doubts, "ring") ||
        doubts_have(doubts, "paused") || filtered)
        doubts_add_first(
            doubts, "missing",
            "The recording lacks some of the program's calls, so every figure is too low.");
    doubts_drop(doubts, "bounds");
    if (!prediction->replayed)
        doubts_add(doubts, "bounds",
                   "This recording holds sums, not dependencies, so each slowdown has only bounds, "
                   "and the estimate is the busiest thread's probes. Record with -m trace.");
}

static int weigh_recording(struct prediction *prediction, struct error *error)
{
    struct recording *recording = prediction->recording;
    if (recording->foreign || !recording->detail)
        return error_set(
            error, "%s: %s; record the program with 'mpitare record -m trace', or profile or count",
            recording->path,
            recording->foreign ? "another tool's file may leave calls out"
                               : "it holds no calls to predict from");
    struct correction_options options = {.table = prediction->table,
                                         .progress = prediction->progress.progress,
                                         .context = prediction->progress.context};
    const struct correction *correction = prediction->correction =
        correction_create(recording, &options, error);
    if (!correction)
        return -1;
    prediction->replayed = correction->replayed;
    prediction->calls = correction->calls;
    prediction->net_s =
        (struct estimate){correction->net_s, correction->net_low_s, correction->net_high_s};
    find_doubts(prediction, correction);
    if (!(prediction->net_s.value > 0))
        return error_set(error,
                         "%s: the run's time is unknown, as when no rank reached MPI_Finalize",
                         recording->path);
    size_t warning_count = recording->warning_count;
    prediction->census = census_create(recording, error);
    recording->warning_count = warning_count;
    return prediction->census ? 0 : -1;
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
    size_t count = 0;
    while (table_monitor_at(table, count))
        count++;
    struct prediction *prediction = calloc(1, sizeof *prediction);
    if (prediction)
        *prediction = (struct prediction){.forecast_count = count,
                                          .forecasts = calloc(count + 1, sizeof(struct forecast)),
                                          .recording = recording,
                                          .table = table,
                                          .progress = {context, .progress = progress}};
    int result = prediction && prediction->forecasts ? weigh_recording(prediction, error)
                                                     : error_set(error, "out of memory");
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
