#include "analysis/validation/slowings.h"

#include "core/files/document.h"

#include <string.h>

static json_t *describe(const json_t *result)
{
    json_t *row = json_object();
    document_set_text(row, "monitor", document_text(result, "monitor"));
    document_set_text(row, "spec", document_text(result, "spec"));
    document_set_text(row, "program", basename(document_text(result, "workload")));
    document_set_count(row, "ranks", document_count(result, "ranks"));
    document_set_estimate(row, "slowing_percent", document_estimate(result, "slowing_percent"));
    return row;
}

int slowings_add(json_t *table, const char *path, struct error *error)
{
    json_t *validation = document_read(path, VALIDATION_FORMAT, error), *result;
    if (!validation)
        return -1;
    if (!json_object_get(table, "slowings"))
        json_object_set_new(table, "slowings", json_array());
    size_t index, count = 0;
    json_array_foreach (json_object_get(validation, "results"), index, result)
        if (isfinite(document_number(result, "slowing_low_percent"))) {
            json_array_append_new(json_object_get(table, "slowings"), describe(result));
            count++;
        }
    json_decref(validation);
    return count ? 0
                 : error_set(error,
                             "%s holds no slowing: that takes a program, a monitor that can be "
                             "switched, and an overhead that is not too noisy",
                             path);
}
