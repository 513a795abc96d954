#include "analysis/explain/explain.h"

#include "analysis/explain/activities.h"
#include "analysis/explain/allocate.h"
#include "analysis/explain/attribute.h"
#include "analysis/explain/findings.h"
#include "analysis/explain/graph.h"
#include "analysis/explain/orders.h"
#include "analysis/explain/places.h"
#include "core/files/table.h"

#include <stdlib.h>

const char *wait_kind_name(enum wait_kind kind)
{
    static const char *const names[] = {
        [WAIT_NONE] = "none",
        [WAIT_SENDER] = "late_sender",
        [WAIT_RECEIVER] = "late_receiver",
        [WAIT_COLLECTIVE] = "collective",
        [WAIT_WINDOW] = "one_sided",
    };
    return names[kind];
}

static bool is_traced(const struct recording *recording)
{
    return recording->detail ? recording->detail == DETAIL_TRACE : !recording_is_sampled(recording);
}

static int refuse_sums(const struct recording *recording, struct error *error)
{
    return error_set(error,
                     "%s holds the sums of '%s', and only a trace tells who waited for whom: "
                     "record with -m trace, or -m trace+hotspots to name the functions too",
                     recording->path, recording->label);
}

static int check_options(const struct recording *recording,
                         const struct explanation_options *options, struct error *error)
{
    if (!is_traced(recording) && (options->supposition || options->host_count || options->graph))
        return refuse_sums(recording, error);
    const struct supposition *supposition = options->supposition;
    for (size_t index = 0; supposition && index < supposition->faster_rank_count; index++)
        if (supposition->faster_ranks[index].rank >= recording->rank_count)
            return error_set(error, "%s has no rank %u to make faster: its ranks are 0 to %zu",
                             recording->path, supposition->faster_ranks[index].rank,
                             recording->rank_count - 1);
    return options->host_count
               ? allocation_check(options->hosts, options->host_count, recording->rank_count, error)
               : 0;
}

static struct path_tree plan_path(const struct recording *recording,
                                  const struct explanation_options *options)
{
    bool whole = !(options->to_ns > options->from_ns);
    struct path_tree path = {.most_segments = options->most_segments,
                             .from_ns = whole ? -INFINITY : options->from_ns,
                             .to_ns = whole ? INFINITY : options->to_ns};
    if (!path.most_segments && options->graph)
        path.most_segments = 4 * (size_t)GRAPH_MAX_TASKS;
    recording_span_ns(recording, &path.first_ns, &path.last_ns);
    path.first_ns = fmax(isnan(path.first_ns) ? 0 : path.first_ns, path.from_ns);
    path.last_ns = isfinite(path.to_ns) ? fmin(path.last_ns, path.to_ns) : path.last_ns;
    return path;
}

static void add_doubts(struct correction *correction, const struct totals *totals,
                       const struct explanation_options *options)
{
    struct network_change network = what_if_network(options->supposition);
    const struct table *table = options->correction.table;
    if (doubts_have(&correction->doubts, "ring"))
        doubts_add(&correction->doubts, "ring",
                   "The time whose calls were overwritten is shown as computation from MPI_Init, "
                   "and its waits are missing.");
    if (totals->moves_one_sided_data && !isnan(network.byte_ns))
        doubts_add(&correction->doubts, "what_if",
                   "Puts, gets and accumulates keep their recorded times at any bandwidth.");
    if (options->host_count > 1 && !correction->model->several_hosts && isnan(network.latency_ns) &&
        isnan(network.byte_ns) && !(table && table_network(table, TABLE_BETWEEN_NODES)))
        doubts_add(
            &correction->doubts, "allocation",
            "The run was on one host, so messages between hosts are taken to be as fast as its "
            "own. Give --latency and --bandwidth, or a table that was measured between nodes.");
}

static int list_hotspots(struct explanation *explanation, struct activities *activities,
                         struct error *error)
{
    if (activities_finish(activities, explanation->correction->regions, error))
        return -1;
    return attribute_run(explanation, activities) ? 0 : error_set(error, "out of memory");
}

static int survey_sums(struct explanation *explanation, struct activities *activities,
                       const struct explanation_options *options, struct error *error)
{
    struct recording *recording = activities->codes.recording;
    struct correction_options correcting = options->correction;
    correcting.output = NULL;
    if (!(explanation->correction = correction_create(recording, &correcting, error)) ||
        list_hotspots(explanation, activities, error))
        return -1;
    doubts_drop(&explanation->correction->doubts, "bounds");
    return explanation->hotspots.source == HOTSPOTS_NONE ? refuse_sums(recording, error) : 0;
}

/* Why the ranks must take their turns in order, or NULL. */
static const char *find_obstacle(const struct activities *activities,
                                 const struct explanation_options *options)
{
    return activities->in_steps  ? "hotspots and regions are compared between ranks at each wait"
           : options->graph      ? "a task graph is drawn by one"
           : options->host_count ? "ranks are allocated to hosts by one"
                                 : NULL;
}

static int survey(struct explanation *explanation, struct baseline *baseline,
                  struct activities *activities, const struct explanation_options *options,
                  struct error *error)
{
    struct recording *recording = baseline->recording;
    const char *obstacle = find_obstacle(activities, options);
    if (obstacle && recording->workers)
        return recording_need_order(recording, obstacle, error);
    recording->runs_freely &= !obstacle;
    if (options->graph &&
        !(explanation->graph = graph_create(recording, explanation->places, options->graph_level)))
        return error_set(error, "out of memory");
    struct totals totals = {recording, explanation->places, explanation->graph, activities,
                            .path = plan_path(recording, options)};
    struct replay_observer observer;
    struct correction_options correcting = options->correction;
    correcting.output = NULL;
    correcting.observer = &observer;
    totals.slowing = model_assume_slowing(recording, options->correction.table);
    int result = totals_open(&totals, &observer, error);
    observer.next = options->correction.observer;
    if (!result && !(explanation->correction = correction_create(recording, &correcting, error)))
        result = -1;
    if (!result)
        result = totals_finish(&totals, explanation->correction->replay, error);
    bool leads = workers_lead(recording->workers);
    if (!result && leads && !findings_list(explanation, &totals))
        result = error_set(error, "out of memory");
    if (!result && leads && !(result = list_hotspots(explanation, activities, error)) &&
        !attribute_findings(explanation, &totals))
        result = error_set(error, "out of memory");
    baseline->correction = explanation->correction;
    if (!result)
        add_doubts(explanation->correction, &totals, options);
    totals_close(&totals);
    return result;
}

static int predict(struct explanation *explanation, const struct baseline *baseline,
                   const struct explanation_options *options, struct error *error)
{
    const struct supposition *supposition = options->supposition;
    if (!workers_lead(baseline->recording->workers))
        return orders_follow(baseline, error);
    if (what_if_list(explanation, baseline, options, error) ||
        orders_give(baseline, NULL, 0, error))
        return -1;
    if (!options->host_count)
        return 0;
    if (!(explanation->allocation = calloc(1, sizeof *explanation->allocation)))
        return error_set(error, "out of memory");
    explanation->allocation->hosts = options->hosts;
    explanation->allocation->host_count = options->host_count;
    return allocation_search(baseline, explanation->ranks, what_if_network(supposition),
                             explanation->allocation, error);
}

static int explain(struct explanation *explanation, struct recording *recording,
                   const struct explanation_options *options, struct error *error)
{
    struct baseline baseline = {.recording = recording, .options = &options->correction};
    explanation->is_traced = is_traced(recording);
    explanation->places = baseline.places = places_create(recording, options->libraries, error);
    struct activities *activities =
        baseline.places ? activities_create(recording, places_source_lines(baseline.places), error)
                        : NULL;
    int result = !activities ? -1
                 : explanation->is_traced
                     ? survey(explanation, &baseline, activities, options, error)
                     : survey_sums(explanation, activities, options, error);
    activities_destroy(activities);
    return result || !explanation->is_traced ? result
                                             : predict(explanation, &baseline, options, error);
}

struct explanation *explanation_create(struct recording *recording,
                                       const struct explanation_options *options,
                                       struct error *error)
{
    static const struct explanation_options defaults;
    options = options ? options : &defaults;
    if (check_options(recording, options, error))
        return NULL;
    struct explanation *explanation = calloc(1, sizeof *explanation);
    if (explanation ? explain(explanation, recording, options, error)
                    : error_set(error, "out of memory")) {
        explanation_destroy(explanation);
        return NULL;
    }
    return explanation;
}

void explanation_destroy(struct explanation *explanation)
{
    if (!explanation)
        return;
    correction_destroy(explanation->correction);
    free(explanation->hotspots.items);
    free(explanation->waits);
    free(explanation->rank_parts);
    free(explanation->hotspot_parts);
    free(explanation->steps);
    free(explanation->segments);
    free(explanation->imbalances);
    free(explanation->overlaps);
    free(explanation->ranks);
    free(explanation->what_ifs);
    if (explanation->allocation)
        free(explanation->allocation->rank_hosts);
    free(explanation->allocation);
    graph_destroy(explanation->graph);
    places_destroy(explanation->places);
    free(explanation);
}
