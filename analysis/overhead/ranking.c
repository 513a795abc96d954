#include "analysis/overhead/ranking.h"

#include <stdlib.h>
#include <string.h>

bool ranking_is_control(const struct cell *cell)
{
    return !strcmp(cell->monitor, SURVEY_CONTROL);
}

static int compare_places(const void *first, const void *second)
{
    const struct cell *one = first, *other = second;
    if (ranking_is_control(one) || ranking_is_control(other))
        return ranking_is_control(other) - ranking_is_control(one);
    return (one->typical_ns.mean > other->typical_ns.mean) -
           (one->typical_ns.mean < other->typical_ns.mean);
}

void ranking_fill(struct ranking *ranking, const struct view *view)
{
    const char *name;
    json_t *monitor;
    *ranking = (struct ranking){.view = view, .first = view->cells};
    for (const struct cell *cell = view->cells; cell < view->cells + view->count; cell++)
        if (!strcmp(ranking->first->op, "probe") && cell->ranks == ranking->first->ranks &&
            !ranking->second && strcmp(cell->placement, "self") != 0)
            ranking->second = cell;
    json_object_foreach (view->survey->monitors, name, monitor) {
        const struct cell *cell = survey_find(view->survey, name, ranking->first);
        if (cell && ranking->count < SUITE_MAX_MONITORS)
            ranking->places[ranking->count++] = *cell;
    }
    qsort(ranking->places, ranking->count, sizeof *ranking->places, compare_places);
}

static double sure_overhead_ns(const struct ranking *ranking, const struct cell *like)
{
    const struct cell *dearest =
        survey_find(ranking->view->survey, ranking->places[ranking->count - 1].monitor, like);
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
