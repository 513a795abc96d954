#include "analysis/explain/what_if.h"

#include "analysis/explain/places.h"

#include <stdlib.h>

/* Caches, clock rates and MPI's protocols do not stay as they were: this share of the change. */
#define MODEL_ERROR 0.05
#define NETWORK_MODEL_ERROR 0.25 /* three numbers describe a network only roughly */

static struct supposed_run forecast_of(const struct baseline *baseline,
                                       const struct replay_change *change,
                                       struct replayed_span span)
{
    double share =
        isnan(change->latency_ns) && isnan(change->byte_ns) ? MODEL_ERROR : NETWORK_MODEL_ERROR;
    const struct correction *correction = baseline->correction;
    double gain_s[LINE_COUNT];
    for (int line = 0; line < LINE_COUNT; line++)
        gain_s[line] = (baseline->span.net_end_ns[line] - span.net_end_ns[line]) * SECONDS;
    double best_s = gain_s[LINE_BEST], net_s = correction->net_s - best_s;
    double error_s = (share + correction->unsure_share) * fabs(best_s);
    return (struct supposed_run){
        .net_s = {net_s, fmax(fmin(correction->net_low_s - gain_s[LINE_LOW], net_s) - error_s, 0),
                  fmax(correction->net_high_s - gain_s[LINE_HIGH], net_s) + error_s},
        .gain_s = {best_s, fmin(fmin(gain_s[LINE_LOW], gain_s[LINE_HIGH]), best_s) - error_s,
                   fmax(fmax(gain_s[LINE_LOW], gain_s[LINE_HIGH]), best_s) + error_s},
    };
}

int what_if_changed(const struct baseline *baseline, const struct replay_change *change,
                    const struct replay_observer *observer, struct supposed_run *forecast,
                    struct error *error)
{
    size_t count = baseline->recording->rank_count;
    struct replayed_rank *ranks = calloc(count, sizeof *ranks);
    struct replay_observer watching = {baseline->options->context,
                                       .progress = baseline->options->progress};
    struct replay_counts counts;
    int result = ranks ? replay_run_changed(baseline->recording, baseline->options->table, change,
                                            observer ? observer : &watching, ranks, &counts, error)
                       : error_set(error, "out of memory");
    if (!result)
        *forecast = forecast_of(baseline, change, replay_span(ranks, count));
    for (size_t rank = 0; !result && rank < count; rank++)
        forecast->mean_rank_s += fmax(ranks[rank].end.net_ns[LINE_BEST] - ranks[rank].start_ns, 0) *
                                 SECONDS / (double)count;
    free(ranks);
    return result;
}

struct replay_change what_if_network(const struct supposition *supposition)
{
    return (struct replay_change){
        .latency_ns = supposition ? supposition->latency_s / SECONDS : NAN,
        .overhead_ns = supposition && supposition->send_overhead_s > 0
                           ? supposition->send_overhead_s / SECONDS
                           : NAN,
        .byte_ns = supposition ? 1 / SECONDS / supposition->bandwidth_bytes_per_s : NAN,
    };
}

struct excuses {
    struct places *places;
    size_t count;
    enum excuse *by_place;
};

static enum excuse excuse_call(void *context, uint32_t function, uint32_t site)
{
    const struct excuses *excuses = context;
    const struct place *place = places_find(excuses->places, function, site);
    return place && place->number < excuses->count ? excuses->by_place[place->number] : EXCUSE_NONE;
}

static struct excuses excuse_none(const struct baseline *baseline)
{
    size_t count = places_count(baseline->places);
    return (struct excuses){baseline->places, count, calloc(count, sizeof(enum excuse))};
}

static int predict(const struct baseline *baseline, const struct replay_change *change,
                   struct what_if *what_if, struct error *error)
{
    struct supposed_run forecast;
    if (what_if_changed(baseline, change, NULL, &forecast, error))
        return -1;
    what_if->net_s = forecast.net_s;
    what_if->gain_s = forecast.gain_s;
    return 0;
}

int what_if_excused(const struct baseline *baseline, const struct place *place, enum excuse excuse,
                    struct what_if *what_if, struct error *error)
{
    struct excuses excuses = excuse_none(baseline);
    if (!excuses.by_place)
        return error_set(error, "out of memory");
    excuses.by_place[place->number] = excuse;
    struct replay_change change = what_if_network(NULL);
    change.excuse = excuse_call;
    change.context = &excuses;
    *what_if = (struct what_if){WHAT_IF_NO_WAIT, .place = place};
    int result = predict(baseline, &change, what_if, error);
    free(excuses.by_place);
    return result;
}

int what_if_balanced(const struct baseline *baseline, const struct explained_rank *ranks,
                     double mean_s, struct what_if *what_if, struct error *error)
{
    double *slowness = calloc(baseline->recording->rank_count, sizeof *slowness);
    if (!slowness)
        return error_set(error, "out of memory");
    for (size_t rank = 0; rank < baseline->recording->rank_count; rank++)
        slowness[rank] = mean_s / ranks[rank].work_s.value;
    struct replay_change change = what_if_network(NULL);
    change.slowness = slowness;
    *what_if = (struct what_if){.kind = WHAT_IF_BALANCED};
    int result = predict(baseline, &change, what_if, error);
    free(slowness);
    return result;
}

static int excuse_matches(struct excuses *excuses, const char *text, struct error *error)
{
    enum {
        NAMED_PLACES = 12,
    };
    bool found = false;
    for (size_t number = 0; number < excuses->count; number++)
        if (place_matches(places_at(excuses->places, number), text)) {
            excuses->by_place[number] = EXCUSE_WAIT;
            found = true;
        }
    if (found)
        return 0;
    error_format(error, "no call that can wait is at '%.200s'; the run has", text);
    for (size_t number = 0; number < excuses->count && number < NAMED_PLACES; number++)
        error_append(error, "%s %s", number ? "," : "",
                     place_spell(places_at(excuses->places, number)).text);
    if (excuses->count > NAMED_PLACES)
        error_append(error, " and %zu more", excuses->count - NAMED_PLACES);
    return -1;
}

int what_if_supposed(const struct baseline *baseline, const struct supposition *supposition,
                     struct what_if *what_if, struct error *error)
{
    size_t rank_count = baseline->recording->rank_count;
    struct excuses excuses = excuse_none(baseline);
    double *slowness = calloc(rank_count, sizeof *slowness);
    int result = excuses.by_place && slowness ? 0 : error_set(error, "out of memory");
    for (size_t index = 0; !result && index < supposition->without_wait_count; index++)
        result = excuse_matches(&excuses, supposition->without_waits[index], error);
    for (size_t rank = 0; !result && rank < rank_count; rank++)
        slowness[rank] = 1;
    for (size_t index = 0; !result && index < supposition->faster_rank_count; index++)
        slowness[supposition->faster_ranks[index].rank] /= supposition->faster_ranks[index].factor;
    struct replay_change change = what_if_network(supposition);
    change.excuse = supposition->without_wait_count ? excuse_call : NULL;
    change.context = &excuses;
    change.slowness = slowness;
    *what_if = (struct what_if){WHAT_IF_SUPPOSED, .supposition = supposition};
    result = result ? result : predict(baseline, &change, what_if, error);
    free(excuses.by_place);
    free(slowness);
    return result;
}
