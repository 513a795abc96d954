/* The costs come from a table, or else from the recording, if the gauge weighed the tool there. */
#include "analysis/filter/weights.h"

#include "analysis/foreign/costs.h"
#include "analysis/model/visits.h"
#include "analysis/predict/predict.h"

#include <stdlib.h>
#include <string.h>

/* How far a cost in another run may lie from the one that was measured. */
static const double drift[LINE_COUNT] = {1 - CHEAPER_SHARE, 1, 1 + DEARER_SHARE};

struct source {
    struct prediction *prediction;
    const struct filter_options *options;
    const struct table_monitor *monitor; /* NULL: the recording's own costs */
    struct table_region cost;
};

static void set_lines(double *lines_ns, struct estimate time_s)
{
    FOR_EACH_LINE (line)
        lines_ns[line] = cost_on_line_ns(time_s, line) / SECONDS;
}

static int choose_monitor(struct source *source, struct filter *filter, struct error *error)
{
    const struct recording *recording = source->prediction->recording;
    const struct correction_options *correcting = &source->options->correcting;
    const char *tool = source->options->syntax->tool;
    struct costs costs;
    if (costs_choose(&costs, correcting->table,
                     recording->foreign && !(recording->flags & PROCESS_NET) ? recording->monitor
                                                                             : correcting->monitor,
                     tool ? tool : recording->label, recording->rank_count, error))
        return -1;
    source->monitor = costs.monitor;
    source->cost = table_region(costs.monitor);
    filter->monitor = table_monitor_name(costs.monitor);
    if (isnan(source->cost.warm_ns.value))
        return error_set(error,
                         "the table has no cost of a region for '%s'; measure it again with "
                         "'mpitare bench', and link any driver with the tool's hooks",
                         filter->monitor);
    if (costs.doubtful || (tool && recording->foreign && !costs_mentions(recording->label, tool)))
        doubts_add_first(&filter->doubts, "table",
                         "The costs are those of '%s', which does not look like %s.",
                         filter->monitor, tool ? tool : recording->label);
    return 0;
}

static int check_own_costs(const struct source *source, struct filter *filter, struct error *error)
{
    const struct recording *recording = source->prediction->recording;
    const char *tool = source->options->syntax->tool;
    struct spec *spec = spec_create(recording->monitor, error);
    bool gauged = spec && spec->foreign;
    spec_destroy(spec);
    filter->monitor = tool ? tool : gauged ? "the tool" : recording->label;
    if (recording->flags & PROCESS_NET || (tool && !gauged))
        return error_set(error, "%s does not tell what %s costs, so give --table", recording->path,
                         tool ? tool : "the tool");
    return 0;
}

static int weigh_calls(const struct source *source, const struct regions *tree, double *calls_ns,
                       struct error *error)
{
    const struct prediction *prediction = source->prediction;
    const struct recording *recording = prediction->recording;
    struct forecast forecast = {.monitor = source->monitor};
    if (source->monitor) {
        if (prediction_forecast(prediction, NULL, &forecast, 1, error))
            return -1;
        set_lines(calls_ns, forecast.overhead_s);
        /* From sums the high end is all ranks' probes together, which would eat any budget. */
        if (!prediction->replayed)
            calls_ns[LINE_HIGH] = drift[LINE_HIGH] * calls_ns[LINE_BEST];
        return 0;
    }
    const struct region_share *share = tree->shares, *end = share + tree->share_count;
    for (uint32_t rank = 0; rank < recording->rank_count; rank++) {
        const struct corrected_rank *sums = &prediction->correction->ranks[rank];
        double probes_ns = sums->probes_s / SECONDS -
                           (double)sums->calls * fmax(recording->ranks[rank].gauge_ns, 0);
        for (; share < end && share->rank == rank; share++)
            probes_ns -= share->sums.tare_ns;
        FOR_EACH_LINE (line)
            calls_ns[line] = fmax(calls_ns[line], probes_ns * drift[line]);
    }
    return 0;
}

static struct weight weight_of(const struct source *source, const struct region_sums *sums)
{
    struct weight weight = {.visits = (double)sums->visits};
    double cold = cold_visits(weight.visits, region_net_ns(sums));
    FOR_EACH_LINE (line) {
        double own_ns =
            sums->tare_ns - sums->gauge_ns + ((int)line - LINE_BEST) * sums->tare_error_ns;
        weight.kept_ns[line] =
            drift[line] * (source->monitor
                               ? visits_cost_ns(&source->cost, weight.visits, cold, line)
                               : fmax(own_ns, 0));
    }
    return weight;
}

/* A counting sort. False when out of memory. */
static bool list_weights(struct weights *weights, const struct source *source,
                         const struct regions *tree)
{
    struct map threads = {0};
    weights->items = calloc(tree->share_count + 1, sizeof *weights->items);
    weights->starts = calloc(tree->region_count + 2, sizeof *weights->starts);
    bool done = weights->items && weights->starts;
    for (size_t index = 0; done && index < tree->share_count; index++)
        weights->starts[tree->paths[tree->shares[index].path].region + 2]++;
    for (size_t number = 0; done && number < tree->region_count; number++)
        weights->starts[number + 2] += weights->starts[number + 1];
    for (size_t index = 0; done && index < tree->share_count; index++) {
        const struct region_share *share = &tree->shares[index];
        uint32_t *thread =
            map_obtain(&threads, (struct map_key){share->rank, share->thread, 0}, sizeof *thread);
        if (!(done = thread))
            break;
        *thread = *thread ? *thread : (uint32_t)++weights->thread_count;
        struct weight weight = weight_of(source, &share->sums);
        weight.region = tree->paths[share->path].region;
        weight.thread = *thread - 1;
        weights->items[weights->starts[weight.region + 1]++] = weight;
    }
    map_clear(&threads, free);
    return done;
}

static void price_filtered(struct weights *weights, const struct source *source,
                           struct filter *filter)
{
    static const double shares[LINE_COUNT] = {0, FILTERED_SHARE, MOST_FILTERED_SHARE};
    const char *tool = source->options->syntax->tool;
    if (!tool)
        return;
    bool measured = source->monitor && !isnan(source->cost.filtered_ns.value);
    double all_ns = 0;
    for (size_t at = 0; at < filter->tree->share_count; at++)
        all_ns += weights->items[at].kept_ns[LINE_BEST];
    double each_ns = all_ns / later((double)filter->tree->sums.visits, 1);
    FOR_EACH_LINE (line)
        weights->filtered_ns[line] =
            measured ? drift[line] * cost_on_line_ns(source->cost.filtered_ns, line)
                     : shares[line] * each_ns;
    if (!measured)
        doubts_add(&filter->doubts, "filtered_cost",
                   "What %s takes to ignore a region was not measured, and is assumed to be %.0f%% "
                   "(0 to %.0f%%) of a recorded visit. A table from 'mpitare bench' has it.",
                   tool, 100 * FILTERED_SHARE, 100 * MOST_FILTERED_SHARE);
}

/*
 * Where hooks dwarf the run, its net time is a small difference of large figures, and may come to
 * nothing. It is still no less than what the mean thread's regions have left, one by one.
 */
static void find_net(const struct weights *weights, const struct prediction *prediction,
                     const struct regions *tree, double *net_ns)
{
    double threads = (double)weights->thread_count, own_ns[LINE_COUNT] = {0};
    for (size_t number = 0; number < tree->region_count; number++) {
        const struct region_sums *sums = &tree->regions[number].sums;
        double error_ns = sums->tare_error_ns + sums->gross_error_ns;
        FOR_EACH_LINE (line)
            own_ns[line] += fmax(region_net_ns(sums) + ((int)line - LINE_BEST) * error_ns, 0);
    }
    set_lines(net_ns, prediction->net_s);
    /* A profile's bounds take the costs as exact, and let every hook hide in a wait. */
    if (!prediction->replayed) {
        double error_ns = tree->sums.tare_error_ns / threads;
        net_ns[LINE_LOW] = net_ns[LINE_BEST] - error_ns;
        net_ns[LINE_HIGH] = earlier(net_ns[LINE_HIGH], net_ns[LINE_BEST] + error_ns);
    }
    double gross_ns = prediction->correction->gross_s / SECONDS;
    FOR_EACH_LINE (line)
        net_ns[line] = later(net_ns[line], earlier(own_ns[line] / threads, gross_ns));
}

/*
 * Net time is that of the instrumented build with empty hooks. A rebuild loses those too, and the
 * compiler then does more with the code around them. Nearly all visits are to regions that go.
 */
static void find_base(struct weights *weights, const struct source *source, struct filter *filter)
{
    static const double empty_ns[LINE_COUNT] = {MOST_EMPTY_VISIT_NS, EMPTY_VISIT_NS, 0};
    double visits = (double)filter->tree->sums.visits / (double)weights->thread_count;
    double bare_ns = source->options->bare_s / SECONDS, net_ns[LINE_COUNT];
    find_net(weights, source->prediction, filter->tree, net_ns);
    FOR_EACH_LINE (line) {
        double saved_ns = source->options->syntax->tool ? 0 : visits * empty_ns[line];
        weights->unfiltered_base_ns[line] =
            isnan(bare_ns) ? later(net_ns[line], visits * LEAST_VISIT_NS) : bare_ns;
        weights->base_ns[line] =
            isnan(bare_ns) ? later(net_ns[line] - saved_ns, visits * LEAST_VISIT_NS) : bare_ns;
    }
    if (weights->base_ns[LINE_HIGH] > VAGUE_BASE_FACTOR * weights->base_ns[LINE_LOW])
        doubts_add_first(&filter->doubts, "base",
                         "The hooks hide how long the program takes without them, so more may go "
                         "than has to. Give that time with --bare-time.");
}

static int weigh(struct weights *weights, struct source *source, struct filter *filter,
                 struct error *error)
{
    struct prediction *prediction = source->prediction;
    struct recording *recording = prediction->recording;
    filter->tree = prediction->correction->regions;
    prediction->correction->regions = NULL;
    if (!filter->tree->sums.visits)
        return error_set(error,
                         "%s holds no regions. Build the program with -finstrument-functions, and "
                         "record it under the tool or with -m regions+trace",
                         recording->path);
    filter->doubts = prediction->doubts;
    doubts_drop(&filter->doubts, "bounds");
    doubts_drop(&filter->doubts, "heavy");
    if (filter->tree->paths_unknown)
        doubts_add(&filter->doubts, "paths",
                   "This profile has no call paths, so regions that lead to MPI calls get no "
                   "precedence. Under TAU, set TAU_CALLPATH=1.");
    for (size_t number = 0; number < filter->tree->region_count; number++)
        if (!rules_can_name(&filter->tree->regions[number]) &&
            !doubts_have(&filter->doubts, "unnamed"))
            doubts_add(
                &filter->doubts, "unnamed",
                "Some regions, such as %.100s, have no name to filter by, and stay. Keep the "
                "program's symbols; for TAU, also link it with -no-pie.",
                filter->tree->regions[number].symbol);
    prediction->calls_only = true;
    if ((source->options->correcting.table ? choose_monitor(source, filter, error)
                                           : check_own_costs(source, filter, error)) ||
        weigh_calls(source, filter->tree, weights->calls_ns, error))
        return -1;
    if (!list_weights(weights, source, filter->tree))
        return error_set(error, "out of memory");
    price_filtered(weights, source, filter);
    find_base(weights, source, filter);
    return 0;
}

int weights_find(struct weights *weights, struct filter *filter, struct recording *recording,
                 const struct filter_options *options, struct error *error)
{
    struct correction_options correcting = options->correcting;
    correcting.output = NULL;
    struct source source = {prediction_open(recording, &correcting, error), .options = options};
    int result = source.prediction ? weigh(weights, &source, filter, error) : -1;
    prediction_destroy(source.prediction);
    return result;
}

void weights_clear(struct weights *weights)
{
    free(weights->items);
    free(weights->starts);
}
