#include "cli/validation/findings.h"
#include "core/base/quantity.h"
#include "core/files/table.h"

#include <stdlib.h>
#include <string.h>

static const char *const workload_names[] = {
#define WORKLOAD(name) #name,
#include "core/base/workloads.def"
#undef WORKLOAD
};

static const char all_workloads[] =
#define WORKLOAD(name) " " #name
#include "core/base/workloads.def"
#undef WORKLOAD
    ;

enum {
    WORKLOAD_COUNT = sizeof workload_names / sizeof *workload_names,
    MAX_MONITORS = 64,
    DEFAULT_TWIN_MS = 400,
    TWIN_PATIENCE_S = 120,
    PROGRAM_PATIENCE_S = 3600,
};

enum {
    KEY_MPIEXEC = 0x100,
    KEY_WORKLOADS,
    KEY_LAUNCHES,
    KEY_LAUNCH_MS,
    KEY_LIMIT,
    KEY_TABLE,
    KEY_HERE,
};

static const struct argp_option option_table[] = {
    {"ranks", 'n', "RANKS", 0, "ranks of each launch [2]", 0},
    {"mpiexec", KEY_MPIEXEC, "CMD", 0, "the MPI launcher, with its options", 0},
    {"monitor", 'm', "MONITOR", 0, "a monitor to correct for; may be repeated [trace]", 0},
    {"launches", KEY_LAUNCHES, "N", 0, "launches of each monitor on each workload [5]", 0},
    {"limit", KEY_LIMIT, "SECONDS", 0, "stop a launch after this long [120; a program: 3600]", 0},
    {"table", KEY_TABLE, "FILE", 0, "a correction table, as for correct", 0},
    {"output", 'o', "FOLDER", 0, "keep each launch's recording and files in this new folder", 0},
    {.doc = "For the twin workloads:"},
    {"workloads", KEY_WORKLOADS, "A,B", 0, "only these, of:", 0},
    {"launch-ms", KEY_LAUNCH_MS, "N", 0, "milliseconds of work in each launch [400]", 0},
    {.doc = "For a program:"},
    {"here", KEY_HERE, NULL, 0, "run it in this folder, not in a scratch one with links to it", 0},
    {0},
};

struct options {
    struct campaign campaign;
    enum sheet_format format;
    const char *mpiexec, *table;
    size_t monitor_count, workload_count;
    struct spec *monitors[MAX_MONITORS];
    const char *workloads[WORKLOAD_COUNT];
};

static void add_workload(struct options *options, const char *name, struct argp_state *state)
{
    for (size_t index = 0; index < options->workload_count; index++)
        if (!strcasecmp(options->workloads[index], name))
            return;
    for (size_t index = 0; index < WORKLOAD_COUNT; index++)
        if (!strcasecmp(workload_names[index], name)) {
            options->workloads[options->workload_count++] = workload_names[index];
            return;
        }
    argp_error(state, "no workload is called '%s'; choose from%s", name, all_workloads);
}

static void add_workloads(struct options *options, char *list, struct argp_state *state)
{
    char *rest = NULL, *name = strtok_r(list, ", ", &rest);
    do
        add_workload(options, name ? name : "", state);
    while ((name = strtok_r(NULL, ", ", &rest)));
}

static bool leaves_calls(const struct spec *spec)
{
    for (size_t index = 0; index < spec->layer_count; index++)
        if (spec->layers[index].strategy != STRATEGY_null &&
            spec->layers[index].strategy != STRATEGY_delay)
            return true;
    return spec->foreign != SPEC_FOREIGN_NONE;
}

static void add_monitor(struct options *options, const char *typed, struct argp_state *state)
{
    struct error error;
    struct spec *spec = NULL;
    if (options->monitor_count == MAX_MONITORS)
        argp_error(state, "at most %d monitors can be validated at once", MAX_MONITORS);
    else if (!(spec = options->monitors[options->monitor_count++] = spec_create(typed, &error)))
        argp_error(state, "%s", error.text);
    else if (!leaves_calls(spec))
        argp_error(state,
                   "%s records no calls, so there is nothing to correct; try trace, "
                   "trace+delay:ns=1000 or preload:LIBRARY",
                   typed);
}

static void finish_options(struct options *options, struct argp_state *state)
{
    struct campaign *campaign = &options->campaign;
    if (!options->monitor_count)
        add_monitor(options, "trace", state);
    if (campaign->program) {
        if (options->workload_count || campaign->twin_ms)
            argp_error(state, "--workloads and --launch-ms are for the twins, not for a program");
        options->workload_count = 1;
    } else {
        if (campaign->here)
            argp_error(state, "--here is for a program: name one after --");
        if (campaign->ranks < 2)
            argp_error(state, "the twin workloads take at least 2 ranks");
        if (!options->workload_count)
            for (size_t index = 0; index < WORKLOAD_COUNT; index++)
                add_workload(options, workload_names[index], state);
        if (!campaign->twin_ms)
            campaign->twin_ms = DEFAULT_TWIN_MS;
    }
    if (!campaign->limit_s)
        campaign->limit_s =
            campaign->program ? PROGRAM_PATIENCE_S : TWIN_PATIENCE_S + campaign->twin_ms / 1000;
}

static error_t parse_count(const char *option, const char *text, uint64_t most, uint64_t *count,
                           struct argp_state *state)
{
    struct error error;
    if (quantity_parse_count(text, 1, most, count, &error) < 0)
        argp_error(state, "%s: %s", option, error.text);
    return 0;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct campaign *campaign = &options->campaign;
    switch (key) {
    case 'n':
        return parse_count("-n", argument, RECORDING_MAX_RANKS, &campaign->ranks, state);
    case KEY_LAUNCHES:
        return parse_count("--launches", argument, SCORE_MAX_TRIALS, &campaign->rounds, state);
    case KEY_LAUNCH_MS:
        return parse_count("--launch-ms", argument, 100000, &campaign->twin_ms, state);
    case KEY_LIMIT:
        return parse_count("--limit", argument, 10000000, &campaign->limit_s, state);
    case 'm':
        add_monitor(options, argument, state);
        return 0;
    case KEY_WORKLOADS:
        add_workloads(options, argument, state);
        return 0;
    case 'o':
        campaign->kept_folder = argument;
        return 0;
    case KEY_MPIEXEC:
        options->mpiexec = argument;
        return 0;
    case KEY_TABLE:
        options->table = argument;
        return 0;
    case KEY_HERE:
        campaign->here = true;
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->format;
        return 0;
    case ARGP_KEY_ARGS:
        campaign->program = state->argv + state->next;
        return 0;
    case ARGP_KEY_SUCCESS:
        finish_options(options, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static char *complete_help(int key, const char *text, void *input)
{
    (void)input;
    char *longer = NULL;
    if (key == KEY_WORKLOADS && asprintf(&longer, "%s%s", text, all_workloads) >= 0)
        return longer;
    return (char *)text;
}

static int run(struct options *options)
{
    struct campaign *campaign = &options->campaign;
    size_t count = options->monitor_count * options->workload_count;
    struct series *series = calloc(count, sizeof *series);
    struct trial *trials = calloc(count * campaign->rounds, sizeof *trials);
    for (size_t index = 0; series && trials && index < count; index++) {
        series[index].monitor = options->monitors[index / options->workload_count];
        series[index].workload = options->workloads[index % options->workload_count];
        series[index].trials = trials + index * campaign->rounds;
    }
    campaign->series = series;
    campaign->series_count = series && trials ? count : 0;
    int status = campaign->series_count ? campaign_run(campaign)
                                        : command_fail(STATUS_BAD_INPUT, "out of memory");
    bool measured = false;
    for (size_t index = 0; index < campaign->series_count; index++)
        measured |= series[index].trial_count > 0;
    if (measured)
        findings_print(campaign, options->format);
    free(trials);
    free(series);
    return status;
}

int validate_main(int argc, char **argv)
{
    const struct argp parser = {
        .options = option_table,
        .parser = parse_option,
        .args_doc = "[-- PROGRAM [ARG]...]",
        .doc = "Check corrected times against the truth.\v"
               "With no program, twin workloads do the same work with and without the monitor "
               "inside each launch. With one, bare and monitored launches of it take turns.",
        .children = (const struct argp_child[]){{.argp = &command_format_parser}, {0}},
        .help_filter = complete_help,
    };
    struct options options = {.campaign = {.ranks = 2, .rounds = 5}, .format = SHEET_TEXT};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &options);

    struct error error;
    struct table *table = NULL;
    struct launcher *launcher = NULL;
    int status;
    if ((options.table && !(table = table_read(options.table, &error))) ||
        !(launcher = launcher_create(options.mpiexec, &error))) {
        status = command_fail(STATUS_BAD_INPUT, "%s", error.text);
    } else {
        options.campaign.launcher = launcher;
        options.campaign.table = table;
        status = run(&options);
    }
    launcher_destroy(launcher);
    table_destroy(table);
    for (size_t index = 0; index < options.monitor_count; index++)
        spec_destroy(options.monitors[index]);
    return status;
}
