#include "analysis/overhead/comparison.h"

#include "analysis/overhead/rows.h"
#include "analysis/overhead/skampi.h"
#include "core/files/document.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool is_file(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* An environment may hold secrets, so its values are not shown. */
static void warn_of_redefinition(struct survey *survey, const char *name, const json_t *older)
{
    const json_t *newer = json_object_get(survey->monitors, name);
    if (!newer || json_equal(older, newer))
        return;
    if (json_equal(json_object_get(older, "spec"), json_object_get(newer, "spec")))
        survey_warn(survey, "the results differ in the env or driver of %s", name);
    else
        survey_warn(survey, "the results differ in the spec of %s: '%s', then '%s'", name,
                    document_text(older, "spec"), document_text(newer, "spec"));
}

static void inherit_warnings(struct comparison *comparison)
{
    const char *key;
    json_t *value;
    json_object_update_missing(comparison->survey->warnings, comparison->older->warnings);
    json_object_foreach (comparison->older->failures, key, value)
        survey_warn(comparison->survey, "%s failed in the older results", key);
    json_object_foreach (comparison->older->monitors, key, value)
        warn_of_redefinition(comparison->survey, key, value);
    key = survey_difference(comparison->older->conditions, comparison->survey->conditions);
    if (key)
        survey_warn(comparison->survey, "the results differ in their %s: '%s', then '%s'", key,
                    document_text(comparison->older->conditions, key),
                    document_text(comparison->survey->conditions, key));
}

static int load(struct comparison *comparison, const char *const paths[2], struct error *error)
{
    comparison->from_skampi = is_file(paths[0]) && is_file(paths[1]);
    if (comparison->from_skampi) {
        comparison->survey = skampi_read(paths[0], paths[1], error);
    } else if (is_file(paths[0]) || is_file(paths[1])) {
        return error_set(error,
                         "%s is a file: give folders of results, or two SKaMPI files, bare and "
                         "monitored",
                         paths[!is_file(paths[0])]);
    } else {
        if (paths[1] && !(comparison->older = survey_read(paths, 1, error)))
            return -1;
        comparison->survey = survey_read(paths + (paths[1] != NULL), 1, error);
    }
    if (comparison->survey && comparison->older)
        inherit_warnings(comparison);
    return comparison->survey ? 0 : -1;
}

static bool admits(const json_t *filter, const char *key, const struct cell *cell)
{
    const json_t *list = json_object_get(filter, key), *item;
    size_t index;
    json_array_foreach (list, index, item)
        if (json_equal(item, json_object_get(account_identity(cell->account),
                                             json_is_string(item) ? "op" : "bytes")))
            return true;
    return !list;
}

static bool is_chosen(const json_t *filter, const struct cell *cell)
{
    return admits(filter, "ops", cell) && (!cell->size_bytes || admits(filter, "bytes", cell));
}

/* Names the monitors, and then the operations, that `one` has and `other` lacks. */
static void warn_of_lone_cells(struct comparison *comparison, const json_t *filter,
                               const struct survey *one, const struct survey *other)
{
    const char *which = one == comparison->older ? "older" : "newer";
    for (const struct cell *cell = one->cells; cell < one->cells + one->cell_count; cell++) {
        if (!is_chosen(filter, cell) || survey_find(other, cell->monitor, cell))
            continue;
        if (!json_object_get(other->monitors, cell->monitor))
            survey_warn(comparison->survey,
                        "%s is left out: only the %s results have it (monitors are matched by "
                        "name, as in -m NAME=SPEC)",
                        cell->monitor, which);
        else if (survey_find(other, SURVEY_CONTROL, cell))
            survey_warn(comparison->survey,
                        "figures of %s are left out: only the %s results have them", cell->monitor,
                        which);
        else
            survey_warn(comparison->survey,
                        "%s is left out at the sizes, ranks or placements that only the %s results "
                        "have",
                        cell->op, which);
    }
}

static int choose_cells(struct comparison *comparison, const json_t *filter, struct error *error)
{
    const struct survey *survey = comparison->survey;
    struct view *view = &comparison->view;
    *view = (struct view){survey, calloc(2 * survey->cell_count, sizeof *view->cells), 0};
    if (!view->cells)
        return error_set(error, "out of memory");
    comparison->judged = view->cells + survey->cell_count;
    for (const struct cell *cell = survey->cells; cell < survey->cells + survey->cell_count;
         cell++) {
        const struct cell *older =
            comparison->older ? survey_find(comparison->older, cell->monitor, cell) : NULL;
        if (!is_chosen(filter, cell) || (comparison->older && !older))
            continue;
        comparison->judged[view->count] = older ? gate_change(older, cell) : *cell;
        view->cells[view->count++] = *cell;
    }
    if (comparison->older) {
        warn_of_lone_cells(comparison, filter, comparison->older, survey);
        warn_of_lone_cells(comparison, filter, survey, comparison->older);
    }
    return view->count ? 0 : error_set(error, "no measurement is left to compare");
}

int comparison_read(struct comparison *comparison, const char *const paths[2], const json_t *filter,
                    const struct limit *limit, struct error *error)
{
    *comparison = (struct comparison){.gated = limit != NULL};
    if (load(comparison, paths, error) < 0 || choose_cells(comparison, filter, error) < 0)
        return -1;
    comparison->gate =
        gate_create(comparison->judged, comparison->view.count, limit ? *limit : (struct limit){0});
    if (limit && !comparison->gate.tested && !json_object_size(comparison->survey->failures))
        return error_set(error, "there is nothing to gate on: it takes two launches of a monitor "
                                "other than none, under one name in all results");
    return 0;
}

void comparison_clear(struct comparison *comparison)
{
    free(comparison->view.cells);
    survey_destroy(comparison->survey);
    survey_destroy(comparison->older);
}

bool comparison_changed(const struct comparison *comparison, const struct cell *change)
{
    struct gate any = comparison->gate;
    any.limit = (struct limit){0};
    struct cell mirrored = *change;
    mirrored.typical_ns.mean *= -1;
    mirrored.amortized_ns.mean *= -1;
    return gate_breach(&any, change) || gate_breach(&any, &mirrored);
}

static int compare_shares(const void *first, const void *second)
{
    const struct cell *one = first, *other = second;
    double share = fabs(one->typical_ns.mean) / one->bare_ns;
    double other_share = fabs(other->typical_ns.mean) / other->bare_ns;
    return (share < other_share) - (share > other_share);
}

bool comparison_breaches(const struct comparison *comparison, const struct cell *cell)
{
    return gate_breach(&comparison->gate, cell) != NULL;
}

size_t comparison_gather(const struct comparison *comparison,
                         bool (*wanted)(const struct comparison *comparison,
                                        const struct cell *cell))
{
    struct cell *cells = comparison->judged;
    size_t count = 0;
    for (size_t index = 0; index < comparison->view.count; index++) {
        struct cell cell = cells[index];
        if (wanted(comparison, &cell)) {
            cells[index] = cells[count];
            cells[count++] = cell;
        }
    }
    qsort(cells, count, sizeof *cells, compare_shares);
    return count;
}

size_t comparison_count_breaches(const struct comparison *comparison)
{
    size_t count = 0;
    for (size_t index = 0; index < comparison->view.count; index++)
        count += comparison_breaches(comparison, &comparison->judged[index]);
    return count;
}

static void add_change(json_t *row, const struct comparison *comparison, const struct cell *change)
{
    const struct cell *older = survey_find(comparison->older, change->monitor, change);
    document_set_estimate(row, "older_overhead_ns",
                          stats_interval(older->typical_ns, STATS_CONFIDENCE));
    document_set_estimate(row, "older_amortized_ns",
                          stats_interval(older->amortized_ns, STATS_CONFIDENCE));
    document_set_estimate(row, "change_ns", stats_interval(change->typical_ns, STATS_CONFIDENCE));
    document_set_estimate(row, "amortized_change_ns",
                          stats_interval(change->amortized_ns, STATS_CONFIDENCE));
    json_object_set_new(row, "changed", json_boolean(comparison_changed(comparison, change)));
}

static json_t *make_rows(const struct comparison *comparison)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < comparison->view.count; index++) {
        const struct cell *cell = &comparison->view.cells[index];
        const struct cell *judged = &comparison->judged[index];
        json_t *row = rows_overhead(cell);
        if (comparison->older)
            add_change(row, comparison, judged);
        if (comparison->gated)
            json_object_set_new(row, "above_limit",
                                json_boolean(gate_breach(&comparison->gate, judged)));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *comparison_json(const struct comparison *comparison)
{
    const struct survey *survey = comparison->survey;
    json_t *document = document_create("mpitare-comparison");
    json_object_set(document, "conditions", survey->conditions);
    json_object_set_new(document, "warnings", rows_keys(survey->warnings));
    json_object_set(document, "failures", survey->failures);
    json_object_set(document, "skipped", survey->skipped);
    if (comparison->older) {
        document_set_count(document, "tested", comparison->gate.tested);
        document_set_number(document, "confidence_percent", 100 * comparison->gate.confidence);
    }
    json_object_set_new(document, "overheads", make_rows(comparison));
    json_object_set_new(document, "fits", rows_fits(survey));
    json_object_set_new(document, "burdens", rows_burdens(survey));
    return document;
}
