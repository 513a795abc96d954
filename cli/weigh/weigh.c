#include "analysis/overhead/gate.h"
#include "cli/validation/options.h"
#include "cli/weigh/answer.h"
#include "core/files/document.h"
#include "core/files/output.h"
#include "core/files/results.h"
#include "core/files/suite.h"
#include "launch/attach.h"
#include "launch/words.h"

#include <stdlib.h>

enum {
    KEY_BARE = KEY_OWN,
    KEY_SUITE,
    KEY_PRECISION,
    KEY_TIME,
    KEY_MAX_OVERHEAD,
};

static const struct argp_option option_table[] = {
    {"monitor", 'm', "MONITOR", 0, "a monitor to weigh; may be repeated [trace]", 0},
    {"suite", KEY_SUITE, "SUITE", 0,
     "the monitors of this suite, with their variables; -m then chooses among them, as in bench",
     0},
    {"bare", KEY_BARE, "COMMAND", 0,
     "compare whole launches with this other build, and its arguments", 0},
    {"precision", KEY_PRECISION, "POINTS", 0,
     "launch until the interval is within this many points either way [1, or a twentieth of the "
     "overhead]",
     0},
    {"time", KEY_TIME, "SECONDS", 0, "or until a monitor has had this long, and 3 launches [10]",
     0},
    {"max-overhead", KEY_MAX_OVERHEAD, "5%|50ns", 0,
     "exit with 1 if an overhead is above this beyond doubt: of the run, or for each MPI call", 0},
    OPTION_OUTPUT("FILE", "also save the JSON there, for 'mpitare report'"),
    OPTION_FORCE,
    OPTION_BRIEF,
    OPTION_FORMAT,
    {0},
};

struct options {
    struct campaign campaign;
    struct shared_options shared;
    const char *suite_name;
    json_t *suite, *typed_monitors;
    wordexp_t bare;
    const char *limit_text;
    struct limit limit;
};

/* One with a driver is linked into that, and not into the program. */
static void add_suite(struct options *options, struct argp_state *state)
{
    struct campaign *campaign = &options->campaign;
    struct error error;
    if (!(options->suite = options_read_suite(options->suite_name, &error)) ||
        (json_array_size(options->typed_monitors) &&
         suite_choose_monitors(options->suite, options->typed_monitors, &error) < 0))
        argp_error(state, "%s", error.text);
    size_t index;
    const json_t *monitor;
    json_array_foreach (json_object_get(options->suite, "monitors"), index, monitor) {
        const char *name = document_text(monitor, "monitor"),
                   *spec = document_text(monitor, "spec");
        if (json_object_get(monitor, "driver"))
            command_warn("%s is left out: it is linked into the benchmark's driver", name);
        if (json_object_get(monitor, "driver") || results_is_bare(monitor))
            continue;
        campaign_add_monitor(campaign, spec, state);
        campaign->monitors[campaign->monitor_count - 1]->label = name;
        campaign->variables[campaign->monitor_count - 1] = json_object_get(monitor, "env");
    }
    if (!campaign->monitor_count)
        argp_error(state, "%s has no monitor to weigh", options->suite_name);
}

static void finish_options(struct options *options, struct argp_state *state)
{
    struct campaign *campaign = &options->campaign;
    if (!campaign->program)
        argp_error(state, "name the program after --");
    for (size_t index = 0; !options->suite_name && index < json_array_size(options->typed_monitors);
         index++)
        campaign_add_monitor(
            campaign, json_string_value(json_array_get(options->typed_monitors, index)), state);
    if (options->suite_name)
        add_suite(options, state);
    if (!campaign->monitor_count)
        campaign_add_monitor(campaign, campaign->bare_program ? "none" : "trace", state);
    if (!campaign->bare_program)
        campaign_check_linked(campaign, state);
    else if (options->limit_text && !options->limit.in_percent)
        argp_error(state, "with --bare no calls are counted: give --max-overhead in percent");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct campaign *campaign = &options->campaign;
    struct error error;
    switch (key) {
    case 'm':
        json_array_append_new(options->typed_monitors, json_string_nocheck(argument));
        return 0;
    case KEY_SUITE:
        options->suite_name = argument;
        return 0;
    case KEY_BARE:
        if (campaign->bare_program)
            argp_error(state, "give --bare once");
        if (words_split(argument, &options->bare, &error) < 0)
            argp_error(state, "--bare: %s", error.text);
        campaign->bare_program = options->bare.we_wordv;
        return 0;
    case KEY_PRECISION:
        campaign->precision_share = 0;
        return options_parse_amount("--precision", argument, "%", &campaign->precision_percent,
                                    state);
    case KEY_TIME:
        return options_parse_amount("--time", argument, "s", &campaign->time_s, state);
    case KEY_MAX_OVERHEAD:
        options->limit_text = argument;
        if (limit_parse(argument, &options->limit, &error) < 0)
            argp_error(state, "--max-overhead: %s", error.text);
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = campaign;
        return 0;
    case ARGP_KEY_SUCCESS:
        finish_options(options, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* All monitors together fail by chance once in 20 runs, or less. One with no interval cannot pass.
 */
static int apply_gate(const struct options *options)
{
    const struct campaign *campaign = &options->campaign;
    double confidence = 1 - (1 - STATS_CONFIDENCE) / (double)campaign->series_count;
    int status = STATUS_DONE;
    for (size_t index = 0; index < campaign->series_count; index++) {
        const struct series *series = &campaign->series[index];
        double low = options->limit.in_percent ? weighing_percent(series->weighing, confidence).low
                                               : weighing_call_ns(series->weighing, confidence).low;
        if (isnan(low))
            return command_fail(STATUS_BAD_INPUT,
                                "--max-overhead: %s has no interval to judge; take more --launches",
                                series->monitor->label);
        if (low > options->limit.value)
            status =
                command_fail(STATUS_GATE_FAILED, "%s costs at least %.1f%s, which is above %s",
                             series->monitor->label, low,
                             options->limit.in_percent ? "%" : " ns a call", options->limit_text);
    }
    return status;
}

static int present(const struct options *options)
{
    struct error error;
    json_t *document = weighing_document(&options->campaign);
    weighing_print(document, options->shared.format, options->shared.brief);
    fflush(stdout);
    int result = options->shared.output ? sheet_save_json(document, options->shared.output,
                                                          options->shared.force, &error)
                                        : 0;
    json_decref(document);
    return result < 0 ? command_fail(STATUS_BAD_INPUT, "%s", error.text) : STATUS_DONE;
}

static int check_before_launching(const struct options *options, struct error *error)
{
    for (size_t index = 0; index < options->campaign.monitor_count; index++)
        if (attach_check(options->campaign.monitors[index], error) < 0)
            return -1;
    const char *output = options->shared.output;
    return output ? output_check_text(output, options->shared.force, error) : 0;
}

int weigh_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .takes_program = true,
        .argp.options = option_table,
        .argp.parser = parse_option,
        .argp.args_doc = "-- PROGRAM [ARG]...",
        .argp.doc =
            "Measure what each monitor costs an unmodified MPI program.\v"
            "Inside each launch the monitor is switched on and off, so that launches need "
            "not be alike. Where that is not safe, whole launches take turns. For example:\n"
            "  mpitare weigh -n 4 -m trace -m preload:libmpiP.so -- ./solver input\n"
            "  mpitare weigh -n 4 -m linked --bare './plain input' -- ./instrumented input",
        .argp.children = (const struct argp_child[]){{.argp = &campaign_parser}, {0}},
    };
    static struct options options = {.campaign = {.switches = true,
                                                  .weighs_only = true,
                                                  .precision_percent = 1,
                                                  .precision_share = 0.05,
                                                  .time_s = 10}};
    options.typed_monitors = json_array();
    options_parse(&syntax, argc, argv, &options.shared, &options);
    struct error error;
    int status = check_before_launching(&options, &error) < 0
                     ? command_fail(STATUS_BAD_INPUT, "%s", error.text)
                     : campaign_run_on_console(&options.campaign);
    int presented = options.campaign.measured ? present(&options) : STATUS_DONE;
    status = status ? status : presented;
    if (!status && options.limit_text)
        status = apply_gate(&options);
    if (options.campaign.bare_program)
        wordfree(&options.bare);
    campaign_clear(&options.campaign);
    json_decref(options.suite);
    json_decref(options.typed_monitors);
    return status;
}
