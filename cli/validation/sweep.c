#include "cli/common/sheet.h"
#include "cli/validation/options.h"
#include "cli/validation/plot.h"
#include "core/files/document.h"
#include "core/files/output.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_COSTS "100,300,1000,3000,10000"

enum {
    KEY_COSTS = KEY_OWN,
};

static const double shares_percent[] = {1, 5};

struct options {
    struct campaign campaign;
    struct shared_options shared;
};

struct curve {
    size_t count;
    struct sensitivity_point points[CAMPAIGN_MAX_MONITORS];
    const struct series *series[CAMPAIGN_MAX_MONITORS];
};

static int compare_delays(const void *first, const void *second)
{
    uint64_t a = spec_number(&(*(struct spec *const *)first)->layers[1], "ns");
    uint64_t b = spec_number(&(*(struct spec *const *)second)->layers[1], "ns");
    return (a > b) - (a < b);
}

/* Stacked on a delay, count weighs every probe, so the cost is measured and not taken on trust. */
static void add_costs(struct campaign *campaign, char *list, struct argp_state *state)
{
    char *rest = NULL, *word = strtok_r(list, ", ", &rest), text[64];
    do {
        struct error error;
        uint64_t delay_ns = 0;
        options_parse_count("--costs", word ? word : "", 1000000000, &delay_ns, state);
        snprintf(text, sizeof text, "count+delay:ns=%ju", (uintmax_t)delay_ns);
        if (campaign->monitor_count == CAMPAIGN_MAX_MONITORS)
            argp_error(state, "--costs: give at most %d", CAMPAIGN_MAX_MONITORS);
        else if (!(campaign->monitors[campaign->monitor_count++] = spec_create(text, &error)))
            argp_error(state, "%s", error.text);
    } while ((word = strtok_r(NULL, ", ", &rest)));
    qsort((void *)campaign->monitors, campaign->monitor_count, sizeof(struct spec *),
          compare_delays);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case KEY_COSTS:
        add_costs(&options->campaign, argument, state);
        return 0;
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->campaign;
        return 0;
    case ARGP_KEY_SUCCESS:
        if (!options->campaign.program)
            argp_error(state, "name the program after --");
        if (!options->campaign.monitor_count)
            add_costs(&options->campaign, (char[]){DEFAULT_COSTS}, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct sheet_column columns[] = {
    {"delay_ns", "delay", UNIT_NS},
    {"cost_ns", "cost of a call", UNIT_NS},
    {"cost_low_ns", NULL, UNIT_NS},
    {"cost_high_ns", NULL, UNIT_NS},
    {"slowdown_percent", "slowdown", UNIT_PERCENT},
    {"slowdown_low_percent", "from", UNIT_PERCENT},
    {"slowdown_high_percent", "to", UNIT_PERCENT},
    {"launch_count", "launches", UNIT_COUNT},
    {0},
};

static json_t *describe(const struct curve *curve)
{
    json_t *document = document_create("mpitare-sweep");
    json_t *points = json_array(), *tolerances = json_array();
    for (size_t index = 0; index < curve->count; index++) {
        json_t *row = json_object();
        document_set_count(row, "delay_ns",
                           spec_number(&curve->series[index]->monitor->layers[1], "ns"));
        document_set_estimate(row, "cost_ns", curve->points[index].cost_ns);
        document_set_estimate(row, "slowdown_percent", curve->points[index].slowdown_percent);
        document_set_count(row, "launch_count", curve->series[index]->trial_count);
        json_array_append_new(points, row);
    }
    for (size_t index = 0; index < sizeof shares_percent / sizeof *shares_percent; index++) {
        struct tolerance tolerance =
            sensitivity_tolerance(curve->points, curve->count, shares_percent[index]);
        json_array_append_new(tolerances,
                              json_pack("{sf so so}", "slowdown_percent", shares_percent[index],
                                        "safe_ns", sheet_number(tolerance.safe_ns), "unsafe_ns",
                                        sheet_number(tolerance.unsafe_ns)));
    }
    json_object_set_new(document, "points", points);
    json_object_set_new(document, "tolerances", tolerances);
    return document;
}

static void print_tolerance(const json_t *tolerance)
{
    double safe_ns = document_number(tolerance, "safe_ns");
    double unsafe_ns = document_number(tolerance, "unsafe_ns");
    printf("To slow it by under %.0f%%, ", document_number(tolerance, "slowdown_percent"));
    if (isnan(safe_ns))
        printf("no cost is known to be safe (try more --launches)");
    else
        printf("a monitor may safely cost %s a call", sheet_spell(UNIT_NS, safe_ns).text);
    if (!isnan(unsafe_ns))
        printf("; %s is too much", sheet_spell(UNIT_NS, unsafe_ns).text);
    puts(".");
}

static void print_curve(const struct curve *curve, const char *title, enum sheet_format format)
{
    json_t *document = describe(curve), *tolerance;
    size_t index;
    if (format == SHEET_TEXT)
        printf("%s\n\n", title);
    if (format == SHEET_JSON)
        sheet_print_json(stdout, document);
    else
        sheet_print(stdout, format, columns, json_object_get(document, "points"));
    if (format == SHEET_TEXT) {
        putchar('\n');
        plot_text(stdout, curve->points, curve->count);
        putchar('\n');
        json_array_foreach (json_object_get(document, "tolerances"), index, tolerance)
            print_tolerance(tolerance);
        puts("The intervals hold together with 95% confidence. Below the costs that were tried, "
             "the\n"
             "slowdown is taken to fall at least in proportion.");
    }
    json_decref(document);
}

static int write_plot(const struct curve *curve, const char *title,
                      const struct shared_options *shared)
{
    struct error error = {"out of memory"};
    char *text = NULL;
    size_t size_bytes;
    FILE *out = open_memstream(&text, &size_bytes);
    if (out)
        plot_svg(out, curve->points, curve->count, title);
    bool written = out && fclose(out) == 0 &&
                   output_write_text(text, shared->output, shared->force, &error) == 0;
    free(text);
    return written ? STATUS_DONE : command_fail(STATUS_BAD_INPUT, "%s", error.text);
}

static int present(const struct options *options)
{
    const struct campaign *campaign = &options->campaign;
    struct curve curve = {0};
    for (size_t index = 0; index < campaign->series_count; index++) {
        const struct series *series = &campaign->series[index];
        if (!series->trial_count)
            continue;
        curve.series[curve.count] = series;
        curve.points[curve.count++] =
            sensitivity_measure(series->trials, series->trial_count, campaign->series_count);
    }
    char title[256];
    const char *program = campaign->program[0], *slash = strrchr(program, '/');
    snprintf(title, sizeof title, "Slowdown of %.100s on %ju rank%s", slash ? slash + 1 : program,
             (uintmax_t)campaign->ranks, campaign->ranks == 1 ? "" : "s");
    print_curve(&curve, title, options->shared.format);
    return options->shared.output ? write_plot(&curve, title, &options->shared) : STATUS_DONE;
}

int sweep_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .takes_program = true,
        .argp.options =
            (const struct argp_option[]){{"costs", KEY_COSTS, "NS,NS", 0,
                                          "delays to put in each MPI call [" DEFAULT_COSTS "]", 0},
                                         OPTION_OUTPUT("FILE.svg", "also draw the curve there"),
                                         OPTION_FORCE,
                                         OPTION_FORMAT,
                                         {0}},
        .argp.parser = parse_option,
        .argp.args_doc = "-- PROGRAM [ARG]...",
        .argp.doc = "Measure how much a program slows as each MPI call costs more, and so what a "
                    "monitor may cost before it distorts this program by 1% or 5%.",
        .argp.children = (const struct argp_child[]){{.argp = &campaign_parser}, {0}},
    };
    struct options options = {0};
    options_parse(&syntax, argc, argv, &options.shared, &options);
    struct error error;
    const char *output = options.shared.output;
    int status = output && output_check_text(output, options.shared.force, &error) < 0
                     ? command_fail(STATUS_BAD_INPUT, "%s", error.text)
                     : campaign_run_on_console(&options.campaign);
    int presented = options.campaign.measured ? present(&options) : STATUS_DONE;
    campaign_clear(&options.campaign);
    return status ? status : presented;
}
