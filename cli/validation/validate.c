#include "cli/validation/findings.h"
#include "cli/validation/options.h"
#include "core/files/output.h"
#include "core/files/table.h"

#include <stdlib.h>
#include <string.h>

static const char *const workload_names[] = {
#define WORKLOAD(name) #name,
#include "core/base/workloads.def"
#undef WORKLOAD
};

static const char twins_help[] = "only these built-in workloads, of:"
#define WORKLOAD(name) " " #name
#include "core/base/workloads.def"
#undef WORKLOAD
    ;

enum {
    WORKLOAD_COUNT = sizeof workload_names / sizeof *workload_names,
    DEFAULT_TWIN_MS = 400,
};

_Static_assert((int)WORKLOAD_COUNT <= (int)CAMPAIGN_MAX_WORKLOADS, "raise CAMPAIGN_MAX_WORKLOADS");

enum {
    KEY_WORKLOADS = KEY_OWN,
    KEY_LAUNCH_MS,
    KEY_ORDERS,
    KEY_TIME,
};

static const struct argp_option option_table[] = {
    {"monitor", 'm', "MONITOR", 0, "a monitor to check; may be repeated [trace]", 0},
    {"table", KEY_TABLE, "FILE", 0,
     "a table from 'mpitare table': its network model refines the correction", 0},
    OPTION_ALL(
        "in text, also show what plain subtraction would do, and the slowing beyond the probes"),
    OPTION_FORMAT,
    OPTION_OUTPUT("FILE",
                  "also save the JSON there; 'mpitare table' takes a program's slowing from it"),
    OPTION_FORCE,
    {"time", KEY_TIME, "SECONDS", 0,
     "for a program: how long to switch each monitor, at most, to find the truth [10]", 0},
    {"orders", KEY_ORDERS, NULL, 0, "test instead whether it changes who wins the program's races",
     0},
    {"workloads", KEY_WORKLOADS, "A,B", 0, twins_help, 0},
    {"launch-ms", KEY_LAUNCH_MS, "N", 0, "milliseconds of work in each launch of a workload [400]",
     0},
    {0},
};

struct options {
    struct campaign campaign;
    struct shared_options shared;
};

static void add_workload(struct campaign *campaign, const char *name, struct argp_state *state)
{
    for (size_t index = 0; index < campaign->workload_count; index++)
        if (!strcasecmp(campaign->workloads[index], name))
            return;
    for (size_t index = 0; index < WORKLOAD_COUNT; index++)
        if (!strcasecmp(workload_names[index], name)) {
            campaign->workloads[campaign->workload_count++] = workload_names[index];
            return;
        }
    argp_error(state, "--workloads: no workload is called '%s'; choose from%s", name,
               strchr(twins_help, ':') + 1);
}

static void add_workloads(struct campaign *campaign, char *list, struct argp_state *state)
{
    char *rest = NULL, *name = strtok_r(list, ", ", &rest);
    do
        add_workload(campaign, name ? name : "", state);
    while ((name = strtok_r(NULL, ", ", &rest)));
}

static bool leaves_calls(const struct spec *spec)
{
    for (size_t index = 0; index < spec->layer_count; index++) {
        enum strategy_id id = spec->layers[index].strategy;
        if (id == STRATEGY_count || id == STRATEGY_profile || id == STRATEGY_trace ||
            id == STRATEGY_sample || id == STRATEGY_counters)
            return true;
    }
    return spec->foreign != SPEC_FOREIGN_NONE;
}

/* The monitor keeps its label. */
static void stack_order_on(struct spec **monitor, struct argp_state *state)
{
    static char labels[CAMPAIGN_MAX_MONITORS][SPEC_MAX_LENGTH + 1];
    static size_t count;
    char text[2 * SPEC_MAX_LENGTH];
    struct error error;
    snprintf(labels[count], sizeof *labels, "%s", (*monitor)->label);
    bool empty = !(*monitor)->layer_count && !(*monitor)->foreign;
    snprintf(text, sizeof text, "order%s%s", empty ? "" : "+", empty ? "" : (*monitor)->text);
    spec_destroy(*monitor);
    if ((*monitor = spec_create(text, &error)))
        (*monitor)->label = labels[count++];
    else
        argp_error(state, "%s", error.text);
}

static void finish_twins(struct campaign *campaign, struct argp_state *state)
{
    if (campaign->here || campaign->of_orders)
        argp_error(state, "%s is for a program: name one after --",
                   campaign->here ? "--here" : "--orders");
    if (campaign->ranks < 2)
        argp_error(state, "the twin workloads take at least 2 ranks");
    if (!campaign->workload_count)
        for (size_t index = 0; index < WORKLOAD_COUNT; index++)
            add_workload(campaign, workload_names[index], state);
    if (!campaign->twin_ms)
        campaign->twin_ms = DEFAULT_TWIN_MS;
}

static void finish_options(struct campaign *campaign, struct argp_state *state)
{
    if (!campaign->program)
        finish_twins(campaign, state);
    else if (campaign->workload_count || campaign->twin_ms)
        argp_error(state, "--workloads and --launch-ms are for the twins, not for a program");
    if (campaign->of_orders && (campaign->rounds < 4 || campaign->rounds > SHIFT_MAX_RUNS))
        argp_error(state, "--orders takes 4 to %d launches", SHIFT_MAX_RUNS);
    campaign->switches = campaign->program && !campaign->of_orders;
    if (!campaign->monitor_count)
        campaign_add_monitor(campaign, "trace", state);
    campaign_check_linked(campaign, state);
    for (size_t index = 0; index < campaign->monitor_count && campaign->monitors[index]; index++)
        if (campaign->of_orders)
            stack_order_on(&campaign->monitors[index], state);
        else if (!leaves_calls(campaign->monitors[index]))
            argp_error(state,
                       "%s records no calls, so there is nothing to correct; try trace, "
                       "trace+delay:ns=1000 or preload:LIBRARY",
                       campaign->monitors[index]->text);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct campaign *campaign = &options->campaign;
    switch (key) {
    case KEY_LAUNCH_MS:
        return options_parse_count("--launch-ms", argument, 100000, &campaign->twin_ms, state);
    case 'm':
        campaign_add_monitor(campaign, argument, state);
        return 0;
    case KEY_WORKLOADS:
        add_workloads(campaign, argument, state);
        return 0;
    case KEY_TIME:
        return options_parse_amount("--time", argument, "s", &campaign->time_s, state);
    case KEY_ORDERS:
        campaign->of_orders = true;
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = campaign;
        return 0;
    case ARGP_KEY_SUCCESS:
        if (campaign->of_orders && options->shared.output)
            argp_error(state,
                       "--orders measures no slowing to save; redirect --format json instead");
        finish_options(campaign, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int validate_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .takes_program = true,
        .argp.options = option_table,
        .argp.parser = parse_option,
        .argp.args_doc = "[-- PROGRAM [ARG]...]",
        .argp.doc =
            "Check corrected times against runs with no monitor.\v"
            "With no program, built-in workloads do the same work with and without the monitor "
            "inside each launch. With one, the truth comes from switching the monitor on "
            "and off, as in weigh.",
        .argp.children = (const struct argp_child[]){{.argp = &campaign_parser}, {0}},
    };
    struct options options = {.campaign = {.precision_share = 0.02, .time_s = 10}};
    struct campaign *campaign = &options.campaign;
    options_parse(&syntax, argc, argv, &options.shared, &options);

    struct error error;
    const struct shared_options *shared = &options.shared;
    struct table *table = shared->table ? table_read(shared->table, &error) : NULL;
    campaign->table = table;
    int status =
        (shared->table && !table) ||
                (shared->output && output_check_text(shared->output, shared->force, &error) < 0)
            ? command_fail(STATUS_BAD_INPUT, "%s", error.text)
            : campaign_run_on_console(campaign);
    if (campaign->measured && campaign->of_orders)
        findings_print_shifts(campaign, shared->format);
    else if (campaign->measured)
        findings_print(campaign, shared->format, shared->all);
    json_t *document = campaign->measured && shared->output ? findings_document(campaign) : NULL;
    if (document && sheet_save_json(document, shared->output, shared->force, &error) < 0)
        status = command_fail(status ? status : STATUS_BAD_INPUT, "%s", error.text);
    json_decref(document);
    campaign_clear(campaign);
    table_destroy(table);
    return status;
}
