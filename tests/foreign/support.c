#include "tests/foreign/support.h"

#include <stdio.h>
#include <unistd.h>

static json_t *last_correction;

void skip_without_samples(void)
{
    if (access(SAMPLES "/halo", R_OK))
        cr_skip_test("the sample files are absent");
}

void write_table(const char *path, const char *monitors, double cost_ns, double region_ns)
{
    json_t *list = json_array();
    for (size_t length; *monitors; monitors += length + (monitors[length] == ' ')) {
        length = strcspn(monitors, " ");
        json_t *monitor =
            json_pack("{ss% s[{ss si si sf}]}", "monitor", monitors, length, "costs", "function",
                      "MPI_Send", "ranks", 2, "bytes", 8, "cost_ns", cost_ns);
        if (!isnan(region_ns))
            json_object_set_new(monitor, "region_ns", json_real(region_ns));
        json_array_append_new(list, monitor);
    }
    json_t *table =
        json_pack("{ss si so}", "format", "mpitare-table", "version", 1, "monitors", list);
    cr_assert(!json_dump_file(table, path, 0));
    json_decref(table);
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && !fclose(file));
}

const json_t *correct_json(const char *arguments)
{
    json_decref(last_correction);
    return last_correction = run_json(MPITARE " correct %s --format json", arguments);
}

double field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    cr_assert(json_is_number(value), "%s is not a number", key);
    return json_number_value(value);
}

static const json_t *find(const json_t *list, const char *key, const char *text)
{
    size_t index;
    const json_t *item;
    json_array_foreach (list, index, item)
        if (!strcmp(json_string_value(json_object_get(item, key)), text))
            return item;
    return NULL;
}

double function_field(const json_t *correction, const char *name, const char *key)
{
    return field(find(json_object_get(correction, "functions"), "name", name), key);
}

double region_field(const json_t *correction, const char *name, const char *key)
{
    return field(find(json_object_get(correction, "regions"), "name", name), key);
}

bool doubts(const json_t *correction, const char *kind)
{
    return find(json_object_get(correction, "doubts"), "kind", kind);
}

void assert_run_length(const char *path, const char *options, double gross_ns)
{
    static const char *const commands[] = {"show", "correct", "explain"};
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++) {
        json_t *answer = run_json(MPITARE " %s %s %s --format json", commands[index], path,
                                  index ? options : "");
        assert_ns(field(answer, "gross_s"), gross_ns);
        json_decref(answer);
    }
}

void assert_refused(const char *arguments, const char *part)
{
    struct run result = run(MPITARE " %s", arguments);
    cr_assert_eq(result.status, 2, "%s: status %d: %s", arguments, result.status, result.err);
    assert_contains(result.err, part);
    cr_assert_neq(run("ls -d mpitare-scratch-*").status, 0, "%s left its scratch folder",
                  arguments);
}

void support_forget(void)
{
    json_decref(last_correction);
    stage_forget();
}
