#include "analysis/overhead/ranking.h"

#include "core/base/spec.h"
#include "core/files/document.h"

#include <stdlib.h>
#include <string.h>

#define TIMERS_CONFIDENCE 0.999 /* a suite has many monitors, and most have no timer */

static bool is_control(const struct place *place)
{
    return !strcmp(place->cell.monitor, SURVEY_CONTROL);
}

static int compare_places(const void *first, const void *second)
{
    const struct place *one = first, *other = second;
    if (is_control(one) || is_control(other))
        return is_control(other) - is_control(one);
    return (one->score.mean > other->score.mean) - (one->score.mean < other->score.mean);
}

/* How many layers are of the strategy, and how many others and foreign tools there are. */
struct layers {
    size_t own, others;
};

static struct layers count_layers(const json_t *monitor, enum strategy_id strategy)
{
    struct error unused;
    struct spec *spec = spec_create(document_text(monitor, "spec"), &unused);
    struct layers layers = {.others = !spec || spec->foreign};
    for (size_t index = 0; spec && index < spec->layer_count; index++)
        (*(spec->layers[index].strategy == strategy ? &layers.own : &layers.others))++;
    spec_destroy(spec);
    return layers;
}

/* Over all monitors, whose launches differ in speed, so that each is divided by the same. */
static double common_bare_ns(const struct ranking *ranking, const struct cell *like)
{
    double sum_ns = 0;
    for (size_t index = 0; index < ranking->count; index++) {
        const struct cell *cell =
            survey_find(ranking->view->survey, ranking->places[index].cell.monitor, like);
        sum_ns += cell && !isnan(cell->typical_ns.mean) ? cell->bare_ns : NAN;
    }
    return sum_ns / (double)ranking->count;
}

/* Takes the first monitor's cells, which come by operation and then by size. */
static bool is_real_operation(const struct ranking *ranking, const struct cell *cell)
{
    const struct cell *first = ranking->view->cells;
    if (strcmp(cell->monitor, first->monitor) != 0 || cell->ranks != first->ranks ||
        !strcmp(cell->placement, "self"))
        return false;
    for (const struct cell *earlier = first; earlier < cell; earlier++)
        if (earlier->ranks == cell->ranks && !strcmp(earlier->op, cell->op))
            return false;
    return common_bare_ns(ranking, cell) > 0;
}

/*
 * A launch moves all its operations alike, so they are summed within each launch. Where they do not
 * all have the same launches, their errors are added, which can only overstate the sum's.
 */
static struct stats_summary score(const struct ranking *ranking, const char *monitor)
{
    const struct view *view = ranking->view;
    struct stats_summary bound = {.freedom = INFINITY};
    double *sums = NULL;
    size_t launch_count = 0;
    bool are_alike = true;
    for (const struct cell *like = view->cells; like < view->cells + view->count; like++) {
        if (!is_real_operation(ranking, like))
            continue;
        const struct cell *cell = survey_find(view->survey, monitor, like);
        const json_t *launches = json_object_get(cell->account, "typical_ns");
        double weight = 100 / common_bare_ns(ranking, like) / (double)ranking->operation_count;
        bound.mean += weight * cell->typical_ns.mean;
        bound.standard_error += weight * cell->typical_ns.standard_error;
        bound.freedom = fmin(bound.freedom, cell->typical_ns.freedom);
        if (!sums)
            sums = calloc((launch_count = json_array_size(launches)) + 1, sizeof *sums);
        are_alike = are_alike && sums && launch_count && launch_count == json_array_size(launches);
        for (size_t index = 0; are_alike && index < launch_count; index++)
            sums[index] += weight * json_number_value(json_array_get(launches, index));
    }
    struct stats_summary summary = are_alike ? stats_summarize(sums, launch_count) : bound;
    free(sums);
    return summary;
}

/*
 * A timer slows both arms, so pairing misses it. It is measured between launches, whose noise would
 * drown a light probe, so it counts only where it is real or the monitor is known to have one.
 */
static void add_timers(const struct ranking *ranking, struct place *place, const json_t *monitor)
{
    struct stats_summary timers = survey_burden(ranking->view->survey, place->cell.monitor,
                                                place->cell.ranks, "interrupted_percent");
    place->has_timers = !isnan(timers.mean) && (count_layers(monitor, STRATEGY_hotspots).own ||
                                                stats_interval(timers, TIMERS_CONFIDENCE).low > 0);
    timers.mean = -timers.mean;
    if (place->has_timers)
        place->score = stats_difference(place->score, timers);
}

void ranking_fill(struct ranking *ranking, const struct view *view)
{
    const char *name;
    json_t *monitor;
    *ranking = (struct ranking){.view = view, .first = view->cells};
    json_object_foreach (view->survey->monitors, name, monitor) {
        const struct cell *cell = survey_find(view->survey, name, ranking->first);
        if (cell && ranking->count < SUITE_MAX_MONITORS)
            ranking->places[ranking->count++] =
                (struct place){*cell, cell->typical_ns,
                               .watches = count_layers(monitor, STRATEGY_null).others > 0};
    }
    for (const struct cell *cell = view->cells; cell < view->cells + view->count; cell++)
        if (is_real_operation(ranking, cell) && !ranking->operation_count++ &&
            cell != ranking->first)
            ranking->second = cell;
    for (size_t index = 0; ranking->operation_count && index < ranking->count; index++) {
        struct place *place = &ranking->places[index];
        place->score = score(ranking, place->cell.monitor);
        add_timers(ranking, place, json_object_get(view->survey->monitors, place->cell.monitor));
    }
    qsort(ranking->places, ranking->count, sizeof *ranking->places, compare_places);
}

bool ranking_differ(const struct place *one, const struct place *other)
{
    return survey_is_real(stats_difference(one->score, other->score));
}

static double sure_overhead_ns(const struct ranking *ranking, const struct cell *like)
{
    const struct cell *dearest =
        survey_find(ranking->view->survey, ranking->places[ranking->count - 1].cell.monitor, like);
    return dearest ? fmax(stats_interval(dearest->typical_ns, STATS_CONFIDENCE).low, 0) : 0;
}

/* Keeps the order; once the rows are full, the one that the dearest monitor slows least goes. */
static void admit_row(const struct ranking *ranking, const struct cell **chosen, size_t count,
                      const struct cell *cell)
{
    chosen[count < RANKING_MAX_ROWS ? count : RANKING_MAX_ROWS] = cell;
    if (count < RANKING_MAX_ROWS)
        return;
    size_t least = RANKING_MAX_ROWS;
    for (size_t index = 0; index < RANKING_MAX_ROWS; index++)
        if (sure_overhead_ns(ranking, chosen[index]) < sure_overhead_ns(ranking, chosen[least]))
            least = index;
    for (; least < RANKING_MAX_ROWS; least++)
        chosen[least] = chosen[least + 1];
}

size_t ranking_choose_rows(const struct ranking *ranking,
                           const struct cell *chosen[RANKING_MAX_ROWS + 1], bool every_size)
{
    const struct cell *first = ranking->view->cells, *end = first + ranking->view->count;
    size_t count = 0;
    for (const struct cell *cell = first; cell < end && !strcmp(cell->monitor, first->monitor);
         cell++)
        if (strcmp(cell->op, "probe") != 0 && cell->ranks == first->ranks &&
            (every_size || cell == first || strcmp(cell->op, cell[-1].op) != 0))
            admit_row(ranking, chosen, count++, cell);
    return count;
}
