#include "analysis/predict/predict.h"

#include "analysis/correct/cautions.h"
#include "analysis/predict/census.h"
#include "analysis/predict/laden.h"
#include "analysis/predict/traits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/*
 * A table's probes ran in a benchmark's loops. In a program they cost somewhat more or less, and
 * write more or fewer bytes; docs/figures-predict.md has the measurements behind these.
 */
#define CHEAPER_SHARE 0.15
#define DEARER_SHARE 0.25
#define SIZE_FACTOR 2.0

#define REQUEST_RECORDS 0.5 /* a request has no entry and exit of its own to write */

static void set_tariff(struct tariff *tariff, const struct prediction *prediction,
                       const struct table_monitor *monitor, const bool *skipped, enum line line)
{
    struct error ignored;
    *tariff = (struct tariff){
        .recording = prediction->recording,
        .monitor = monitor,
        .forwarder = table_find_monitor(prediction->table, "null", &ignored),
        .skipped = skipped,
        .line = line,
    };
}

/* From sums: every probe may hide in a wait, or every probe may delay everyone. */
static double bound_overhead_s(const struct prediction *prediction, const struct bill *bill,
                               enum line line)
{
    if (line == LINE_BEST)
        return bill->busiest_ns * SECONDS;
    if (line == LINE_HIGH || prediction->recording->stream_count == 1)
        return bill->total_ns * SECONDS;
    return later(bill->longest_work_ns * SECONDS - prediction->net_s.high, 0);
}

static int weigh_line(const struct prediction *prediction, const bool *skipped, enum line line,
                      struct forecast *forecast, double *overhead_s, struct error *error)
{
    struct tariff tariff;
    struct bill bill;
    set_tariff(&tariff, prediction, forecast->monitor, skipped, line);
    if (census_bill(prediction->census, &tariff, &bill, NULL, error))
        return -1;
    if (line == LINE_BEST) {
        forecast->extrapolated_percent =
            bill.total_ns != 0 ? 100 * bill.guessed_ns / bill.total_ns : 0;
        forecast->guessed = bill.guessed;
    }
    if (!prediction->replayed) {
        *overhead_s = bound_overhead_s(prediction, &bill, line);
        return 0;
    }
    /* Reading again would only repeat the recording's warnings. */
    size_t warning_count = prediction->recording->warning_count;
    double run_ns;
    int result = laden_replay(prediction->recording, prediction->table, &tariff, &run_ns, error);
    prediction->recording->warning_count = warning_count;
    *overhead_s = later(run_ns * SECONDS - prediction->net_s.value, 0);
    return result;
}

/* A foreign tool records nothing of a function on which it spends next to nothing. */
static bool is_watched(struct tariff *tariff, uint32_t function)
{
    struct table_cost send;
    struct price price = tariff_price(tariff, (struct call_kind){.function = function}, 0);
    return !table_cost(tariff->monitor, "MPI_Send", (unsigned)tariff->recording->rank_count, 0,
                       TABLE_WARM, &send) ||
           price.before_ns + price.after_ns >= TABLE_WATCHING_SHARE * send.total_ns.value;
}

static struct estimate size_trace(const struct prediction *prediction,
                                  const struct table_monitor *monitor, const bool *skipped)
{
    const struct recording *recording = prediction->recording;
    const struct census *census = prediction->census;
    struct traits traits = traits_of(monitor, (unsigned)recording->rank_count);
    if (!traits.traces)
        return (struct estimate){0};
    if (traits.filtered)
        return ESTIMATE_UNKNOWN;
    struct tariff tariff;
    set_tariff(&tariff, prediction, monitor, NULL, LINE_BEST);
    double records = 0, kept = 0;
    for (uint32_t number = 0; number < census->function_count; number++) {
        const struct census_function *function = &census->functions[number];
        double count = traits.own_trace ? function->records : function->calls;
        count += REQUEST_RECORDS * function->further_requests;
        records += count;
        if (count != 0 && !(skipped && skipped[number]) &&
            (traits.own_trace || is_watched(&tariff, number)))
            kept += count;
    }
    double size_bytes =
        kept * table_burden(monitor, (unsigned)recording->rank_count).disk_per_call_bytes.value;
    /* The recording itself is the best witness of its own monitor. */
    if (traits.own_trace && !strcmp(table_monitor_spec(monitor), recording->monitor) &&
        records != 0) {
        size_bytes = 0;
        for (size_t index = 0; index < recording->stream_count; index++)
            size_bytes += (double)recording->streams[index].size_bytes * kept / records;
    }
    double most_bytes =
        traits.ring_bytes * (double)(recording->stream_count + !recording->stream_count);
    return (struct estimate){earlier(most_bytes, size_bytes),
                             earlier(most_bytes, size_bytes / SIZE_FACTOR),
                             earlier(most_bytes, size_bytes * SIZE_FACTOR)};
}

int prediction_forecast(const struct prediction *prediction, const struct table_monitor *monitor,
                        const bool *skipped, struct forecast *forecast, struct error *error)
{
    struct table_burden burden = table_burden(monitor, (unsigned)prediction->recording->rank_count);
    *forecast = (struct forecast){
        .monitor = monitor,
        .overhead_s = ESTIMATE_UNKNOWN,
        .slowdown_percent = ESTIMATE_UNKNOWN,
        .trace_bytes = size_trace(prediction, monitor, skipped),
        .init_s = burden.init_s.value,
        .finalize_s = burden.finalize_s.value,
        .extrapolated_percent = NAN,
    };
    struct table_cost any;
    if (!table_cost(monitor, "MPI_Send", 1, 0, TABLE_WARM, &any))
        return 0;
    double lines_s[LINE_COUNT];
    for (enum line line = LINE_LOW; line < LINE_COUNT; line++)
        if (weigh_line(prediction, skipped, line, forecast, &lines_s[line], error))
            return -1;
    struct estimate net = prediction->net_s, *overhead = &forecast->overhead_s;
    *overhead = (struct estimate){
        lines_s[LINE_BEST], (1 - CHEAPER_SHARE) * earlier(lines_s[LINE_LOW], lines_s[LINE_BEST]),
        (1 + DEARER_SHARE) * later(lines_s[LINE_HIGH], lines_s[LINE_BEST])};
    if (!strcmp(table_monitor_spec(monitor), "none"))
        overhead->value = overhead->low = 0; /* its costs are noise, which the high end shows */
    /* Timers and threads are measured between launches, whose noise would drown a light probe. */
    if (burden.interrupted_percent.low > 0) {
        overhead->value += net.value * burden.interrupted_percent.value / 100;
        overhead->low += net.value * burden.interrupted_percent.low / 100;
        overhead->high += net.value * burden.interrupted_percent.high / 100;
    }
    forecast->slowdown_percent =
        (struct estimate){100 * overhead->value / net.value, 100 * overhead->low / net.high,
                          100 * overhead->high / net.low};
    return 0;
}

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
    struct correction *correction = correction_create(
        recording, &(struct correction_options){.table = prediction->table}, error);
    if (!correction)
        return -1;
    prediction->replayed = correction->replayed;
    prediction->calls = correction->calls;
    prediction->net_s =
        (struct estimate){correction->net_s, correction->net_low_s, correction->net_high_s};
    find_doubts(prediction, correction);
    correction_destroy(correction);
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
                                          .table = table};
    int result = prediction && prediction->forecasts ? weigh_recording(prediction, error)
                                                     : error_set(error, "out of memory");
    for (size_t index = 0; !result && index < count; index++) {
        if (progress)
            progress(context, (double)(index + 1) / (double)(count + 1));
        result = prediction_forecast(prediction, table_monitor_at(table, index), NULL,
                                     &prediction->forecasts[index], error);
    }
    if (result) {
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
    census_destroy(prediction->census);
    free(prediction->forecasts);
    free(prediction);
}
