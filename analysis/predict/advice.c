/* Choosing a monitor, and a filter for it, to fit a budget. */
#include "analysis/predict/census.h"
#include "analysis/predict/predict.h"
#include "analysis/predict/traits.h"
#include "analysis/workers/total.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct suspect {
    uint32_t function;
    const char *name;
    double worth;  /* its time in MPI, or 1 where calls were not timed */
    double burden; /* its probes, for that worth */
};

struct search {
    const struct prediction *prediction;
    double budget_percent;
    struct suspect *suspects;
    double *probes_ns;
    bool *skipped;
    struct error *error;
};

static bool fits(const struct search *search, const struct forecast *forecast)
{
    return forecast->slowdown_percent.high <= search->budget_percent;
}

static struct traits traits_in(const struct search *search, const struct forecast *forecast)
{
    return traits_of(forecast->monitor, (unsigned)search->prediction->recording->rank_count);
}

static int compare_suspects(const void *left, const void *right)
{
    const struct suspect *a = left, *b = right;
    if (a->burden != b->burden)
        return a->burden > b->burden ? -1 : 1;
    return strcmp(a->name, b->name);
}

/* The functions that may be left out: the frequent and short ones first. */
static int list_suspects(struct search *search, const struct table_monitor *monitor, size_t *count)
{
    const struct prediction *prediction = search->prediction;
    const struct census *census = prediction->census;
    struct monitor_costs costs = {prediction->recording, .monitor = monitor};
    struct probe_sums sums;
    memset(search->probes_ns, 0, census->function_count * sizeof *search->probes_ns);
    if (census_sum(census, &costs, LINE_BEST, &sums, search->probes_ns, search->error))
        return -1;
    double negligible_ns =
        NEGLIGIBLE_SHARE * search->budget_percent / 100 * prediction->net_s.value * 1e9;
    struct total all = {0}; /* each worker has the functions in an order of its own */
    size_t listed = 0;
    for (uint32_t number = 0; number < census->function_count; number++) {
        const struct census_function *function = &census->functions[number];
        double worth =
            prediction->recording->detail >= DETAIL_PROFILE ? later(function->mpi_ns, 1) : 1;
        total_add(&all, function->calls != 0 ? worth : 0);
        if (search->probes_ns[number] > negligible_ns)
            search->suspects[listed++] =
                (struct suspect){number, recording_function(prediction->recording, number)->name,
                                 worth, search->probes_ns[number] / worth};
    }
    qsort(search->suspects, listed, sizeof *search->suspects, compare_suspects);
    double spare = (1 - KEPT_SHARE) * total_ns(&all);
    *count = 0;
    for (size_t index = 0; index < listed; index++)
        if (search->suspects[index].worth <= spare) {
            spare -= search->suspects[index].worth;
            search->suspects[(*count)++] = search->suspects[index];
        }
    return 0;
}

static int try_skipping(struct search *search, const struct table_monitor *monitor, size_t count,
                        struct forecast *forecast)
{
    memset(search->skipped, 0, search->prediction->census->function_count);
    for (size_t index = 0; index < count; index++)
        search->skipped[search->suspects[index].function] = true;
    forecast->monitor = monitor;
    return prediction_forecast(search->prediction, search->skipped, forecast, 1, search->error);
}

/* False if the spec would be too long. */
static bool adopt(struct advice *advice, const struct search *search,
                  const struct forecast *forecast, size_t skipped_count)
{
    const char *spec = table_monitor_spec(forecast->monitor);
    size_t length = (size_t)snprintf(advice->spec, sizeof advice->spec, "%s", spec);
    advice->breaks_replay = false;
    for (size_t index = 0; index < skipped_count && length < sizeof advice->spec; index++) {
        const struct function_info *info =
            recording_function(search->prediction->recording, search->suspects[index].function);
        const char *lead = strchr(spec, ':') ? ",skip=" : ":skip=";
        length += (size_t)snprintf(advice->spec + length, sizeof advice->spec - length, "%s%s",
                                   index ? "/" : lead, info->name);
        advice->skipped[index] = info->name;
        advice->breaks_replay |=
            info->function_class != CLASS_OTHER && traits_in(search, forecast).traces;
    }
    advice->forecast = *forecast;
    advice->skipped_count = skipped_count;
    return advice->found = length < sizeof advice->spec;
}

/* Bisects for the shortest filter that fits. */
static int try_filters(struct search *search, const struct table_monitor *monitor,
                       struct advice *advice)
{
    size_t too_few = 0, enough;
    struct forecast best, forecast;
    if (list_suspects(search, monitor, &enough) ||
        (enough && try_skipping(search, monitor, enough, &best)))
        return -1;
    if (!enough || !fits(search, &best))
        return 0;
    while (enough - too_few > 1) {
        size_t middle = (too_few + enough) / 2;
        if (try_skipping(search, monitor, middle, &forecast))
            return -1;
        if (fits(search, &forecast)) {
            best = forecast;
            enough = middle;
        } else {
            too_few = middle;
        }
    }
    adopt(advice, search, &best, enough);
    return 0;
}

/* The most detail below a level, or 0. */
static double next_detail(const struct search *search, double above)
{
    double most = 0;
    for (size_t index = 0; index < search->prediction->forecast_count; index++) {
        double detail = traits_in(search, &search->prediction->forecasts[index]).detail;
        most = detail < above ? later(most, detail) : most;
    }
    return most;
}

/* A whole trace comes before a filtered one, and that before a whole profile. */
static int advise(struct search *search, struct advice *advice)
{
    const struct forecast *first = search->prediction->forecasts;
    const struct forecast *end = first + search->prediction->forecast_count;
    double whole = 0;
    for (const struct forecast *forecast = first; forecast < end; forecast++)
        if (fits(search, forecast) && traits_in(search, forecast).detail > whole) {
            whole = traits_in(search, forecast).detail;
            advice->unfiltered = forecast;
        }
    for (double detail = INFINITY; floor(detail = next_detail(search, detail)) > floor(whole);)
        for (const struct forecast *forecast = first; forecast < end; forecast++) {
            struct traits traits = traits_in(search, forecast);
            if (traits.detail == detail && traits.takes_filter &&
                try_filters(search, forecast->monitor, advice))
                return -1;
            if (advice->found)
                return 0;
        }
    if (advice->unfiltered)
        adopt(advice, search, advice->unfiltered, 0);
    return 0;
}

struct advice *advice_create(const struct prediction *prediction, double budget_percent,
                             struct error *error)
{
    size_t room = prediction->census->function_count + 1;
    struct search search = {
        .prediction = prediction,
        .budget_percent = budget_percent,
        .suspects = calloc(room, sizeof *search.suspects),
        .probes_ns = calloc(room, sizeof *search.probes_ns),
        .skipped = calloc(room, sizeof *search.skipped),
        .error = error,
    };
    struct advice *advice = calloc(1, sizeof *advice);
    if (advice)
        advice->skipped = calloc(room, sizeof *advice->skipped);
    bool ready = advice && advice->skipped && search.suspects && search.probes_ns && search.skipped;
    if (ready ? advise(&search, advice) : error_set(error, "out of memory")) {
        advice_destroy(advice);
        advice = NULL;
    }
    free(search.suspects);
    free(search.probes_ns);
    free(search.skipped);
    return advice;
}

void advice_destroy(struct advice *advice)
{
    if (!advice)
        return;
    free(advice->skipped);
    free(advice);
}
