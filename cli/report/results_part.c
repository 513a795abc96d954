#include "cli/report/parts.h"

#include "analysis/overhead/comparison.h"
#include "analysis/report/distributions.h"
#include "cli/common/command.h"
#include "cli/overhead/verdict.h"
#include "core/files/document.h"

static json_t *describe_results(const char *folder, struct error *error)
{
    struct comparison comparison;
    json_t *part = NULL;
    if (comparison_read(&comparison, (const char *[]){folder, NULL}, NULL, NULL, error) == 0) {
        const struct survey *survey = comparison.survey;
        const char *name;
        json_t *monitors = json_object(), *monitor;
        /* A monitor's environment stays out of a file that is passed around. */
        json_object_foreach (survey->monitors, name, monitor)
            document_set_text(monitors, name, document_text(monitor, "spec"));
        part = json_pack("{ss so so so so sO}", "kind", "results", "path", sheet_string(folder),
                         "comparison", comparison_json(&comparison), "ranking",
                         verdict_describe_ranking(&comparison.view), "specs", monitors, "source",
                         json_object_iter_value(json_object_iter(survey->sources)));
        if (!part)
            error_format(error, "out of memory");
    }
    comparison_clear(&comparison);
    return part;
}

/* Results that have nothing in common are still shown, each by itself. */
static void add_changes(json_t *parts, const char *const folders[2], size_t older, size_t newer)
{
    struct comparison comparison;
    struct error error;
    if (comparison_read(&comparison, folders, NULL, NULL, &error) < 0) {
        command_warn("%s and %s are not shown side by side: %s", folders[0], folders[1],
                     error.text);
    } else {
        json_array_append_new(parts, json_pack("{ss sI sI so}", "kind", "changes", "older",
                                               (json_int_t)older, "newer", (json_int_t)newer,
                                               "comparison", comparison_json(&comparison)));
    }
    comparison_clear(&comparison);
}

int parts_add_results(struct parts *parts, const char *folder, struct error *error)
{
    size_t place = json_array_size(parts->list);
    json_t *part = describe_results(folder, error);
    if (json_array_append_new(parts->list, part) < 0 || distributions_add(part, folder, error) < 0)
        return -1;
    if (parts->last_results)
        add_changes(parts->list, (const char *[]){parts->last_results, folder},
                    parts->last_results_place, place);
    parts->last_results = folder;
    parts->last_results_place = place;
    return 0;
}
