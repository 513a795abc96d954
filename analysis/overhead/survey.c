#include "analysis/overhead/survey.h"

#include "analysis/overhead/rows.h"
#include "core/files/document.h"
#include "core/files/results.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define EACH_OBJECT(survey)                                                                        \
    {                                                                                              \
        &(survey)->conditions, &(survey)->sources, &(survey)->monitors, &(survey)->warnings,       \
            &(survey)->failures, &(survey)->skipped, &(survey)->overheads, &(survey)->fits,        \
            &(survey)->costs, &(survey)->burdens, &(survey)->counts, &(survey)->links,             \
            &(survey)->transfers, &(survey)->regions, NULL                                         \
    }

struct survey *survey_create(void)
{
    struct survey *survey = calloc(1, sizeof *survey);
    if (!survey)
        return NULL;
    json_t **objects[] = EACH_OBJECT(survey);
    for (size_t index = 0; objects[index]; index++)
        *objects[index] = json_object();
    return survey;
}

void survey_destroy(struct survey *survey)
{
    if (!survey)
        return;
    json_t **objects[] = EACH_OBJECT(survey);
    for (size_t index = 0; objects[index]; index++)
        json_decref(*objects[index]);
    free(survey->cells);
    free(survey);
}

void survey_warn(struct survey *survey, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_t *valid = document_string(text);
    json_object_set_new(survey->warnings, json_string_value(valid), json_true());
    json_decref(valid);
}

static struct stats_summary own_burden(const struct survey *survey, const char *monitor,
                                       size_t ranks, const char *name)
{
    json_t *identity = json_pack("{ss sI}", "monitor", monitor, "ranks", (json_int_t)ranks);
    return account_summary(ledger_find(survey->burdens, identity), name);
}

struct stats_summary survey_burden(const struct survey *survey, const char *monitor, size_t ranks,
                                   const char *name)
{
    return stats_difference(own_burden(survey, monitor, ranks, name),
                            own_burden(survey, SURVEY_CONTROL, ranks, name));
}

bool survey_is_real(struct stats_summary summary)
{
    struct estimate estimate = stats_interval(summary, STATS_CONFIDENCE);
    return estimate.low > 0 || estimate.high < 0;
}

static const char *const binding_conditions[] = {"mpi_library", "processor", "timer",
                                                 "buffers",     "start",     NULL};

const char *survey_difference(const json_t *conditions, const json_t *other)
{
    for (const char *const *key = binding_conditions; *key; key++)
        if (strcmp(document_text(conditions, *key), document_text(other, *key)) != 0)
            return *key;
    return NULL;
}

static int merge_conditions(struct survey *survey, json_t *conditions, const json_t *suite,
                            struct error *error)
{
    document_set_text(conditions, "buffers", document_text(suite, "buffers"));
    document_set_text(conditions, "start", document_text(suite, "start"));
    if (!json_object_size(survey->conditions)) {
        for (const char *const *key = binding_conditions; *key; key++)
            document_set_text(survey->conditions, *key, document_text(conditions, *key));
        document_set_text(survey->conditions, "topology", document_text(conditions, "topology"));
        json_object_set_new(survey->conditions, "hosts", json_object());
    }
    const char *key = survey_difference(survey->conditions, conditions);
    if (key)
        return error_set(error,
                         "it does not belong with the other results: its %s is '%s', not '%s'", key,
                         document_text(conditions, key), document_text(survey->conditions, key));
    size_t index;
    const json_t *host;
    json_array_foreach (json_object_get(conditions, "hosts"), index, host)
        json_object_set_new(json_object_get(survey->conditions, "hosts"), json_string_value(host),
                            json_true());
    return 0;
}

static int take_launch(struct survey *survey, const json_t *manifest, struct launch_id id,
                       const json_t *launch, struct error *error)
{
    const json_t *group = json_array_get(json_object_get(manifest, "groups"), id.group);
    const struct launch_context context = {
        .monitor = document_text(json_array_get(results_monitors(manifest), id.monitor), "monitor"),
        .ranks = document_count(group, "ranks"),
        .threaded = json_is_true(json_object_get(group, "threaded")),
    };
    if (json_object_get(launch, "failure")) {
        if (!id.gauged)
            document_set_text(survey->failures, context.monitor, document_text(launch, "failure"));
        else
            survey_warn(survey, "%s cannot be gauged, so its costs are from pairing alone: %s",
                        context.monitor, document_text(launch, "failure"));
        return 0;
    }
    json_t *conditions = json_object_get(launch, "conditions");
    if (!json_is_object(conditions) || !json_is_array(json_object_get(launch, "cells")))
        return error_set(error, "damaged: it needs \"conditions\" and \"cells\"");
    if (merge_conditions(survey, conditions, json_object_get(manifest, "suite"), error) < 0)
        return -1;
    if (!id.gauged)
        return survey_add_launch(survey, launch, &context, error);
    survey_add_gauged(survey, launch, &context);
    return 0;
}

/* 1 if it was there, 0 if not, -1 on failure. */
static int read_launch(struct survey *survey, const char *folder, const json_t *manifest,
                       struct launch_id id, struct error *error)
{
    json_t *launch;
    int result = results_read_launch(folder, id, &launch, error);
    if (!launch)
        return result;
    result = take_launch(survey, manifest, id, launch, error);
    json_decref(launch);
    char path[PATH_MAX];
    if (result < 0 && results_launch_path(folder, id, path, error) == 0)
        error_format_place(error, "%s", path);
    return result < 0 ? -1 : 1;
}

static int read_launches(struct survey *survey, const char *folder, const json_t *manifest,
                         struct error *error)
{
    const json_t *monitors = results_monitors(manifest);
    size_t missing = 0;
    struct launch_id id;
    for (id.monitor = 0; id.monitor < json_array_size(monitors); id.monitor++) {
        const char *name = document_text(json_array_get(monitors, id.monitor), "monitor");
        for (id.group = 0; id.group < json_array_size(json_object_get(manifest, "groups"));
             id.group++)
            for (size_t turn = 0; turn < 2 * document_count(manifest, "launches"); turn++) {
                id.round = turn / 2;
                id.gauged = turn % 2;
                int found = read_launch(survey, folder, manifest, id, error);
                if (found < 0)
                    return -1;
                missing += !found && !id.gauged && !json_object_get(survey->failures, name);
            }
    }
    if (missing)
        survey_warn(survey, "%s lacks %zu of its launches; 'mpitare bench --resume' adds them",
                    folder, missing);
    return 0;
}

static int merge_manifest(struct survey *survey, const json_t *manifest, struct error *error)
{
    char source[128];
    snprintf(source, sizeof source, "%.64s %zu", document_text(manifest, "created"),
             document_count(manifest, "seed"));
    if (json_object_get(survey->sources, source))
        return error_set(error, "these results were given twice, and would count as independent");
    json_object_set_new(survey->sources, source,
                        json_pack("{ss ss ss sI}", "created", document_text(manifest, "created"),
                                  "mpitare", document_text(manifest, "mpitare"), "launcher",
                                  document_text(manifest, "launcher"), "seed",
                                  (json_int_t)document_count(manifest, "seed")));
    size_t index;
    json_t *monitor;
    json_array_foreach (results_monitors(manifest), index, monitor) {
        const char *name = document_text(monitor, "monitor");
        const json_t *namesake = json_object_get(survey->monitors, name);
        if (namesake && !json_equal(namesake, monitor))
            return error_set(error,
                             "it does not belong with the other results: its monitor '%s' has "
                             "another spec, env or driver",
                             name);
        if (!namesake)
            json_object_set(survey->monitors, name, monitor);
    }
    return 0;
}

static int read_folder(struct survey *survey, const char *folder, struct error *error)
{
    json_t *manifest = results_read_manifest(folder, error);
    if (!manifest)
        return -1;
    int result = merge_manifest(survey, manifest, error) < 0
                     ? error_prefix(error, "%s", folder)
                     : read_launches(survey, folder, manifest, error);
    json_decref(manifest);
    return result;
}

static json_t *find_account(const struct survey *survey, const char *monitor,
                            const struct cell *like)
{
    return ledger_find(survey->overheads,
                       json_pack("{ss ss sI sI ss}", "monitor", monitor, "op", like->op, "ranks",
                                 (json_int_t)like->ranks, "bytes", (json_int_t)like->size_bytes,
                                 "placement", like->placement));
}

const struct cell *survey_find(const struct survey *survey, const char *monitor,
                               const struct cell *like)
{
    const json_t *account = find_account(survey, monitor, like);
    return account ? &survey->cells[document_count(account, "cell")] : NULL;
}

static struct cell make_cell(const struct survey *survey, const json_t *account)
{
    const json_t *identity = account_identity(account);
    struct cell cell = {
        .monitor = document_text(identity, "monitor"),
        .op = document_text(identity, "op"),
        .placement = document_text(identity, "placement"),
        .ranks = document_count(identity, "ranks"),
        .size_bytes = document_count(identity, "bytes"),
        .paired = !json_object_get(account, "unpaired"),
        .bare_ns = account_mean(account, "bare_ns"),
        .floor_ns = account_mean(account, "launch_floor_ns"),
        .typical_ns = account_summary(account, "typical_ns"),
        .amortized_ns = account_summary(account, "amortized_ns"),
        .account = account,
    };
    if (!cell.paired) {
        const json_t *control = find_account(survey, SURVEY_CONTROL, &cell);
        cell.bare_ns = account_mean(control, "bare_ns");
        cell.typical_ns = stats_difference(account_summary(account, "monitored_ns"),
                                           account_summary(control, "bare_ns"));
        cell.amortized_ns = stats_difference(account_summary(account, "monitored_mean_ns"),
                                             account_summary(control, "bare_mean_ns"));
    }
    return cell;
}

int survey_make_cells(struct survey *survey, struct error *error)
{
    const char *key;
    json_t *account;
    survey->cells = calloc(json_object_size(survey->overheads) + 1, sizeof *survey->cells);
    if (!survey->cells)
        return error_set(error, "out of memory");
    json_object_foreach (survey->overheads, key, account) {
        document_set_count(account, "cell", survey->cell_count);
        survey->cells[survey->cell_count++] = make_cell(survey, account);
    }
    return 0;
}

/* The hosts, gathered as keys, become a list. */
static void finish_conditions(struct survey *survey)
{
    const char *key;
    json_t *item, *floors = json_object();
    json_object_set_new(survey->conditions, "hosts",
                        rows_keys(json_object_get(survey->conditions, "hosts")));
    json_object_foreach (survey->burdens, key, item)
        account_add(floors, "floor_ns", account_mean(item, "floor_ns"));
    document_set_number(survey->conditions, "floor_ns", account_mean(floors, "floor_ns"));
    json_decref(floors);
}

static int explain_emptiness(const struct survey *survey, const char *folder, struct error *error)
{
    const char *key;
    json_t *reason;
    error_format(error, "%s holds no measurement", folder);
    json_object_foreach (survey->failures, key, reason)
        error_append(error, "; %s failed: %s", key, json_string_value(reason));
    json_object_foreach (survey->skipped, key, reason)
        error_append(error, "; %s was skipped: %s", key, json_string_value(reason));
    json_object_foreach (survey->warnings, key, reason)
        error_append(error, "; %s", key);
    return -1;
}

struct survey *survey_read(const char *const *folders, size_t count, struct error *error)
{
    struct survey *survey = survey_create();
    int result = survey ? 0 : error_set(error, "out of memory");
    for (size_t index = 0; result == 0 && index < count; index++)
        result = read_folder(survey, folders[index], error);
    if (result == 0)
        result = survey_make_cells(survey, error);
    if (result == 0 && !survey->cell_count)
        result = explain_emptiness(survey, folders[0], error);
    if (result < 0) {
        survey_destroy(survey);
        return NULL;
    }
    finish_conditions(survey);
    survey_judge(survey);
    return survey;
}
