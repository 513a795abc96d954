#include "cli/common/command.h"
#include "cli/common/options.h"
#include "core/base/strategies.h"

#include <string.h>

static const struct sheet_column columns[] = {
    {"monitor", NULL, UNIT_TEXT}, {"option", NULL, UNIT_TEXT},      {"values", NULL, UNIT_TEXT},
    {"default", NULL, UNIT_TEXT}, {"description", NULL, UNIT_TEXT}, {0},
};

static void add_monitor(json_t *rows, const char *name, const char *summary)
{
    json_array_append_new(rows, json_pack("{ss ss}", "monitor", name, "description", summary));
}

static json_t *list_monitors(void)
{
    json_t *rows = json_array();
    add_monitor(rows, "none", "no monitor at all: the control");
    for (size_t id = 0; id < STRATEGY_COUNT; id++) {
        const struct strategy_info *info = &strategy_infos[id];
        add_monitor(rows, info->name, info->summary);
        for (const struct strategy_option *option = info->options; option->key; option++)
            json_array_append_new(rows,
                                  json_pack("{ss ss ss ss? ss}", "monitor", info->name, "option",
                                            option->key, "values", option->values, "default",
                                            option->fallback, "description", option->help));
    }
    add_monitor(rows, "preload:LIBRARY", "a foreign PMPI library, or several joined by ':'");
    add_monitor(rows, "wrap:COMMAND", "a foreign launcher, such as tau_exec");
    add_monitor(rows, "linked", "the foreign tool that the program was linked with");
    return rows;
}

static const char *field(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

enum {
    HELP_COLUMN = 28,
};

static void print_option(const json_t *row)
{
    const char *fallback = field(row, "default");
    int width = printf("    %s=%s", field(row, "option"), field(row, "values"));
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s", HELP_COLUMN - width, "", field(row, "description"));
    if (!fallback || *fallback)
        printf(" [%s]", fallback ? fallback : "required");
    putchar('\n');
}

static bool is_repeated(const json_t *rows, size_t index)
{
    const json_t *row = json_array_get(rows, index);
    while (index--) {
        const json_t *earlier = json_array_get(rows, index);
        if (json_equal(json_object_get(earlier, "option"), json_object_get(row, "option")) &&
            !strcmp(field(earlier, "description"), field(row, "description")))
            return true;
    }
    return false;
}

static void print_text(const json_t *rows)
{
    size_t index;
    const json_t *row;
    struct error repeated = {""};
    json_array_foreach (rows, index, row) {
        if (field(row, "option") && is_repeated(rows, index)) {
            error_append(&repeated, "%s%s", *repeated.text ? ", " : "", field(row, "option"));
        } else if (field(row, "option")) {
            print_option(row);
        } else {
            if (*repeated.text)
                printf("    and, as above: %s\n", repeated.text);
            *repeated.text = '\0';
            printf("%-17s%s\n", field(row, "monitor"), field(row, "description"));
        }
    }
    puts(
        "\nWrite name:key=value,key=value. a+b stacks two, with a outside; NAME=SPEC names one.\n"
        "The classes for only and skip are p2p, wait, collective, comm, rma, io and other.\n"
        "A trace goes to: map, a file mapping that survives a crash; a buffer written at the end,\n"
        "when full, by a background thread, by all ranks at a collective, or after every call;\n"
        "a ring of the last calls; or online, to one collecting rank on each node.");
}

int monitors_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .argp.options = (const struct argp_option[]){OPTION_FORMAT, {0}},
        .argp.doc = "List the monitors, with their options and [defaults].",
    };
    struct shared_options options = {0};
    options_parse(&syntax, argc, argv, &options, NULL);
    json_t *rows = list_monitors();
    if (options.format == SHEET_TEXT)
        print_text(rows);
    else
        sheet_print(stdout, options.format, columns, rows);
    json_decref(rows);
    return STATUS_DONE;
}
