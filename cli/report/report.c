#include "analysis/report/page.h"
#include "cli/common/command.h"
#include "cli/common/options.h"
#include "cli/report/parts.h"
#include "core/files/output.h"
#include "core/files/results.h"
#include "core/files/table.h"
#include "launch/paths.h"

enum {
    KEY_FROM = KEY_OWN,
    KEY_TO,
    KEY_RANKS,
    MOST_INPUTS = 8,
};

struct options {
    struct shared_options shared;
    struct recording_request request;
    struct sharing sharing;
};

static const struct argp_option option_table[] = {
    OPTION_OUTPUT("FILE.html", "the file to write"),
    OPTION_FORCE,
    {NULL, 0, NULL, 0, "For recordings:", 1},
    {"from", KEY_FROM, "TIME", 0,
     "draw the timeline and the messages from this gross time after MPI_Init, such as 1.5 "
     "(seconds) or 250ms",
     0},
    {"to", KEY_TO, "TIME", 0, "draw them up to this time", 0},
    {"ranks", KEY_RANKS, "0-3,8", 0, "draw only these ranks", 0},
    OPTION_LIBRARY,
    OPTION_TABLE,
    OPTION_TABLE_MONITOR,
    OPTIONS_WORKERS,
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct selection *selection = &options->request.selection;
    struct error error;
    switch (key) {
    case KEY_FROM:
    case KEY_TO:
        if (selection_parse_time(
                argument, key == KEY_FROM ? &selection->from_ns : &selection->to_ns, &error) < 0)
            argp_error(state, "%s: %s", key == KEY_FROM ? "--from" : "--to", error.text);
        return 0;
    case KEY_RANKS:
        if (selection_parse_ranks(selection, argument, &error) < 0)
            argp_error(state, "--ranks: %s", error.text);
        return 0;
    case ARGP_KEY_END:
        if (!options->shared.output)
            argp_error(state, "name the output with -o FILE.html");
        if (selection->from_ns >= selection->to_ns)
            argp_error(state, "--from must be earlier than --to");
        return 0;
    default:
        return sharing_parse(&options->sharing, key, argument, state);
    }
}

/* The first input that is one, or NULL. */
static const char *find_recording(const struct shared_options *shared)
{
    for (size_t index = 0; index < shared->input_count; index++)
        if (!results_exist(shared->inputs[index]) && !parts_is_weighing(shared->inputs[index]))
            return shared->inputs[index];
    return NULL;
}

/* What can be refused before a long recording is read. */
static int check_usage(const struct options *options, struct error *error)
{
    const struct shared_options *shared = &options->shared;
    const struct selection *selection = &options->request.selection;
    if (output_check_text(shared->output, shared->force, error) < 0)
        return -1;
    if (find_recording(shared))
        return 0;
    if (isfinite(selection->from_ns) || isfinite(selection->to_ns) || selection->range_count ||
        shared->table || shared->table_monitor || shared->library_count)
        return error_set(error,
                         "--from, --to, --ranks, --library, --table and --monitor are for "
                         "recordings, and %s is none",
                         shared->inputs[0]);
    return 0;
}

static int write_report(const struct options *options, const struct page *page, struct error *error)
{
    struct parts parts = {.list = json_array()};
    int result = 0;
    for (const char *const *input = options->shared.inputs; result == 0 && *input; input++)
        result = results_exist(*input) ? parts_add_results(&parts, *input, error)
                 : parts_is_weighing(*input)
                     ? parts_add_weighing(&parts, *input, error)
                     : parts_add_recording(&parts, *input, &options->request, error);
    if (result == 0 && workers_lead(options->sharing.workers))
        result = page_write(page, parts.list, options->shared.output, options->shared.force, error);
    json_decref(parts.list);
    return result;
}

static int run(void *context, struct error *error)
{
    struct options *options = context;
    struct recording_request *request = &options->request;
    char assets[PATH_MAX];
    request->sharing = &options->sharing;
    request->table_path = options->shared.table;
    request->table_monitor = options->shared.table_monitor;
    request->libraries =
        (struct library_patterns){options->shared.libraries, options->shared.library_count};
    if (check_usage(options, error) < 0 || paths_find(PATHS_DATA, "report", assets, error) < 0 ||
        (request->table_path && !(request->table = table_read(request->table_path, error))))
        return -1;
    struct page *page = page_create(assets, error);
    int result = page ? write_report(options, page, error) : -1;
    page_destroy(page);
    table_destroy(request->table);
    if (result == 0)
        fprintf(stderr, "Wrote %s: open it in a browser.\n", options->shared.output);
    return result;
}

int report_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = "results from 'mpitare bench', a file from 'mpitare weigh -o', or a recording "
                 "from 'mpitare record'",
        .most_inputs = MOST_INPUTS,
        .argp.options = option_table,
        .argp.parser = parse_option,
        .argp.args_doc = "RESULTS|WEIGHING|RECORDING... -o FILE.html",
        .argp.doc =
            "Draw results, weighings or recordings in one HTML file that needs no network. "
            "Two results are also shown side by side. WEIGHING is a file that 'mpitare weigh "
            "-o' saved. RECORDING may be another tool's."
            "\v  mpitare report results -o overhead.html\n"
            "  mpitare report run --from 1.2 --to 1.25 --ranks 0-7 -o detail.html",
    };
    struct options options = {.request.selection = SELECTION_ALL,
                              .sharing = sharing_begin(argc, argv)};
    options_parse(&syntax, argc, argv, &options.shared, &options);
    return sharing_run(&options.sharing, &options.shared, find_recording(&options.shared), run,
                       &options);
}
