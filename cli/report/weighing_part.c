#include "cli/report/parts.h"

#include "cli/weigh/answer.h"
#include "core/files/document.h"

#include <string.h>
#include <sys/stat.h>

bool parts_is_weighing(const char *path)
{
    struct stat status;
    char start[64] = "";
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    size_t length = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    /* No recording is JSON. */
    return length && start[strspn(start, "\xef\xbb\xbf \t\r\n")] == '{';
}

/* The file may have been edited, and the page relies on each field's type. */
static json_t *copy_fields(const json_t *from, const char *const *texts,
                           const char *const *estimates)
{
    json_t *copy = json_object();
    for (; *texts; texts++)
        document_set_text(copy, *texts, document_text(from, *texts));
    for (; estimates && *estimates; estimates++)
        document_set_estimate(copy, *estimates, document_estimate(from, *estimates));
    return copy;
}

static json_t *copy_result(const json_t *result)
{
    json_t *functions = json_array(), *doubts = json_array(), *item;
    size_t index;
    json_array_foreach (json_object_get(result, "functions"), index, item)
        json_array_append_new(functions, copy_fields(item, (const char *[]){"function", NULL},
                                                     (const char *[]){"overhead_percent", NULL}));
    json_array_foreach (json_object_get(result, "doubts"), index, item)
        json_array_append_new(doubts, document_string(document_text(item, "text")));
    json_t *copy =
        copy_fields(result, (const char *[]){"monitor", "spec", "method", "failure", NULL},
                    (const char *[]){"bare_s", "overhead_s", "overhead_percent", "startup_s",
                                     "shutdown_s", NULL});
    document_set_count(copy, "launch_count", document_count(result, "launch_count"));
    json_object_update_new(
        copy, json_pack("{so so sb}", "functions", functions, "doubts", doubts, "ran_out_of_time",
                        json_is_true(json_object_get(result, "ran_out_of_time"))));
    return copy;
}

int parts_add_weighing(struct parts *parts, const char *path, struct error *error)
{
    json_t *document = document_read(path, WEIGHING_FORMAT, error), *result;
    if (!document)
        return -1;
    const json_t *results = json_object_get(document, "results");
    if (!json_array_size(results)) {
        json_decref(document);
        return error_set(error, "%s is damaged: its \"results\" must list at least one monitor",
                         path);
    }
    json_t *rows = json_array();
    size_t index;
    json_array_foreach (results, index, result)
        json_array_append_new(rows, copy_result(result));
    json_t *part =
        copy_fields(document, (const char *[]){"program", "bare_program", "launcher", NULL}, NULL);
    document_set_count(part, "ranks", document_count(document, "ranks"));
    json_object_update_new(part,
                           json_pack("{ss so so so so}", "kind", "weighing", "path",
                                     sheet_string(path), "opening", weighing_opening(document),
                                     "answer", weighing_answer(document), "results", rows));
    json_array_append_new(parts->list, part);
    json_decref(document);
    return 0;
}
