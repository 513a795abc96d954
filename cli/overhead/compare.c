#include "analysis/overhead/comparison.h"
#include "cli/common/command.h"
#include "cli/common/options.h"
#include "cli/overhead/cells.h"
#include "cli/overhead/verdict.h"
#include "core/files/document.h"
#include "core/files/suite.h"

enum {
    KEY_MAX_OVERHEAD = KEY_OWN,
    KEY_OPS,
    KEY_BYTES,
    MOST_LISTED = 12,
    MOST_SKIPPED = 3,
};

struct options {
    struct shared_options shared;
    const char *limit_text;
    struct limit limit;
    json_t *filter; /* as a suite holds "ops" and "bytes" */
};

static const struct argp_option option_table[] = {
    {"max-overhead", KEY_MAX_OVERHEAD, "5%|50ns", 0,
     "exit with 1 if an overhead, or with two results an increase, is above this beyond doubt", 0},
    OPTION_ALL("list every operation and size, and what else the monitors cost"),
    OPTION_BRIEF,
    OPTION_FORMAT,
    {"ops", KEY_OPS, "A,B", 0, "only these operations or families", 0},
    {"bytes", KEY_BYTES, "8,4k", 0, "only these sizes, and operations that have none", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct error error;
    switch (key) {
    case KEY_MAX_OVERHEAD:
        options->limit_text = argument;
        if (limit_parse(argument, &options->limit, &error) < 0)
            argp_error(state, "--max-overhead: %s", error.text);
        return 0;
    case KEY_OPS:
    case KEY_BYTES:
        if (suite_set(options->filter, key == KEY_OPS ? "ops" : "bytes", argument, &error) < 0)
            argp_error(state, "--%s", error.text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void print_csv(const struct comparison *comparison, const json_t *rows)
{
    static const char *const keys[] = {
        "monitor", "op", "ranks", "bytes", "bare_ns", "overhead_ns", "low_ns", "high_ns",
        "amortized_ns", "amortized_low_ns", "amortized_high_ns", "placement", "overhead_percent",
        "tail_ns", "tail_low_ns", "tail_high_ns", "longest_ns", "bare_longest_ns", "floor_ns",
        "floor_ratio", "amortized_floor_ratio", "overlap_percent", "bare_overlap_percent", "paired",
        "launches", "late_starts",
        /* With two results. */
        "older_overhead_ns", "change_ns", "change_low_ns", "change_high_ns", "amortized_change_ns"};
    enum {
        COUNT = sizeof keys / sizeof *keys,
        CHANGES = 5,
    };
    struct sheet_column columns[COUNT + 1] = {0};
    for (size_t index = 0; index < (comparison->older ? COUNT : COUNT - CHANGES); index++)
        columns[index].key = keys[index];
    sheet_print(stdout, SHEET_CSV, columns, rows);
}

static void print_some(const struct comparison *comparison, const struct options *options,
                       size_t count, const char *title)
{
    size_t shown = count < MOST_LISTED || options->shared.all ? count : MOST_LISTED;
    if (shown)
        cells_print(&comparison->view, comparison->judged, shown, title);
    if (shown < count)
        printf("and %zu more: --all lists them.\n", count - shown);
}

static void print_changes(const struct comparison *comparison, const struct options *options)
{
    size_t count = comparison_gather(comparison, comparison_changed);
    printf("%zu of %zu overheads changed beyond doubt from %s to %s.\n", count,
           comparison->view.count, options->shared.inputs[0], options->shared.inputs[1]);
    /* A gate that fails lists its own cells. */
    if (options->shared.all)
        print_some(comparison, options, comparison->view.count, "change");
    else if (!options->limit_text || !comparison_count_breaches(comparison))
        print_some(comparison, options, count, "change");
    sheet_paragraph(
        "",
        "The changes allow for the machine's speed: the least cost of timing a call went from %s "
        "to %s. ± is the 95%% interval.",
        sheet_spell(UNIT_NS, document_number(comparison->older->conditions, "floor_ns")).text,
        sheet_spell(UNIT_NS, document_number(comparison->survey->conditions, "floor_ns")).text);
}

static void print_text(const struct comparison *comparison, const struct options *options)
{
    const struct view *view = &comparison->view;
    if (comparison->from_skampi) {
        sheet_paragraph("Unpaired: ", "%s less %s, from one SKaMPI launch each.",
                        options->shared.inputs[1], options->shared.inputs[0]);
        putchar('\n');
    }
    if (comparison->older) {
        print_changes(comparison, options);
        return;
    }
    if (!comparison->from_skampi)
        verdict_print_ranking(view, options->shared.all     ? VERDICT_FULL
                                    : options->shared.brief ? VERDICT_BRIEF
                                                            : VERDICT_SCREEN);
    if (comparison->from_skampi || options->shared.all)
        cells_print(view, view->cells, view->count, "overhead");
}

/* In text it is part of the answer; beside CSV and JSON it goes to standard error. */
static void print_caveat(enum sheet_format format, const char *kind, const char *subject,
                         const char *cause)
{
    if (format == SHEET_TEXT)
        sheet_paragraph(kind, "%s%s%s", subject, cause ? ": " : "", cause ? cause : "");
    else
        fprintf(stderr, "mpitare: %s%s%s%s\n", kind, subject, cause ? ": " : "",
                cause ? cause : "");
}

static void print_caveats(const struct survey *survey, enum sheet_format format)
{
    const char *key;
    json_t *value;
    size_t listed = 0;
    json_object_foreach (survey->failures, key, value)
        print_caveat(format, "failed: ", key, json_string_value(value));
    json_object_foreach (survey->warnings, key, value)
        print_caveat(format, "warning: ", key, NULL);
    json_object_foreach (survey->skipped, key, value)
        if (listed++ < MOST_SKIPPED)
            print_caveat(format, "skipped: ", key, json_string_value(value));
    if (listed <= MOST_SKIPPED)
        return;
    char more[64];
    snprintf(more, sizeof more, "%zu more, which --format json lists", listed - MOST_SKIPPED);
    print_caveat(format, "skipped: ", more, NULL);
}

static int judge(const struct comparison *comparison, const struct options *options)
{
    const char *what = comparison->older ? "increase" : "overhead";
    size_t count = comparison_gather(comparison, comparison_breaches);
    FILE *out = options->shared.format == SHEET_TEXT ? stdout : stderr;
    if (count) {
        fprintf(out, "\nGate failed: the %s is above %s beyond doubt in %zu of %zu cases.\n", what,
                options->limit_text, count, comparison->view.count);
        if (out == stdout)
            print_some(comparison, options, count, what);
        return STATUS_GATE_FAILED;
    }
    if (json_object_size(comparison->survey->failures))
        return command_fail(STATUS_LAUNCH_FAILED, "the gate cannot pass, as a monitor failed");
    fprintf(out, "\nGate passed: no %s is above %s beyond doubt, of %zu figures.\n", what,
            options->limit_text, comparison->gate.tested);
    return STATUS_DONE;
}

static int report(const struct comparison *comparison, const struct options *options)
{
    enum sheet_format format = options->shared.format;
    json_t *document = comparison_json(comparison);
    if (options->shared.brief)
        print_caveats(comparison->survey, format);
    if (format == SHEET_TEXT)
        print_text(comparison, options);
    else if (format == SHEET_CSV)
        print_csv(comparison, json_object_get(document, "overheads"));
    else
        sheet_print_json(stdout, document);
    json_decref(document);
    if (!options->shared.brief)
        print_caveats(comparison->survey, format);
    return options->limit_text ? judge(comparison, options) : STATUS_DONE;
}

int compare_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = INPUT_RESULTS,
        .most_inputs = 2,
        .argp.options = option_table,
        .argp.parser = parse_option,
        .argp.args_doc = "RESULTS\nRESULTS NEWER_RESULTS\nBARE.sko MONITORED.sko",
        .argp.doc =
            "Rank the monitors in results, show what changed between two results, or subtract "
            "two SKaMPI runs.",
    };
    struct options options = {.filter = json_object()};
    struct comparison comparison;
    struct error error;
    options_parse(&syntax, argc, argv, &options.shared, &options);
    int status = comparison_read(&comparison, options.shared.inputs, options.filter,
                                 options.limit_text ? &options.limit : NULL, &error) < 0
                     ? command_fail(STATUS_BAD_INPUT, "%s", error.text)
                     : report(&comparison, &options);
    comparison_clear(&comparison);
    json_decref(options.filter);
    return status;
}
