#include "analysis/filter/filter.h"
#include "analysis/recording/demangle.h"
#include "cli/common/command.h"
#include "cli/recording/input.h"
#include "cli/recording/presenting.h"
#include "core/base/quantity.h"
#include "core/files/document.h"
#include "core/files/output.h"
#include "launch/words.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    KEY_BUDGET = KEY_OWN,
    KEY_FOR,
    KEY_BARE_TIME,
    SCREEN_REGIONS = 10,
};

#define PERCENT(value) sheet_spell(UNIT_PERCENT, value).text
#define COUNT(value) sheet_spell(UNIT_COUNT, (double)(value)).text

struct options {
    struct shared_options shared;
    struct filter_options filter;
};

static const char *const verdicts[] = {
    [FILTER_FITS] = "fits",
    [FILTER_PROBABLY_FITS] = "probably_fits",
    [FILTER_NEEDS_REBUILD] = "needs_rebuild",
    [FILTER_CANNOT_FIT] = "cannot_fit",
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    static const struct quantity_unit units[] = {{"", 1},     {"ms", 1e-3}, {"s", 1},
                                                 {"min", 60}, {"h", 3600},  {0}};
    struct filter_options *options = &((struct options *)state->input)->filter;
    struct error error;
    switch (key) {
    case KEY_BUDGET:
        options->budget_percent = options_parse_budget(argument, state);
        return 0;
    case KEY_FOR:
        if (!(options->syntax = filter_find_syntax(argument, &error)))
            argp_error(state, "--for: %s", error.text);
        return 0;
    case KEY_BARE_TIME:
        options->bare_s = quantity_measure(argument, units);
        if (!(options->bare_s > 0 && options->bare_s < 1e9))
            argp_error(state, "--bare-time: '%s' is not a time such as 2.5s or 10min", argument);
        return 0;
    case ARGP_KEY_END:
        if (isnan(options->budget_percent) || !options->syntax)
            argp_error(state, "give a budget and a tool, such as --budget 5%% --for scorep");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static json_t *list_regions(const struct filter *filter, bool only_going)
{
    json_t *rows = json_array();
    for (const struct filtered_region *entry = filter->regions;
         entry < filter->regions + filter->region_count; entry++) {
        const struct region *region = entry->region;
        if (only_going && !entry->goes)
            continue;
        json_t *row =
            json_pack("{so so so sb sb so}", "name", sheet_string(region->name), "symbol",
                      sheet_string(region->symbol), "visits", present_count(region->sums.visits),
                      "goes", entry->goes, "leads_to_mpi", region->leads_to_mpi, "taken_with",
                      entry->taken_with ? sheet_string(entry->taken_with->name) : json_null());
        document_set_number(row, "net_s", region_net_ns(&region->sums) * SECONDS);
        document_set_number(row, "unfiltered_percent", entry->unfiltered_percent);
        json_array_append_new(rows, row);
    }
    return rows;
}

/* The tool's ranks may start in another folder. The caller frees it. */
static char *spell_application(const struct options *options)
{
    char *text = NULL, *path = realpath(options->shared.output, NULL);
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        fputs(options->filter.syntax->applied_by, out);
        words_print_quoted(out, path ? path : options->shared.output);
        fclose(out);
    }
    free(path);
    return text;
}

static void print_json(const struct filter *filter, const struct recording *recording,
                       const struct options *options, const char *application)
{
    json_t *document = present_run_fields(recording);
    json_object_set_new(document, "doubts", doubts_json(&filter->doubts));
    document_set_text(document, "for", options->filter.syntax->name);
    document_set_text(document, "costs_of", filter->monitor);
    document_set_number(document, "budget_percent", options->filter.budget_percent);
    document_set_text(document, "verdict", verdicts[filter->verdict]);
    document_set_estimate(document, "bare_s", filter->base_s);
    document_set_estimate(document, "unfiltered_percent", filter->unfiltered_percent);
    document_set_estimate(document, "overhead_s", filter->overhead_s);
    document_set_estimate(document, "overhead_percent", filter->overhead_percent);
    document_set_number(document, "calls_percent", filter->calls_percent);
    document_set_number(document, "kept_percent", filter->kept_percent);
    document_set_number(document, "filtered_percent", filter->filtered_percent);
    document_set_number(document, "kept_time_percent", filter->kept_time_percent);
    json_object_set_new(document, "regions", list_regions(filter, false));
    document_set_text(document, "filter", filter->text);
    json_object_set_new(document, "apply", application ? sheet_string(application) : json_null());
    sheet_print_json(stdout, document);
    json_decref(document);
}

static void print_csv(const struct filter *filter)
{
    static const struct sheet_column columns[] = {{.key = "name"},
                                                  {.key = "symbol"},
                                                  {.key = "visits"},
                                                  {.key = "net_s"},
                                                  {.key = "unfiltered_percent"},
                                                  {.key = "goes"},
                                                  {.key = "leads_to_mpi"},
                                                  {.key = "taken_with"},
                                                  {0}};
    present_doubts(&filter->doubts, SHEET_CSV);
    json_t *rows = list_regions(filter, false);
    sheet_print(stdout, SHEET_CSV, columns, rows);
    json_decref(rows);
}

static void print_going(const struct filter *filter, bool all)
{
    struct sheet_column columns[] = {
        {"name", "region that goes", UNIT_PROSE},
        {"visits", "visits", UNIT_COUNT},
        {"net_s", "own net time", UNIT_SECONDS},
        {"unfiltered_percent", "overhead", UNIT_PERCENT},
        {"note", NULL, UNIT_TEXT},
        {0},
    };
    json_t *rows = list_regions(filter, true), *row;
    size_t index, taken = 0;
    json_array_foreach (rows, index, row) {
        bool is_taken = json_is_string(json_object_get(row, "taken_with"));
        bool leads = json_is_true(json_object_get(row, "leads_to_mpi"));
        taken += is_taken;
        document_set_text(row, "name", demangle(document_text(row, "name")).brief);
        document_set_text(row, "note", leads ? "leads to MPI" : is_taken ? "similar name" : "");
        if (leads || is_taken)
            columns[4].title = "note";
    }
    present_rows(columns, rows, all ? SIZE_MAX : SCREEN_REGIONS);
    json_decref(rows);
    struct error text;
    error_format(&text, "%s of %s regions stay, with %s of the regions' own net time.",
                 COUNT(filter->region_count - filter->going_count), COUNT(filter->region_count),
                 PERCENT(filter->kept_time_percent));
    if (filter->leading_count)
        error_append(&text, " Of the %s that lead to MPI calls, %s stay.",
                     COUNT(filter->leading_count),
                     COUNT(filter->leading_count - filter->leading_going_count));
    if (filter->kept_time_percent < 50)
        error_append(&text, " The rest of the time will show under the callers; a larger budget "
                            "would keep more regions.");
    if (taken)
        error_append(&text, " %s go%s only because a rule for another matches the name.",
                     COUNT(taken), taken == 1 ? "es" : "");
    putchar('\n');
    sheet_paragraph("", "%s", text.text);
}

static void print_verdict(const struct filter *filter, const struct filter_options *options)
{
    struct error text;
    error_format(
        &text,
        "With the filter it adds %s (%s to %s): %s for MPI calls, %s for the regions that stay",
        PERCENT(filter->overhead_percent.value), PERCENT(filter->overhead_percent.low),
        PERCENT(filter->overhead_percent.high), PERCENT(filter->calls_percent),
        PERCENT(filter->kept_percent));
    if (options->syntax->tool)
        error_append(&text, ", %s to ignore those that go", PERCENT(filter->filtered_percent));
    static const char *const judgements[] = {
        [FILTER_FITS] = "That is within the budget.",
        [FILTER_PROBABLY_FITS] = "That is probably within the budget: 'mpitare weigh' can tell.",
        [FILTER_NEEDS_REBUILD] = ("Only a rebuild can meet the budget, since the program still "
                                  "calls the hooks of filtered regions. Use --for gcc."),
        [FILTER_CANNOT_FIT] = "No filter of regions can meet the budget.",
    };
    error_append(&text, ". %s", judgements[filter->verdict]);
    putchar('\n');
    sheet_paragraph("", "%s", text.text);
}

static void print_text(const struct filter *filter, const struct recording *recording,
                       const struct options *options, const char *application)
{
    present_doubts(&filter->doubts, SHEET_TEXT);
    present_run(recording);
    printf("With no filter, %s adds %s (%s to %s).\n", filter->monitor,
           PERCENT(filter->unfiltered_percent.value), PERCENT(filter->unfiltered_percent.low),
           PERCENT(filter->unfiltered_percent.high));
    if (filter->going_count)
        print_going(filter, options->shared.all);
    else
        puts("No region has to go, so the filter is empty.");
    print_verdict(filter, &options->filter);
    if (application)
        printf("\n%s\n\n  %s\n",
               options->filter.syntax->tool ? "Before you run the program:"
                                            : "Compile the program again, with:",
               application);
}

static int filter_input(struct input *input, void *context, struct error *error)
{
    struct options *options = context;
    const struct shared_options *shared = &options->shared;
    options->filter.correcting = input->correcting;
    if (shared->output && output_check_text(shared->output, shared->force, error) < 0)
        return -1;
    struct filter *filter = filter_create(input->recording, &options->filter, error);
    progress_clear(&input->progress);
    if (!filter ||
        (shared->output && output_write_text(filter->text, shared->output, shared->force, error))) {
        filter_destroy(filter);
        return -1;
    }
    char *application = shared->output ? spell_application(options) : NULL;
    if (shared->format == SHEET_JSON) {
        print_json(filter, input->recording, options, application);
    } else if (shared->format == SHEET_CSV) {
        print_csv(filter);
    } else {
        /* With no file, standard output is the filter's alone. */
        int out = shared->output ? -1 : dup(STDOUT_FILENO);
        if (out >= 0)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        print_text(filter, input->recording, options, application);
        if (out >= 0) {
            printf("\nSave the filter with -o FILE, and apply it with: %sFILE\n\n",
                   options->filter.syntax->applied_by);
            fflush(stdout);
            dup2(out, STDOUT_FILENO);
            close(out);
        }
        if (!shared->output)
            fputs(filter->text, stdout);
    }
    int status = filter->verdict <= FILTER_PROBABLY_FITS ? STATUS_DONE : STATUS_GATE_FAILED;
    free(application);
    filter_destroy(filter);
    return status;
}

static const struct argp_option option_table[] = {
    {"budget", KEY_BUDGET, "N%", 0, "the overhead to stay within (required)", 0},
    {"for", KEY_FOR, "TOOL", 0,
     "scorep or tau, which read it as the program runs; or gcc, for a rebuild (required)", 0},
    {"table", KEY_TABLE, "FILE", 0,
     "the tool's costs, from 'mpitare table'; needed unless 'mpitare record' weighed the tool", 0},
    {"monitor", KEY_TABLE_MONITOR, "NAME", 0, "which of the table's monitors is the tool", 0},
    {"bare-time", KEY_BARE_TIME, "TIME", 0,
     "how long the same run takes with no instrumentation, if you know", 0},
    OPTION_OUTPUT("FILE", "write the filter here, not to standard output"),
    OPTION_FORCE,
    OPTION_ALL("list every region that goes"),
    OPTION_FORMAT,
    {0},
};

int filter_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = INPUT_RECORDING,
        .argp.options = option_table,
        .argp.parser = parse,
        .argp.args_doc = "RECORDING --budget N% --for scorep|tau|gcc",
        .argp.doc = "Write the filter of instrumented functions that keeps a tool's overhead "
                    "within a budget. It keeps the paths to MPI calls first, and then the regions "
                    "that hold the most time.\v"
                    "RECORDING may also be an OTF2 archive, a .cubex file or a folder of TAU "
                    "profiles. The status is 1 if the filter is predicted to miss the budget.",
    };
    struct options options = {.filter = {.budget_percent = NAN, .bare_s = NAN}};
    options_parse(&syntax, argc, argv, &options.shared, &options);
    return input_use(&options.shared, filter_input, &options);
}
