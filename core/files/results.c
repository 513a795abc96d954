#include "core/files/results.h"

#include "config.h"
#include "core/files/catalogue.h"
#include "core/files/document.h"
#include "core/files/folder.h"
#include "core/files/suite.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char manifest_name[] = "results.json";

/* The two cells that head a comparison get more of the time. */
static int weight_of(const struct catalogue_entry *entry, size_t size_index)
{
    if (entry == &catalogue[CATALOGUE_probe])
        return 12;
    if (entry->traits & FLOORED)
        return 4;
    return entry == &catalogue[CATALOGUE_pingpong] && !size_index ? 8 : 1;
}

static json_t *plan_cell(const char *op, json_int_t size_bytes, int weight)
{
    return json_pack("{ss sI si}", "op", op, "bytes", size_bytes, "weight", weight);
}

static json_t *plan_cells(const json_t *suite, bool threaded)
{
    json_t *cells = json_array();
    const json_t *name, *size;
    size_t op_index, size_index;
    json_array_foreach (json_object_get(suite, "ops"), op_index, name) {
        const struct catalogue_entry *entry = catalogue_find(json_string_value(name));
        if (!(entry->traits & THREADED) == threaded)
            continue;
        if (!(entry->traits & SIZED))
            json_array_append_new(cells, plan_cell(entry->name, 0, weight_of(entry, 0)));
        else
            json_array_foreach (json_object_get(suite, "bytes"), size_index, size)
                json_array_append_new(cells, plan_cell(entry->name, json_integer_value(size),
                                                       weight_of(entry, size_index)));
    }
    return cells;
}

double results_group_demand_s(const json_t *group)
{
    const json_t *cell;
    size_t index, weight = 0;
    json_array_foreach (json_object_get(group, "cells"), index, cell)
        weight += document_count(cell, "weight");
    return 0.1 + 0.012 * (double)weight;
}

/* As many as the time allows without starving each, and at least five, for an interval. */
static size_t choose_launches(const json_t *suite, const json_t *groups)
{
    const double start_s = 0.1;
    double round_s = 0, monitors = (double)json_array_size(json_object_get(suite, "monitors"));
    const json_t *group;
    size_t index;
    if (document_count(suite, "launches"))
        return document_count(suite, "launches");
    json_array_foreach (groups, index, group)
        round_s += monitors * (start_s + results_group_demand_s(group));
    return (size_t)fmin(fmax(document_number(suite, "time") / round_s, 5), SUITE_MAX_AUTO_LAUNCHES);
}

json_t *results_plan(const json_t *suite, const char *launcher, unsigned seed)
{
    json_t *manifest = document_create(RESULTS_FORMAT), *groups = json_array();
    const json_t *ranks;
    size_t index;
    json_array_foreach (json_object_get(suite, "ranks"), index, ranks)
        for (int threaded = 0; threaded < 2; threaded++) {
            json_t *cells = plan_cells(suite, threaded);
            if (json_array_size(cells))
                json_array_append_new(groups, json_pack("{sO sb sO}", "ranks", ranks, "threaded",
                                                        threaded, "cells", cells));
            json_decref(cells);
        }
    char date[32];
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    document_set_text(manifest, "mpitare", PACKAGE_VERSION);
    document_set_text(manifest, "created", date);
    document_set_text(manifest, "launcher", launcher);
    document_set_count(manifest, "seed", seed);
    document_set_count(manifest, "launches", choose_launches(suite, groups));
    json_object_set_new(manifest, "suite", json_deep_copy(suite));
    json_object_set_new(manifest, "groups", groups);
    return manifest;
}

void results_add_size(json_t *group, const char *op, size_t size_bytes)
{
    json_t *cells = json_object_get(group, "cells"), *cell;
    size_t index;
    json_array_foreach (cells, index, cell)
        if (!strcmp(document_text(cell, "op"), op) && document_count(cell, "bytes") >= size_bytes) {
            if (document_count(cell, "bytes") > size_bytes)
                json_array_insert_new(cells, index, plan_cell(op, (json_int_t)size_bytes, 1));
            return;
        }
}

const json_t *results_monitors(const json_t *manifest)
{
    return json_object_get(json_object_get(manifest, "suite"), "monitors");
}

bool results_is_bare(const json_t *monitor)
{
    return !strcmp(document_text(monitor, "spec"), "none");
}

bool results_exist(const char *folder)
{
    char path[PATH_MAX];
    struct error unused;
    return folder_join(folder, manifest_name, path, &unused) == 0 && access(path, F_OK) == 0;
}

static const char *find_damage(const json_t *manifest)
{
    const json_t *monitors = results_monitors(manifest), *item;
    const json_t *groups = json_object_get(manifest, "groups");
    size_t index, launches = document_count(manifest, "launches");
    if (!launches || launches > SUITE_MAX_LAUNCHES)
        return "launches";
    if (!json_array_size(monitors) || json_array_size(monitors) > SUITE_MAX_MONITORS)
        return "monitors";
    json_array_foreach (monitors, index, item)
        if (!*document_text(item, "monitor") || !*document_text(item, "spec"))
            return "monitors";
    if (!json_array_size(groups) || json_array_size(groups) > 2 * (size_t)SUITE_MAX_NUMBERS)
        return "groups";
    json_array_foreach (groups, index, item)
        if (!document_count(item, "ranks") || document_count(item, "ranks") > SUITE_MAX_RANKS ||
            !json_array_size(json_object_get(item, "cells")))
            return "groups";
    /* Each number of ranks may have a second group, for threads. */
    if (launches * json_array_size(monitors) * json_array_size(groups) >
        2 * (size_t)SUITE_MAX_ALL_LAUNCHES)
        return "launches";
    return NULL;
}

json_t *results_read_manifest(const char *folder, struct error *error)
{
    char path[PATH_MAX];
    if (folder_join(folder, manifest_name, path, error) < 0)
        return NULL;
    if (!results_exist(folder)) {
        error_format(error, "%s %s; 'mpitare bench -o FOLDER' writes results", folder,
                     access(folder, F_OK) ? "does not exist"
                                          : "is not a folder of results: it has no results.json");
        return NULL;
    }
    json_t *manifest = document_read(path, RESULTS_FORMAT, error);
    const char *damage = manifest ? find_damage(manifest) : NULL;
    if (!damage) {
        size_t index;
        json_t *monitor;
        json_array_foreach (results_monitors(manifest), index, monitor)
            suite_name_linked_tool(monitor);
        return manifest;
    }
    error_format(error, "%s is damaged: \"%s\" is missing or out of range", path, damage);
    json_decref(manifest);
    return NULL;
}

int results_write_manifest(const char *folder, const json_t *manifest, struct error *error)
{
    char path[PATH_MAX];
    if (folder_join(folder, manifest_name, path, error) < 0)
        return -1;
    return document_write(manifest, path, JSON_INDENT(1), error);
}

int results_launch_path(const char *folder, struct launch_id id, char path[PATH_MAX],
                        struct error *error)
{
    char name[96];
    snprintf(name, sizeof name, "%s-%zu-%zu-%zu.json", id.gauged ? "gauge" : "launch", id.group,
             id.monitor, id.round);
    return folder_join(folder, name, path, error);
}

int results_read_launch(const char *folder, struct launch_id id, json_t **launch,
                        struct error *error)
{
    char path[PATH_MAX];
    *launch = NULL;
    if (results_launch_path(folder, id, path, error) < 0)
        return -1;
    if (access(path, F_OK) != 0 || (*launch = document_read(path, RESULTS_LAUNCH_FORMAT, error)))
        return 0;
    error_append(error, "; remove that file, and 'mpitare bench --resume' repeats its launch");
    return -1;
}

int results_write_launch(const char *folder, struct launch_id id, const json_t *launch,
                         struct error *error)
{
    char path[PATH_MAX];
    if (results_launch_path(folder, id, path, error) < 0)
        return -1;
    return document_write(launch, path, RESULTS_JSON_FLAGS, error);
}

static bool is_ours(const char *name, bool everything)
{
    static const char *const leftovers[] = {"mpitare-scratch-??????", "*.json.*.partial", NULL};
    static const char *const results[] = {"launch-*-*-*.json", "gauge-*-*-*.json", NULL};
    for (const char *const *pattern = leftovers; *pattern; pattern++)
        if (!fnmatch(*pattern, name, 0))
            return true;
    for (const char *const *pattern = results; everything && *pattern; pattern++)
        if (!fnmatch(*pattern, name, 0))
            return true;
    return false;
}

void results_clear(const char *folder, bool everything)
{
    char path[PATH_MAX];
    struct error unused;
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (is_ours(entry->d_name, everything) &&
            folder_join(folder, entry->d_name, path, &unused) == 0)
            folder_remove(path);
    closedir(listing);
}

bool results_group_is_costed(const json_t *group)
{
    const json_t *cell;
    size_t index;
    json_array_foreach (json_object_get(group, "cells"), index, cell) {
        const struct catalogue_entry *entry = catalogue_find(document_text(cell, "op"));
        if (entry && entry->traits & COSTED)
            return true;
    }
    return false;
}
