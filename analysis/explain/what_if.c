#include "analysis/explain/what_if.h"

#include "analysis/explain/orders.h"
#include "analysis/explain/places.h"

#include <stdlib.h>

enum {
    SUGGESTED_CALLS = 20000000, /* the run's calls, times its suggestions */
    SUGGESTED_WAITS = 3,
    MOST_SCENARIOS = 16,
    NAMED_PLACES = 12, /* in an error */
};

static bool is_changed(const struct network_change *network)
{
    return network && !(isnan(network->latency_ns) && isnan(network->byte_ns));
}

struct supposed_run what_if_judge(const struct correction *correction, const double *gain_ns,
                                  double error_share)
{
    double best_s = gain_ns[LINE_BEST] * SECONDS, net_s = correction->net_s - best_s;
    double low_s = gain_ns[LINE_LOW] * SECONDS, high_s = gain_ns[LINE_HIGH] * SECONDS;
    double error_s = (error_share + correction->unsure_share) * fabs(best_s);
    return (struct supposed_run){
        .net_s = {net_s, fmax(fmin(correction->net_low_s - low_s, net_s) - error_s, 0),
                  fmax(correction->net_high_s - high_s, net_s) + error_s},
        .gain_s = {best_s, fmin(fmin(low_s, high_s), best_s) - error_s,
                   fmax(fmax(low_s, high_s), best_s) + error_s},
    };
}

static struct supposed_run judge(const struct correction *correction,
                                 const struct scenario *scenario, const struct replayed *replayed,
                                 size_t index)
{
    struct replayed_span before = replayed_span(correction->replay, 0);
    struct replayed_span after = replayed_span(replayed, index);
    double gain_ns[LINE_COUNT];
    FOR_EACH_LINE (line)
        gain_ns[line] = before.net_end_ns[line] - after.net_end_ns[line];
    struct supposed_run run = what_if_judge(
        correction, gain_ns, is_changed(scenario->network) ? WHAT_IF_NETWORK_ERROR : WHAT_IF_ERROR);
    for (size_t rank = 0; rank < replayed->rank_count; rank++)
        run.mean_rank_s +=
            fmax(replayed_end_ns(replayed, index, rank)[LINE_BEST] - replayed->ranks[rank].start_ns,
                 0) *
            SECONDS / (double)replayed->rank_count;
    return run;
}

int what_if_replay(const struct baseline *baseline, const struct scenario *scenarios, size_t count,
                   const struct replay_observer *observer, struct supposed_run *runs,
                   struct error *error)
{
    struct replay_observer watching = {baseline->options->context,
                                       .progress = baseline->options->progress};
    if (orders_give(baseline, scenarios, count, error))
        return -1;
    struct replayed *replayed =
        replay_run(baseline->recording, baseline->correction->model, scenarios, count,
                   observer ? observer : &watching, error);
    if (!replayed)
        return -1;
    for (size_t index = 0; index < count; index++)
        runs[index] = judge(baseline->correction, &scenarios[index], replayed, index);
    replayed_destroy(replayed);
    return 0;
}

struct network_change what_if_network(const struct supposition *supposition)
{
    return (struct network_change){
        .latency_ns = supposition ? supposition->latency_s / SECONDS : NAN,
        .overhead_ns = supposition && supposition->send_overhead_s > 0
                           ? supposition->send_overhead_s / SECONDS
                           : NAN,
        .byte_ns = supposition ? 1 / SECONDS / supposition->bandwidth_bytes_per_s : NAN,
    };
}

/* The calls at one place are excused, or with none those at all that are marked. */
struct excuses {
    struct places *places;
    const struct place *place;
    enum excuse excuse;
    bool *marked;
    size_t place_count;
};

static enum excuse excuse_call(void *context, const struct caller *caller)
{
    const struct excuses *excuses = context;
    const struct place *place = places_find(excuses->places, caller->function, caller->site);
    bool excused = excuses->place ? place == excuses->place
                                  : place && place->number < excuses->place_count &&
                                        excuses->marked[place->number];
    return excused ? excuses->excuse : EXCUSE_NONE;
}

/* The what-ifs' scenarios come first, and then those that tighten overlaps. */
struct agenda {
    struct explanation *explanation;
    const struct baseline *baseline;
    size_t count;
    struct scenario scenarios[MOST_SCENARIOS];
    struct excuses excuses[MOST_SCENARIOS];
    struct overlap *overlaps[MOST_SCENARIOS];
    struct network_change network;
    double *supposed_slowness;
};

static struct scenario *add_what_if(struct agenda *agenda, struct what_if what_if)
{
    agenda->explanation->what_ifs[agenda->explanation->what_if_count++] = what_if;
    return &agenda->scenarios[agenda->count++];
}

static void excuse_last(struct agenda *agenda, const struct place *place, enum excuse excuse)
{
    struct excuses *excuses = &agenda->excuses[agenda->count - 1];
    excuses->places = agenda->baseline->places;
    excuses->place = place;
    excuses->excuse = excuse;
    agenda->scenarios[agenda->count - 1].excuse = excuse_call;
    agenda->scenarios[agenda->count - 1].context = excuses;
}

static int mark_matches(struct excuses *excuses, const char *text, struct error *error)
{
    bool found = false;
    for (size_t number = 0; number < excuses->place_count; number++)
        if (place_matches(places_at(excuses->places, number), text))
            found = excuses->marked[number] = true;
    if (found)
        return 0;
    error_format(error, "no call that can wait is at '%.200s'; the run has", text);
    for (size_t number = 0; number < excuses->place_count && number < NAMED_PLACES; number++)
        error_append(error, "%s %s", number ? "," : "",
                     place_spell(places_at(excuses->places, number)).text);
    if (excuses->place_count > NAMED_PLACES)
        error_append(error, " and %zu more", excuses->place_count - NAMED_PLACES);
    return -1;
}

static int suppose(struct agenda *agenda, const struct supposition *supposition,
                   struct error *error)
{
    struct scenario *scenario =
        add_what_if(agenda, (struct what_if){WHAT_IF_SUPPOSED, .supposition = supposition});
    if (supposition->without_wait_count)
        excuse_last(agenda, NULL, EXCUSE_WAIT);
    for (size_t index = 0; index < supposition->without_wait_count; index++)
        if (mark_matches(agenda->excuses, supposition->without_waits[index], error))
            return -1;
    double *slowness = agenda->supposed_slowness;
    for (size_t rank = 0; rank < agenda->baseline->recording->rank_count; rank++)
        slowness[rank] = 1;
    for (size_t index = 0; index < supposition->faster_rank_count; index++)
        slowness[supposition->faster_ranks[index].rank] /= supposition->faster_ranks[index].factor;
    scenario->slowness = slowness;
    agenda->network = what_if_network(supposition);
    scenario->network = is_changed(&agenda->network) ? &agenda->network : NULL;
    return 0;
}

static bool is_suggested(const struct explanation *explanation, const struct place *place)
{
    for (size_t index = 0; index < explanation->what_if_count; index++)
        if (explanation->what_ifs[index].place == place)
            return true;
    return false;
}

static void suggest(struct agenda *agenda, size_t wanted)
{
    struct explanation *explanation = agenda->explanation;
    size_t affordable = SUGGESTED_CALLS / (explanation->correction->calls + 1);
    size_t first = agenda->count, end = first + (wanted < affordable ? wanted : affordable);
    end = end < MOST_SCENARIOS ? end : MOST_SCENARIOS;
    double least_s = SUGGESTED_SHARE * explanation->correction->net_s;
    for (size_t index = 0; index < explanation->wait_count && agenda->count < end &&
                           agenda->count < first + SUGGESTED_WAITS;
         index++) {
        const struct wait_finding *wait = &explanation->waits[index];
        if (!(wait->net_s.value > least_s) || is_suggested(explanation, wait->place))
            continue;
        add_what_if(agenda, (struct what_if){WHAT_IF_NO_WAIT, .place = wait->place});
        excuse_last(agenda, wait->place, EXCUSE_WAIT);
    }
    for (size_t index = 0, room = end - agenda->count;
         index < explanation->overlap_count && index < room; index++)
        if (explanation->overlaps[index].most_gain_s.value > least_s) {
            agenda->overlaps[agenda->count++] = &explanation->overlaps[index];
            excuse_last(agenda, explanation->overlaps[index].place, EXCUSE_CALL);
        }
}

/* No overlap gains more than if the calls cost nothing at all. */
static void tighten(struct overlap *overlap, struct estimate gain_s)
{
    struct estimate *most_s = &overlap->most_gain_s;
    *most_s = (struct estimate){fmin(most_s->value, fmax(gain_s.value, 0)),
                                fmin(most_s->low, fmax(gain_s.low, 0)),
                                fmin(most_s->high, fmax(gain_s.high, 0))};
    overlap->replayed = true;
}

/* A call that never waits cannot slow the run, whatever the flights that the replay assumes. */
static void conclude(struct what_if *what_if, const struct correction *correction,
                     struct supposed_run run)
{
    what_if->net_s = run.net_s;
    what_if->gain_s = run.gain_s;
    if (what_if->kind != WHAT_IF_NO_WAIT)
        return;
    what_if->net_s.value = fmin(run.net_s.value, correction->net_s);
    what_if->net_s.low = fmin(run.net_s.low, correction->net_s);
    what_if->gain_s = (struct estimate){fmax(run.gain_s.value, 0), fmax(run.gain_s.low, 0),
                                        fmax(run.gain_s.high, 0)};
}

static int work_through(struct agenda *agenda, const struct explanation_options *options,
                        struct error *error)
{
    const struct supposition *supposition = options->supposition;
    /* With hosts, a network alone is no change of its own. */
    if (supposition &&
        (!options->host_count ||
         supposition->without_wait_count + supposition->faster_rank_count) &&
        suppose(agenda, supposition, error))
        return -1;
    suggest(agenda, options->suggestions);
    struct supposed_run runs[MOST_SCENARIOS];
    if (agenda->count &&
        what_if_replay(agenda->baseline, agenda->scenarios, agenda->count, NULL, runs, error))
        return -1;
    struct explanation *explanation = agenda->explanation;
    for (size_t index = 0; index < agenda->count; index++)
        if (agenda->overlaps[index])
            tighten(agenda->overlaps[index], runs[index].gain_s);
        else
            conclude(&explanation->what_ifs[index], explanation->correction, runs[index]);
    if (options->suggestions &&
        explanation->imbalance.net_s.value > SUGGESTED_SHARE * explanation->correction->net_s)
        explanation->what_ifs[explanation->what_if_count++] = explanation->balanced;
    return 0;
}

int what_if_list(struct explanation *explanation, const struct baseline *baseline,
                 const struct explanation_options *options, struct error *error)
{
    size_t rank_count = baseline->recording->rank_count,
           place_count = places_count(baseline->places);
    double *slowness = calloc(rank_count, sizeof *slowness);
    bool *marked = calloc(place_count, sizeof *marked);
    explanation->what_ifs = calloc(MOST_SCENARIOS + 1, sizeof *explanation->what_ifs);
    int result =
        slowness && marked && explanation->what_ifs ? 0 : error_set(error, "out of memory");
    if (!result)
        result = work_through(
            &(struct agenda){explanation, baseline,
                             .excuses = {{.marked = marked, .place_count = place_count}},
                             .supposed_slowness = slowness},
            options, error);
    free(slowness);
    free(marked);
    return result;
}
