#include "analysis/explain/explain.h"

#include "analysis/explain/allocate.h"
#include "analysis/explain/findings.h"
#include "analysis/explain/graph.h"
#include "core/files/table.h"

#include <stdlib.h>

enum {
    SUGGESTED_CALLS = 20000000, /* replayed for suggestions, in all */
    SUGGESTED_WAITS = 3,
};

#define SUGGESTED_SHARE 0.01 /* of the run: less is not worth a replay */
#define PEER_SHARE 0.25      /* of the mean rank's computation */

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

static int check_options(const struct recording *recording,
                         const struct explanation_options *options, struct error *error)
{
    if (recording->detail && recording->detail != DETAIL_TRACE)
        return error_set(error,
                         "%s holds the sums of '%s', and only a trace tells who waited for whom: "
                         "record with -m trace",
                         recording->path, recording->label);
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

static struct trail plan_trail(const struct recording *recording,
                               const struct explanation_options *options)
{
    bool whole = !(options->to_ns > options->from_ns);
    struct trail trail = {.most_segments = options->most_segments,
                          .from_ns = whole ? -INFINITY : options->from_ns,
                          .to_ns = whole ? INFINITY : options->to_ns};
    if (!trail.most_segments && options->graph)
        trail.most_segments = 4 * (size_t)GRAPH_MAX_TASKS;
    recording_span_ns(recording, &trail.first_ns, &trail.last_ns);
    trail.first_ns = fmax(isnan(trail.first_ns) ? 0 : trail.first_ns, trail.from_ns);
    trail.last_ns = isfinite(trail.to_ns) ? fmin(trail.last_ns, trail.to_ns) : trail.last_ns;
    return trail;
}

static void doubt_ring(struct correction *correction, const struct recording *recording)
{
    bool ring = false;
    for (size_t index = 0; index < recording->stream_count; index++)
        ring |= recording->streams[index].lost_start;
    if (ring)
        doubts_add(&correction->doubts, "ring",
                   "The time whose calls were overwritten is shown as computation from MPI_Init, "
                   "and its waits are missing.");
}

static void doubt_predictions(struct correction *correction, const struct books *books,
                              const struct explanation_options *options)
{
    struct replay_change network = what_if_network(options->supposition);
    const struct table *table = options->correction.table;
    bool one_host = true;
    for (size_t rank = 0; rank < books->recording->rank_count; rank++)
        one_host &= books->recording->ranks[rank].host == books->recording->ranks->host;
    if (books->moves_one_sided_data && !isnan(network.byte_ns))
        doubts_add(&correction->doubts, "what_if",
                   "Puts, gets and accumulates keep their recorded times at any bandwidth.");
    if (options->host_count > 1 && one_host && isnan(network.latency_ns) &&
        isnan(network.byte_ns) && !(table && table_network(table, TABLE_BETWEEN_NODES)))
        doubts_add(
            &correction->doubts, "allocation",
            "The run was on one host, so messages between hosts are taken to be as fast as its "
            "own. Give --latency and --bandwidth, or a table that was measured between nodes.");
}

static int survey(struct explanation *explanation, struct baseline *baseline,
                  const struct explanation_options *options, struct error *error)
{
    struct recording *recording = baseline->recording;
    if (!(baseline->places = explanation->places = places_create(recording, error)))
        return -1;
    if (options->graph &&
        !(explanation->graph = graph_create(recording, explanation->places, options->graph_level)))
        return error_set(error, "out of memory");
    struct books books = {recording, options->correction.observer, explanation->places,
                          explanation->graph, .trail = plan_trail(recording, options)};
    struct replay_observer observer;
    struct correction_options correcting = options->correction;
    correcting.output = NULL;
    correcting.observer = &observer;
    int result = books_open(&books, &observer, error);
    if (!result && !(explanation->correction = correction_create(recording, &correcting, error)))
        result = -1;
    if (!result && (books.out_of_memory || !findings_list(explanation, &books)))
        result = error_set(error, "out of memory");
    baseline->correction = explanation->correction;
    baseline->span = books.span;
    if (!result)
        doubt_ring(explanation->correction, recording);
    if (!result)
        doubt_predictions(explanation->correction, &books, options);
    books_close(&books);
    return result;
}

static bool is_suggested(const struct explanation *explanation, const struct place *place)
{
    for (size_t index = 0; index < explanation->what_if_count; index++)
        if (explanation->what_ifs[index].place == place)
            return true;
    return false;
}

/* No overlap gains more than if the calls cost nothing at all. */
static int tighten_overlap(const struct baseline *baseline, struct overlap *overlap,
                           struct error *error)
{
    struct what_if free_of_cost;
    if (what_if_excused(baseline, overlap->place, EXCUSE_CALL, &free_of_cost, error))
        return -1;
    struct estimate *most_s = &overlap->most_gain_s, gain_s = free_of_cost.gain_s;
    *most_s = (struct estimate){fmin(most_s->value, fmax(gain_s.value, 0)),
                                fmin(most_s->low, fmax(gain_s.low, 0)),
                                fmin(most_s->high, fmax(gain_s.high, 0))};
    overlap->replayed = true;
    return 0;
}

/* A rank that hardly computes has another job than the rest, and no place to put more. */
static bool can_be_balanced(const struct explanation *explanation)
{
    for (size_t rank = 0; rank < explanation->correction->rank_count; rank++)
        if (!(explanation->ranks[rank].work_s.value > PEER_SHARE * explanation->imbalance.mean_s))
            return false;
    return true;
}

static int suggest(struct explanation *explanation, const struct baseline *baseline, size_t replays,
                   struct error *error)
{
    size_t affordable = SUGGESTED_CALLS / (explanation->correction->calls + 1);
    double least_s = SUGGESTED_SHARE * explanation->correction->net_s;
    replays = replays < affordable ? replays : affordable;
    for (size_t index = 0, count = 0;
         index < explanation->wait_count && replays && count < SUGGESTED_WAITS; index++) {
        const struct wait_finding *wait = &explanation->waits[index];
        if (!(wait->net_s.value > least_s) || is_suggested(explanation, wait->place))
            continue;
        if (what_if_excused(baseline, wait->place, EXCUSE_WAIT,
                            &explanation->what_ifs[explanation->what_if_count++], error))
            return -1;
        count++;
        replays--;
    }
    if (replays && explanation->imbalance.net_s.value > least_s && can_be_balanced(explanation)) {
        if (what_if_balanced(baseline, explanation->ranks, explanation->imbalance.mean_s,
                             &explanation->what_ifs[explanation->what_if_count++], error))
            return -1;
        replays--;
    }
    for (size_t index = 0; index < explanation->overlap_count && index < replays; index++)
        if (explanation->overlaps[index].most_gain_s.value > least_s &&
            tighten_overlap(baseline, &explanation->overlaps[index], error))
            return -1;
    return 0;
}

static int predict(struct explanation *explanation, const struct baseline *baseline,
                   const struct explanation_options *options, struct error *error)
{
    const struct supposition *supposition = options->supposition;
    if (!(explanation->what_ifs = calloc(2 + SUGGESTED_WAITS, sizeof *explanation->what_ifs)))
        return error_set(error, "out of memory");
    /* With hosts, a network alone is no change of its own. */
    if (supposition &&
        (!options->host_count ||
         supposition->without_wait_count + supposition->faster_rank_count) &&
        what_if_supposed(baseline, supposition,
                         &explanation->what_ifs[explanation->what_if_count++], error))
        return -1;
    if (suggest(explanation, baseline, options->suggestions, error))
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

struct explanation *explanation_create(struct recording *recording,
                                       const struct explanation_options *options,
                                       struct error *error)
{
    static const struct explanation_options defaults;
    options = options ? options : &defaults;
    if (check_options(recording, options, error))
        return NULL;
    struct explanation *explanation = calloc(1, sizeof *explanation);
    struct baseline baseline = {.recording = recording, .options = &options->correction};
    if (explanation ? survey(explanation, &baseline, options, error) ||
                          predict(explanation, &baseline, options, error)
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
    free(explanation->waits);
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
