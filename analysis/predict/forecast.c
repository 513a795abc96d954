/* What other monitors would cost: each is a scenario of one replay, with its probes put on. */
#include "analysis/model/visits.h"
#include "analysis/predict/census.h"
#include "analysis/predict/predict.h"
#include "analysis/predict/traits.h"

#include <stdlib.h>
#include <string.h>

/* The step in hand, as the first scenario leaves it for the others. */
struct sorting {
    struct call_sorter *sorters; /* by stream */
    struct call_kind kind;
    double coldness[LINE_COUNT];
};

struct candidate {
    struct monitor_costs costs;
    struct forecast *forecast;
    struct sorting *sorting;
    bool sorts;
    double visit_ns[LINE_COUNT]; /* the mean of this run's, warm and cold */
};

static void put_hooks_on(void *context, uint32_t rank, const struct hooks *hooks, double *lines_ns)
{
    (void)rank;
    FOR_EACH_LINE (line)
        lines_ns[line] = hooks->visits * ((const struct candidate *)context)->visit_ns[line];
}

static void put_probes_on(void *context, const struct step *step, double *before_ns,
                          double *after_ns)
{
    struct candidate *candidate = context;
    struct sorting *sorting = candidate->sorting;
    const struct call *call = step->call;
    double calls = (double)call->count;
    if (candidate->sorts) {
        double gap_ns = (step->work_ns + call->between_ns) / calls;
        sorting->kind = call_sorter_next(&sorting->sorters[step->stream], call);
        FOR_EACH_LINE (line)
            sorting->coldness[line] = coldness_after(gap_ns, line);
    }
    const struct kind_costs *costs = monitor_costs_find(&candidate->costs, &sorting->kind);
    bool ends_wait = step->polling && step->polling->site_count;
    FOR_EACH_LINE (line) {
        struct price price = kind_price(costs, &sorting->kind, line, sorting->coldness[line]);
        /* Each poll that is work costs a probe. A wait ends, on average, halfway through one. */
        before_ns[line] = price.before_ns;
        after_ns[line] =
            price.after_ns + (ends_wait ? 0.5 : calls - 1) * (price.before_ns + price.after_ns);
    }
    /* Tests stop when one succeeds, and under a slower monitor that takes fewer of them. */
    if (call_polls_in_vain(call) && call->operations->action == ACTION_WAIT)
        before_ns[LINE_LOW] = after_ns[LINE_LOW] = 0;
}

/* A foreign tool records nothing of a function on which it spends next to nothing. */
static bool is_watched(struct monitor_costs *costs, uint32_t function)
{
    struct table_cost send;
    struct call_kind kind = {.function = function};
    struct price price = kind_price(monitor_costs_find(costs, &kind), &kind, LINE_BEST, 0);
    return !table_cost(costs->monitor, "MPI_Send", (unsigned)costs->recording->rank_count, 0,
                       TABLE_WARM, &send) ||
           price.before_ns + price.after_ns >= TABLE_WATCHING_SHARE * send.total_ns.value;
}

static bool counts_regions(const struct prediction *prediction, const struct table_monitor *monitor)
{
    return prediction->visits && !prediction->calls_only &&
           !isnan(table_region(monitor).warm_ns.value);
}

static struct estimate size_trace(const struct prediction *prediction, struct monitor_costs *costs)
{
    const struct table_monitor *monitor = costs->monitor;
    const bool *skipped = costs->skipped;
    const struct recording *recording = prediction->recording;
    const struct census *census = prediction->census;
    struct traits traits = traits_of(monitor, (unsigned)recording->rank_count);
    if (!traits.traces)
        return (struct estimate){0};
    if (traits.filtered)
        return ESTIMATE_UNKNOWN;
    double records = 0, kept = 0;
    for (uint32_t number = 0; number < census->function_count; number++) {
        const struct census_function *function = &census->functions[number];
        double count = traits.own_trace ? function->records : function->calls;
        count += REQUEST_RECORDS * function->further_requests;
        records += count;
        if (count != 0 && !(skipped && skipped[number]) &&
            (traits.own_trace || is_watched(costs, number)))
            kept += count;
    }
    if (traits.foreign && counts_regions(prediction, monitor))
        kept += census->visits;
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

/* From sums: every probe may hide in a wait, or every probe may delay everyone. */
static double bound_overhead_s(const struct prediction *prediction, const struct probe_sums *sums,
                               enum line line)
{
    if (line == LINE_BEST)
        return sums->busiest_ns * SECONDS;
    if (line == LINE_HIGH || prediction->recording->stream_count == 1)
        return sums->total_ns * SECONDS;
    return later(sums->longest_work_ns * SECONDS - prediction->net_s.high, 0);
}

/* `span` is NULL if the recording holds only sums. */
static int conclude(const struct prediction *prediction, struct candidate *candidate,
                    const struct replayed_span *span, struct error *error)
{
    struct forecast *forecast = candidate->forecast;
    double lines_s[LINE_COUNT];
    FOR_EACH_LINE (line) {
        struct probe_sums sums;
        if (census_sum(prediction->census, &candidate->costs, line, &sums, NULL, error))
            return -1;
        sums.total_ns += prediction->census->visits * candidate->visit_ns[line];
        sums.busiest_ns += prediction->census->busiest_visits * candidate->visit_ns[line];
        if (line == LINE_BEST) {
            forecast->extrapolated_percent =
                sums.total_ns != 0 ? 100 * sums.guessed_ns / sums.total_ns : 0;
            forecast->guessed = sums.guessed;
        }
        lines_s[line] = span ? later((span->net_end_ns[line] - span->start_ns) * SECONDS -
                                         prediction->net_s.value,
                                     0)
                             : bound_overhead_s(prediction, &sums, line);
    }
    struct estimate net = prediction->net_s, *overhead = &forecast->overhead_s;
    *overhead = (struct estimate){
        lines_s[LINE_BEST], (1 - CHEAPER_SHARE) * earlier(lines_s[LINE_LOW], lines_s[LINE_BEST]),
        (1 + DEARER_SHARE) * later(lines_s[LINE_HIGH], lines_s[LINE_BEST])};
    struct estimate slowing = forecast->slowing;
    if (!isnan(slowing.value))
        *overhead = (struct estimate){overhead->value * (1 + slowing.value),
                                      overhead->low * (1 + slowing.low),
                                      overhead->high * (1 + slowing.high)};
    if (!strcmp(table_monitor_spec(forecast->monitor), "none"))
        overhead->value = overhead->low = 0; /* its costs are noise, which the high end shows */
    /* Timers and threads are measured between launches, whose noise would drown a light probe. */
    struct estimate interrupted =
        table_burden(forecast->monitor, (unsigned)prediction->recording->rank_count)
            .interrupted_percent;
    if (interrupted.low > 0) {
        overhead->value += net.value * interrupted.value / 100;
        overhead->low += net.value * interrupted.low / 100;
        overhead->high += net.value * interrupted.high / 100;
    }
    forecast->slowdown_percent =
        (struct estimate){100 * overhead->value / net.value, 100 * overhead->low / net.high,
                          100 * overhead->high / net.low};
    return 0;
}

static const char *find_unmeasured(const struct prediction *prediction,
                                   const struct table_monitor *monitor)
{
    const struct census *census = prediction->census;
    const char *first = NULL;
    if (!traits_of(monitor, (unsigned)prediction->recording->rank_count).foreign)
        return NULL;
    for (uint32_t number = 0; number < census->function_count; number++) {
        if (census->functions[number].calls == 0)
            continue;
        const struct function_info *info = recording_function(prediction->recording, number);
        if ((!first || strcmp(info->name, first) < 0) &&
            !price_is_known(prediction->table, monitor, info))
            first = info->name;
    }
    return first;
}

/* False if the table lacks the costs that it takes. */
static bool start_candidate(const struct prediction *prediction, const bool *skipped,
                            struct forecast *forecast, struct candidate *candidate)
{
    struct error ignored;
    struct table_cost any;
    const struct table_monitor *monitor = forecast->monitor;
    struct table_burden burden = table_burden(monitor, (unsigned)prediction->recording->rank_count);
    candidate->forecast = forecast;
    candidate->costs = (struct monitor_costs){
        prediction->recording, monitor, table_find_monitor(prediction->table, "null", &ignored),
        .skipped = skipped};
    *forecast = (struct forecast){
        .monitor = monitor,
        .overhead_s = ESTIMATE_UNKNOWN,
        .slowdown_percent = ESTIMATE_UNKNOWN,
        .trace_bytes = size_trace(prediction, &candidate->costs),
        .init_s = burden.init_s.value,
        .finalize_s = burden.finalize_s.value,
        .extrapolated_percent = NAN,
        .slowing = model_slowing(prediction->recording, prediction->table,
                                 table_monitor_name(monitor), table_monitor_spec(monitor)),
        .counts_regions = counts_regions(prediction, monitor),
    };
    struct table_region cost = table_region(monitor);
    const struct census *census = prediction->census;
    FOR_EACH_LINE (line)
        candidate->visit_ns[line] =
            forecast->counts_regions
                ? visits_cost_ns(&cost, 1, census->cold_visits / census->visits, line)
                : 0;
    bool has_costs = table_cost(monitor, "MPI_Send", 1, 0, TABLE_WARM, &any);
    forecast->unmeasured = has_costs ? find_unmeasured(prediction, monitor) : NULL;
    return has_costs && !forecast->unmeasured;
}

static int weigh(const struct prediction *prediction, struct candidate *candidates,
                 const struct scenario *scenarios, size_t count, struct error *error)
{
    struct recording *recording = prediction->recording;
    struct replayed *replayed = NULL;
    if (prediction->replayed && count) {
        /* Reading again would only repeat the recording's warnings. */
        size_t warning_count = recording->warning_count;
        replayed = replay_run(recording, prediction->correction->model, scenarios, count,
                              &prediction->progress, error);
        recording->warning_count = warning_count;
        if (!replayed)
            return -1;
    }
    int result = 0;
    for (size_t index = 0; !result && index < count; index++) {
        struct replayed_span span =
            replayed ? replayed_span(replayed, index) : (struct replayed_span){0};
        result = conclude(prediction, &candidates[index], replayed ? &span : NULL, error);
    }
    replayed_destroy(replayed);
    return result;
}

int prediction_forecast(const struct prediction *prediction, const bool *skipped,
                        struct forecast *forecasts, size_t count, struct error *error)
{
    const struct recording *recording = prediction->recording;
    struct sorting sorting = {.sorters =
                                  calloc(recording->stream_count + 1, sizeof *sorting.sorters)};
    struct candidate *candidates = calloc(count + 1, sizeof *candidates);
    struct scenario *scenarios = calloc(count + 1, sizeof *scenarios);
    int result = sorting.sorters && candidates && scenarios ? 0 : error_set(error, "out of memory");
    for (size_t index = 0; !result && index < recording->stream_count; index++)
        sorting.sorters[index] =
            (struct call_sorter){recording, .rank = recording->streams[index].rank};
    size_t priced = 0;
    for (size_t index = 0; !result && index < count; index++)
        if (start_candidate(prediction, skipped, &forecasts[index], &candidates[priced])) {
            candidates[priced].sorting = &sorting;
            candidates[priced].sorts = !priced;
            scenarios[priced] = (struct scenario){put_probes_on, .context = &candidates[priced],
                                                  .hooks = put_hooks_on};
            priced++;
        }
    result = result ? result : weigh(prediction, candidates, scenarios, priced, error);
    free(sorting.sorters);
    free(candidates);
    free(scenarios);
    return result;
}
