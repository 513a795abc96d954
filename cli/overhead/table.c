#include "analysis/overhead/rows.h"
#include "analysis/predict/loggopsim.h"
#include "analysis/validation/slowings.h"
#include "cli/common/command.h"
#include "cli/common/options.h"
#include "core/base/quantity.h"
#include "core/files/document.h"
#include "core/files/output.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    KEY_LOGGOPSIM = KEY_OWN,
    KEY_REGION_COST,
};

struct options {
    struct shared_options shared;
    double loggopsim_units_per_ns; /* 0: the table itself is wanted */
    json_t *region_costs_ns;       /* by monitor */
};

static const struct sheet_column cost_columns[] = {
    {"monitor", "monitor", UNIT_TEXT},
    {"function", "function", UNIT_TEXT},
    {"ranks", "ranks", UNIT_COUNT},
    {"bytes", "size", UNIT_BYTES},
    {"cost_ns", "cost", UNIT_NS},
    {"low_ns", "from", UNIT_NS},
    {"high_ns", "to", UNIT_NS},
    {"before_ns", NULL, UNIT_NS},
    {"after_ns", NULL, UNIT_NS},
    {"amortized_ns", NULL, UNIT_NS},
    {"cold_ns", NULL, UNIT_NS},
    {"cold_low_ns", NULL, UNIT_NS},
    {"cold_high_ns", NULL, UNIT_NS},
    {"method", NULL, UNIT_TEXT},
    {"placement", "placement", UNIT_TEXT},
    {"variant", "variant", UNIT_TEXT},
    {0},
};

static const struct sheet_column link_columns[] = {
    {"placement", "network", UNIT_TEXT},
    {"latency_ns", "latency", UNIT_NS},
    {"send_overhead_ns", "to send", UNIT_NS},
    {"receive_overhead_ns", "to receive", UNIT_NS},
    {"gap_ns", "between messages", UNIT_NS},
    {"kibibyte_ns", "per KiB", UNIT_NS},
    {"eager_limit_bytes", "eager up to (bytes)", UNIT_COUNT},
    {0},
};

static const struct sheet_column region_columns[] = {
    {"monitor", "regions under", UNIT_TEXT},
    {"region_ns", "one visit", UNIT_NS},
    {"region_low_ns", "from", UNIT_NS},
    {"region_high_ns", "to", UNIT_NS},
    {"region_cold_ns", "with a cold cache", UNIT_NS},
    {"region_filtered_ns", "filtered out", UNIT_NS},
    {0},
};

static void parse_region_cost(char *argument, struct argp_state *state, json_t *costs_ns)
{
    static const struct quantity_unit units[] = {{"", 1}, {"ns", 1}, {0}};
    const char *equals = strrchr(argument, '=');
    double cost_ns = equals ? quantity_measure(equals + 1, units) : NAN;
    if (!(cost_ns >= 0 && cost_ns < 1e9))
        argp_error(state, "--region-cost: '%s' should be MONITOR=NANOSECONDS, such as tau=700",
                   argument);
    else
        json_object_setn_new_nocheck(costs_ns, argument, (size_t)(equals - argument),
                                     json_real(cost_ns));
}

static int add_region_costs(json_t *table, json_t *costs_ns)
{
    json_t *monitors = json_object_get(table, "monitors"), *monitor;
    struct error names = {""};
    size_t index;
    json_array_foreach (monitors, index, monitor) {
        const char *name = document_text(monitor, "monitor");
        error_append(&names, "%s '%s'", index ? "," : "", name);
        if (json_object_get(costs_ns, name)) {
            document_set_estimate(monitor, "region_ns",
                                  (struct estimate){document_number(costs_ns, name), NAN, NAN});
            json_object_del(monitor, "region_record_ns");
        }
        json_object_del(costs_ns, name);
    }
    if (!json_object_size(costs_ns))
        return STATUS_DONE;
    return command_fail(STATUS_BAD_INPUT,
                        "--region-cost: the results have no monitor '%s'; they have%s",
                        json_object_iter_key(json_object_iter(costs_ns)), names.text);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case KEY_LOGGOPSIM:
        if (argument && strcasecmp(argument, "ns") != 0 && strcasecmp(argument, "ps") != 0)
            argp_error(state, "--loggopsim: no unit is called '%s'; choose from ns, ps", argument);
        options->loggopsim_units_per_ns = argument && !strcasecmp(argument, "ps") ? 1000 : 1;
        return 0;
    case KEY_REGION_COST:
        parse_region_cost(argument, state, options->region_costs_ns);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void print_regions(FILE *out, const json_t *table)
{
    json_t *rows = json_array(), *monitor;
    size_t index;
    json_array_foreach (json_object_get(table, "monitors"), index, monitor)
        if (json_object_get(monitor, "region_ns"))
            json_array_append(rows, monitor);
    if (json_array_size(rows)) {
        fputc('\n', out);
        sheet_print(out, SHEET_TEXT, region_columns, rows);
    }
    json_decref(rows);
}

static void print_table(FILE *out, json_t *table, enum sheet_format format)
{
    if (format == SHEET_JSON) {
        sheet_print_json(out, table);
        return;
    }
    json_t *rows = rows_costs(table), *links = json_object_get(table, "network"), *link;
    sheet_print(out, format, cost_columns, rows);
    json_decref(rows);
    if (format != SHEET_TEXT)
        return;
    fputs("\nCosts are of one call, with 95% intervals. CSV adds their parts, and the cost with a "
          "cold cache.\n",
          out);
    print_regions(out, table);
    if (!json_array_size(links))
        return;
    size_t index;
    json_array_foreach (links, index, link)
        document_set_number(link, "kibibyte_ns", 1024 * document_number(link, "byte_gap_ns"));
    fputc('\n', out);
    sheet_print(out, format, link_columns, links);
}

static int save_table(json_t *table, const struct options *options)
{
    struct error error;
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return command_fail(STATUS_BAD_INPUT, "out of memory");
    print_table(out, table, options->shared.format);
    int result = fclose(out) == 0 ? output_write_text(text, options->shared.output,
                                                      options->shared.force, &error)
                                  : error_set(&error, "out of memory");
    free(text);
    return result < 0 ? command_fail(STATUS_BAD_INPUT, "%s", error.text) : STATUS_DONE;
}

/* LogGOPSim has one kind of link: that between hosts if it was measured, and else the first. */
static int print_loggopsim(const json_t *table, const struct options *options)
{
    const json_t *links = json_object_get(table, "network"), *chosen = NULL, *link;
    size_t index;
    json_array_foreach (links, index, link)
        if (!chosen || !strcmp(document_text(link, "placement"), "other_host"))
            chosen = link;
    if (!chosen)
        return command_fail(STATUS_BAD_INPUT,
                            "these results have no network model: 'mpitare bench' measures one on "
                            "2 or more ranks, unless the suite says network = no");
    struct loggopsim_options line;
    struct error error;
    if (loggopsim_describe(chosen, options->loggopsim_units_per_ns, &line, &error) < 0 ||
        (options->shared.output &&
         output_write_text(line.text, options->shared.output, options->shared.force, &error) < 0))
        return command_fail(STATUS_BAD_INPUT, "%s", error.text);
    if (!options->shared.output)
        puts(line.text);
    if (json_array_size(links) > 1)
        command_warn("of %zu links, these options describe %s", json_array_size(links),
                     document_text(chosen, "placement"));
    if (*line.caution)
        command_warn("%s", line.caution);
    return STATUS_DONE;
}

static bool is_validation(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Folders hold results, and files are validations. With only those, the table has no costs. */
static json_t *merge_inputs(const struct shared_options *shared, struct error *error)
{
    const char **folders = (const char **)calloc(shared->input_count + 1, sizeof *folders);
    size_t folder_count = 0;
    for (size_t index = 0; folders && index < shared->input_count; index++)
        if (!is_validation(shared->inputs[index]))
            folders[folder_count++] = shared->inputs[index];
    struct survey *survey = folder_count ? survey_read(folders, folder_count, error) : NULL;
    free((void *)folders);
    if (folder_count && !survey)
        return NULL;
    const char *key;
    json_t *table = survey ? rows_table(survey) : rows_empty_table(), *value;
    json_object_foreach (survey ? survey->failures : NULL, key, value)
        command_warn("%s failed: %s", key, json_string_value(value));
    json_object_foreach (survey ? survey->warnings : NULL, key, value)
        command_warn("%s", key);
    survey_destroy(survey);
    for (size_t index = 0; index < shared->input_count; index++)
        if (is_validation(shared->inputs[index]) &&
            slowings_add(table, shared->inputs[index], error) < 0) {
            json_decref(table);
            return NULL;
        }
    return table;
}

int table_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = INPUT_RESULTS,
        .most_inputs = SIZE_MAX,
        .argp.options =
            (const struct argp_option[]){OPTION_OUTPUT("FILE", "write this, not standard output"),
                                         OPTION_FORCE,
                                         OPTION_FORMAT,
                                         {"loggopsim", KEY_LOGGOPSIM, "ns|ps", OPTION_ARG_OPTIONAL,
                                          "print only the network model, as LogGOPSim's options",
                                          0},
                                         {"region-cost", KEY_REGION_COST, "MONITOR=NS", 0,
                                          "what that tool takes to enter and leave a region, in "
                                          "place of what bench measured",
                                          0},
                                         {0}},
        .argp.parser = parse_option,
        .argp.args_doc = "RESULTS|VALIDATION...",
        .argp.doc =
            "Merge results into a correction table: each monitor's cost for each function and "
            "size, and a model of the network.\v"
            "The default format, JSON, is the one that 'mpitare correct --table' reads. A file "
            "from 'mpitare validate -o' adds by how much a tool slows that program beyond its "
            "probes.",
    };
    static struct options options = {.shared.format = SHEET_JSON};
    struct error error;
    options.region_costs_ns = json_object();
    options_parse(&syntax, argc, argv, &options.shared, &options);
    if (options.shared.output &&
        output_check_text(options.shared.output, options.shared.force, &error) < 0)
        return command_fail(STATUS_BAD_INPUT, "%s", error.text);
    json_t *table = merge_inputs(&options.shared, &error);
    if (!table)
        return command_fail(STATUS_BAD_INPUT, "%s", error.text);
    int status = add_region_costs(table, options.region_costs_ns);
    json_decref(options.region_costs_ns);
    if (!status && options.loggopsim_units_per_ns != 0)
        status = print_loggopsim(table, &options);
    else if (!status && options.shared.output)
        status = save_table(table, &options);
    else if (!status)
        print_table(stdout, table, options.shared.format);
    json_decref(table);
    return status;
}
