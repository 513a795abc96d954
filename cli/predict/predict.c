#include "analysis/predict/predict.h"
#include "cli/common/command.h"
#include "cli/recording/input.h"
#include "cli/recording/presenting.h"
#include "core/files/document.h"
#include "launch/words.h"

enum {
    KEY_BUDGET = KEY_OWN,
};

#define NOTABLE_PERCENT 10 /* of a monitor's cost, extrapolated */

struct options {
    struct shared_options shared;
    struct sharing sharing;
    double budget_percent; /* NaN if there is none */
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case KEY_BUDGET:
        options->budget_percent = options_parse_budget(argument, state);
        return 0;
    case ARGP_KEY_END:
        if (!options->shared.table)
            argp_error(state,
                       "name a table with --table: 'mpitare table RESULTS -o FILE' writes one");
        return 0;
    default:
        return sharing_parse(&options->sharing, key, argument, state);
    }
}

static json_t *forecast_row(const struct forecast *forecast)
{
    json_t *row = json_object();
    struct estimate trace = forecast->trace_bytes;
    document_set_text(row, "monitor", table_monitor_name(forecast->monitor));
    document_set_text(row, "spec", table_monitor_spec(forecast->monitor));
    document_set_estimate(row, "slowdown_percent", forecast->slowdown_percent);
    document_set_estimate(row, "overhead_s", forecast->overhead_s);
    document_set_estimate(
        row, "trace_bytes",
        (struct estimate){round(trace.value), round(trace.low), round(trace.high)});
    document_set_number(row, "init_s", forecast->init_s);
    document_set_number(row, "finalize_s", forecast->finalize_s);
    document_set_number(row, "extrapolated_percent", forecast->extrapolated_percent);
    document_set_number(row, "slowing_percent", 100 * forecast->slowing.value);
    json_object_set_new(row, "counts_regions", json_boolean(forecast->counts_regions));
    return row;
}

static json_t *advice_row(const struct advice *advice)
{
    json_t *row = forecast_row(&advice->forecast), *skipped = json_array();
    for (size_t index = 0; index < advice->skipped_count; index++)
        json_array_append_new(skipped, sheet_string(advice->skipped[index]));
    document_set_text(row, "spec", advice->spec);
    json_object_set_new(row, "skip", skipped);
    json_object_set_new(row, "breaks_replay", json_boolean(advice->breaks_replay));
    return row;
}

static json_t *list_forecasts(const struct prediction *prediction)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < prediction->forecast_count; index++)
        json_array_append_new(rows, forecast_row(&prediction->forecasts[index]));
    return rows;
}

static void print_json(const struct prediction *prediction, const struct advice *advice,
                       double budget_percent)
{
    json_t *document = present_run_fields(prediction->recording);
    json_object_set_new(document, "doubts", doubts_json(&prediction->doubts));
    document_set_text(document, "method", prediction->replayed ? "replay" : "bounds");
    document_set_estimate(document, "net_s", prediction->net_s);
    json_object_set_new(document, "calls", present_count(prediction->calls));
    json_object_set_new(document, "visits", present_count(prediction->visits));
    json_object_set_new(document, "monitors", list_forecasts(prediction));
    document_set_number(document, "budget_percent", budget_percent);
    json_object_set_new(document, "advice",
                        advice && advice->found ? advice_row(advice) : json_null());
    sheet_print_json(stdout, document);
    json_decref(document);
}

static void print_csv(const struct prediction *prediction, const struct advice *advice)
{
    static const char *const keys[] = {"monitor",
                                       "slowdown_percent",
                                       "slowdown_low_percent",
                                       "slowdown_high_percent",
                                       "overhead_s",
                                       "overhead_low_s",
                                       "overhead_high_s",
                                       "trace_bytes",
                                       "trace_low_bytes",
                                       "trace_high_bytes",
                                       "init_s",
                                       "finalize_s",
                                       "extrapolated_percent",
                                       "spec",
                                       "advised"};
    struct sheet_column columns[sizeof keys / sizeof *keys + 1] = {{0}};
    for (size_t index = 0; index < sizeof keys / sizeof *keys; index++)
        columns[index].key = keys[index];
    present_doubts(&prediction->doubts, SHEET_CSV);
    json_t *rows = list_forecasts(prediction);
    if (advice && advice->found) {
        size_t index = advice->skipped_count ? prediction->forecast_count
                                             : (size_t)(advice->unfiltered - prediction->forecasts);
        if (advice->skipped_count) {
            json_array_append_new(rows, advice_row(advice));
            document_set_text(json_array_get(rows, index), "monitor", advice->spec);
        }
        json_object_set_new(json_array_get(rows, index), "advised", json_true());
    }
    sheet_print(stdout, SHEET_CSV, columns, rows);
    json_decref(rows);
}

static void print_gaps(const struct prediction *prediction)
{
    static const char *const causes[] = {"message sizes", "number of ranks", "placement",
                                         "cold calls",    "kinds of call",   "functions"};
    double most_percent = 0;
    unsigned guessed = 0;
    for (size_t index = 0; index < prediction->forecast_count; index++) {
        const struct forecast *forecast = &prediction->forecasts[index];
        most_percent = fmax(most_percent, forecast->extrapolated_percent);
        guessed |= forecast->guessed;
        const char *name = table_monitor_name(forecast->monitor);
        if (forecast->unmeasured)
            sheet_paragraph(
                "",
                "The table has no cost of %s, or its like, for %s: add operations to its suite.",
                forecast->unmeasured, name);
        else if (isnan(forecast->overhead_s.value))
            printf("The table has no costs for %s.\n", name);
        else if (!isnan(forecast->slowing.value))
            sheet_paragraph(
                "",
                "%s includes the slowing that was measured on this program: %.1f%% of its "
                "probes.",
                name, 100 * forecast->slowing.value);
    }
    if (most_percent < NOTABLE_PERCENT)
        return;
    struct error note = {"Costs are extrapolated where the table does not cover this run's"};
    for (size_t bit = 0, told = 0; bit < sizeof causes / sizeof *causes; bit++)
        if (guessed >> bit & 1)
            error_append(&note, "%s %s",
                         !told++               ? ""
                         : guessed >> bit == 1 ? " and"
                                               : ",",
                         causes[bit]);
    error_append(&note, ". 'mpitare bench --list' shows what it can measure.");
    putchar('\n');
    sheet_paragraph("", "%s", note.text);
}

static void print_region_note(const struct prediction *prediction)
{
    struct error note = {"The regions are counted for"};
    size_t told = 0;
    for (size_t index = 0; index < prediction->forecast_count; index++)
        if (prediction->forecasts[index].counts_regions)
            error_append(&note, "%s %s", told++ ? "," : "",
                         table_monitor_name(prediction->forecasts[index].monitor));
    error_append(&note, told ? ", for which the table has their cost. 'mpitare filter' lowers it."
                             : " no monitor: the table has no cost of a region.");
    putchar('\n');
    sheet_paragraph("", "%s", note.text);
}

static void print_advice(const struct advice *advice, double budget_percent)
{
    if (!advice->found) {
        printf("\nNo monitor in the table is sure to stay within %g%%, even with a filter.\n",
               budget_percent);
        return;
    }
    const struct forecast *forecast = &advice->forecast;
    printf("\nThe most detail within %g%%:\n\n  -m ", budget_percent);
    words_print_quoted(stdout, advice->spec);
    printf("\n\nIt slows the run by %s (%s to %s)",
           sheet_spell(UNIT_PERCENT, forecast->slowdown_percent.value).text,
           sheet_spell(UNIT_PERCENT, forecast->slowdown_percent.low).text,
           sheet_spell(UNIT_PERCENT, forecast->slowdown_percent.high).text);
    if (forecast->trace_bytes.value > 0)
        printf(", and writes about %s", sheet_spell(UNIT_BYTES, forecast->trace_bytes.value).text);
    puts(".");
    if (advice->breaks_replay)
        puts("It leaves out communication, so 'mpitare correct' can only bound its net time.");
    if (advice->skipped_count && advice->unfiltered)
        printf("With no filter, %s fits.\n", table_monitor_name(advice->unfiltered->monitor));
}

static void print_text(const struct prediction *prediction, const struct advice *advice,
                       double budget_percent)
{
    static const struct sheet_column columns[] = {
        {"monitor", "monitor", UNIT_TEXT},
        {"slowdown", "slowdown", UNIT_FIGURE},
        {"slowdown_low_percent", "from", UNIT_PERCENT},
        {"slowdown_high_percent", "to", UNIT_PERCENT},
        {"overhead_s", "in time", UNIT_SECONDS},
        {"trace", "trace size", UNIT_FIGURE},
        {"extrapolated_percent", "extrapolated", UNIT_PERCENT},
        {0},
    };
    present_doubts(&prediction->doubts, SHEET_TEXT);
    present_run(prediction->recording);
    printf("%s calls", sheet_spell(UNIT_COUNT, (double)prediction->calls).text);
    if (prediction->visits)
        printf(" and %s visits to regions",
               sheet_spell(UNIT_COUNT, (double)prediction->visits).text);
    printf(", in %s with no monitor.\n", sheet_spell(UNIT_SECONDS, prediction->net_s.value).text);
    json_t *rows = list_forecasts(prediction), *row;
    size_t index;
    json_array_foreach (rows, index, row) {
        double size_bytes = document_number(row, "trace_bytes");
        double percent = document_number(row, "slowdown_percent");
        document_set_text(row, "slowdown",
                          isnan(percent) ? "not measured"
                                         : sheet_spell(UNIT_PERCENT, percent).text);
        if (!isnan(size_bytes))
            document_set_text(row, "trace",
                              size_bytes != 0 ? sheet_spell(UNIT_BYTES, size_bytes).text : "none");
    }
    present_rows(columns, rows, SIZE_MAX);
    json_decref(rows);
    if (prediction->visits)
        print_region_note(prediction);
    print_gaps(prediction);
    if (advice)
        print_advice(advice, budget_percent);
}

static int predict_input(struct input *input, void *context, struct error *error)
{
    const struct options *options = context;
    bool budgeted = !isnan(options->budget_percent);
    struct prediction *prediction = prediction_create(input->recording, input->correcting.table,
                                                      present_progress, &input->progress, error);
    struct advice *advice =
        prediction && budgeted ? advice_create(prediction, options->budget_percent, error) : NULL;
    progress_clear(&input->progress);
    int status = advice && !advice->found ? STATUS_GATE_FAILED : STATUS_DONE;
    if (!prediction || (budgeted && !advice))
        status = -1;
    else if (options->shared.format == SHEET_TEXT)
        print_text(prediction, advice, options->budget_percent);
    else if (options->shared.format == SHEET_CSV)
        print_csv(prediction, advice);
    else
        print_json(prediction, advice, options->budget_percent);
    advice_destroy(advice);
    prediction_destroy(prediction);
    return status;
}

static const struct argp_option option_table[] = {
    {"table", KEY_TABLE, "FILE", 0, "a table from 'mpitare table' (required)", 0},
    {"budget", KEY_BUDGET, "N%", 0,
     "advise the most detailed monitor, and filter, that slows the run by no more", 0},
    OPTION_FORMAT,
    OPTIONS_WORKERS,
    {0},
};

int predict_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = INPUT_RECORDING,
        .argp.options = option_table,
        .argp.parser = parse,
        .argp.args_doc = "RECORDING --table FILE",
        .argp.doc =
            "Predict a recorded program's slowdown and trace size under every monitor in a "
            "table, without running them.\v"
            "A trace gives intervals; a profile or a count gives only bounds. The status is 1 "
            "if nothing fits the budget.",
    };
    struct options options = {.sharing = sharing_begin(argc, argv), .budget_percent = NAN};
    options_parse(&syntax, argc, argv, &options.shared, &options);
    return input_share(&options.shared, &options.sharing, predict_input, &options);
}
