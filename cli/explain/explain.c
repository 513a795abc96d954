#include "cli/common/command.h"
#include "cli/explain/answer.h"
#include "cli/explain/supposing.h"
#include "cli/recording/input.h"
#include "cli/recording/presenting.h"
#include "core/files/output.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_WITHOUT_WAIT = KEY_OWN,
    KEY_FASTER,
    KEY_LATENCY,
    KEY_SEND_OVERHEAD,
    KEY_BANDWIDTH,
    KEY_HOSTS,
    KEY_HOST_FILE,
    KEY_GRAPH,
    KEY_GRAPH_BY,
    KEY_QUICK,
};

static const char *const level_names[GRAPH_LEVELS] = {"call", "rank", "line"};

struct options {
    struct shared_options shared;
    struct sharing sharing;
    const char **without_waits; /* both have room for every argument */
    struct faster_rank *faster_ranks;
    struct supposition supposition;
    struct host_list hosts;
    const char *host_file, *graph;
    enum graph_level graph_level;
    bool supposes, quick;
};

static const struct argp_option option_table[] = {
    OPTION_FORMAT,
    OPTION_ALL("list every finding and rank in text"),
    {"quick", KEY_QUICK, NULL, 0, "do not replay again to say what mending each finding would gain",
     0},
    OPTION_LIBRARY,
    OPTION_TABLE,
    OPTION_TABLE_MONITOR,
    {NULL, 0, NULL, 0, "What if (all that are given hold together):", 1},
    {"without-wait", KEY_WITHOUT_WAIT, "FILE:LINE", 0,
     "the calls at that line, or in or of that function, never wait; may be repeated", 0},
    {"faster", KEY_FASTER, "RANK:FACTOR", 0,
     "that rank computes FACTOR times as fast; may be repeated", 0},
    {"latency", KEY_LATENCY, "TIME", 0, "a small message takes this long, such as 1.5us", 0},
    {"send-overhead", KEY_SEND_OVERHEAD, "TIME", 0,
     "of that latency, the sender is busy for this long, as it mostly is over TCP", 0},
    {"bandwidth", KEY_BANDWIDTH, "RATE", 0, "bytes move this fast, such as 10GB/s or 100Gbit/s", 0},
    {NULL, 0, NULL, 0, "The task graph:", 2},
    {"graph", KEY_GRAPH, "FILE", 0, "write it for Graphviz", 0},
    {"graph-by", KEY_GRAPH_BY, "LEVEL", 0,
     "one box for each call, for each rank and line, or for each line: call, rank or line "
     "[the finest that is legible]",
     0},
    {"hosts", KEY_HOSTS, "NAME:SLOTS:SPEED,...", 0,
     "allocate the ranks to these hosts; speed 1 is the recording's machine, and --latency and "
     "--bandwidth are those between hosts",
     0},
    {"host-file", KEY_HOST_FILE, "FILE", 0, "write that allocation, for mpiexec -f", 0},
    OPTION_FORCE,
    {NULL, 0, NULL, 0, "Large recordings:", 9},
    OPTIONS_WORKERS,
    {0},
};

static int parse_supposition(struct options *options, int key, const char *argument,
                             struct error *error)
{
    struct supposition *supposition = &options->supposition;
    options->supposes = true;
    if (key == KEY_LATENCY)
        return supposing_parse_latency(argument, &supposition->latency_s, error);
    if (key == KEY_SEND_OVERHEAD)
        return supposing_parse_latency(argument, &supposition->send_overhead_s, error);
    if (key == KEY_BANDWIDTH)
        return supposing_parse_bandwidth(argument, &supposition->bandwidth_bytes_per_s, error);
    if (key == KEY_FASTER)
        return supposing_parse_faster(
            argument, &options->faster_ranks[supposition->faster_rank_count++], error);
    options->without_waits[supposition->without_wait_count++] = argument;
    return 0;
}

static const char *option_name(int key)
{
    const struct argp_option *option = option_table;
    while (option->key != key)
        option++;
    return option->name;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct error error;
    switch (key) {
    case KEY_WITHOUT_WAIT:
    case KEY_FASTER:
    case KEY_LATENCY:
    case KEY_SEND_OVERHEAD:
    case KEY_BANDWIDTH:
        if (parse_supposition(options, key, argument, &error))
            argp_error(state, "--%s: %s", option_name(key), error.text);
        return 0;
    case KEY_HOSTS:
        if (supposing_parse_hosts(argument, &options->hosts, &error))
            argp_error(state, "--hosts: %s", error.text);
        return 0;
    case KEY_HOST_FILE:
        options->host_file = argument;
        return 0;
    case KEY_GRAPH:
        options->graph = argument;
        return 0;
    case KEY_GRAPH_BY:
        for (options->graph_level = 0; options->graph_level < GRAPH_LEVELS; options->graph_level++)
            if (!strcasecmp(argument, level_names[options->graph_level]))
                return 0;
        argp_error(state, "--graph-by: '%s' is not call, rank or line", argument);
        return 0;
    case KEY_QUICK:
        options->quick = true;
        return 0;
    case ARGP_KEY_END:
        if (!isnan(options->supposition.send_overhead_s) &&
            !(options->supposition.send_overhead_s <= options->supposition.latency_s))
            argp_error(
                state,
                "--send-overhead is a part of the latency: give --latency, at least as long");
        if (options->host_file && !options->hosts.count)
            argp_error(state, "--host-file needs --hosts, to say which hosts there are");
        if (options->graph_level != GRAPH_LEVELS && !options->graph)
            argp_error(state, "--graph-by needs --graph, to name the file");
        if (options->graph && options->host_file && !strcmp(options->graph, options->host_file))
            argp_error(state, "--graph and --host-file name the same file");
        return 0;
    default:
        return sharing_parse(&options->sharing, key, argument, state);
    }
}

static void print_hotspots_csv(const struct explanation *explanation)
{
    static const struct sheet_column columns[] = {
        {"name", NULL, UNIT_TEXT},
        {"file", NULL, UNIT_TEXT},
        {"line", NULL, UNIT_COUNT},
        {"net_s", NULL, UNIT_SECONDS},
        {"net_low_s", NULL, UNIT_SECONDS},
        {"net_high_s", NULL, UNIT_SECONDS},
        {"share_percent", NULL, UNIT_PERCENT},
        {"module", NULL, UNIT_TEXT},
        {0},
    };
    present_doubts(&explanation->correction->doubts, SHEET_CSV);
    json_t *document = explanation_json(explanation);
    sheet_print(stdout, SHEET_CSV, columns, json_object_get(document, "hotspots"));
    json_decref(document);
}

static void print_csv(const struct explanation *explanation)
{
    static const struct sheet_column columns[] = {
        {"kind", NULL, UNIT_TEXT},          {"function", NULL, UNIT_TEXT},
        {"file", NULL, UNIT_TEXT},          {"line", NULL, UNIT_COUNT},
        {"cause_file", NULL, UNIT_TEXT},    {"cause_line", NULL, UNIT_COUNT},
        {"net_s", NULL, UNIT_SECONDS},      {"net_low_s", NULL, UNIT_SECONDS},
        {"net_high_s", NULL, UNIT_SECONDS}, {"gross_s", NULL, UNIT_SECONDS},
        {"count", NULL, UNIT_COUNT},        {"cause_function", NULL, UNIT_TEXT},
        {"rank", NULL, UNIT_COUNT},         {"cause_rank", NULL, UNIT_COUNT},
        {"site", NULL, UNIT_TEXT},          {"cause_site", NULL, UNIT_TEXT},
        {"monitor_made", NULL, UNIT_TEXT},  {"routine", NULL, UNIT_TEXT},
        {"cause_routine", NULL, UNIT_TEXT}, {0},
    };
    present_doubts(&explanation->correction->doubts, SHEET_CSV);
    if (explanation->allocation ||
        (explanation->what_if_count && explanation->what_ifs->supposition))
        command_warn("CSV holds only the waits: text and JSON have the predictions");
    json_t *document = explanation_json(explanation), *rows = json_object_get(document, "waits");
    for (size_t index = 0; index < json_array_size(rows); index++) {
        const struct wait_finding *wait = &explanation->waits[index];
        json_t *row = json_array_get(rows, index);
        json_object_set_new(row, "rank", present_count(wait->ranks.items->rank));
        json_object_set_new(row, "cause_rank", present_count(wait->cause_ranks.items->rank));
    }
    sheet_print(stdout, SHEET_CSV, columns, rows);
    json_decref(document);
}

static void print(const struct explanation *explanation, const struct recording *recording,
                  const struct shared_options *shared)
{
    if (shared->format == SHEET_TEXT) {
        answer_print(explanation, recording, shared->all);
    } else if (shared->format == SHEET_CSV) {
        (explanation->is_traced ? print_csv : print_hotspots_csv)(explanation);
    } else {
        json_t *document = present_run_fields(recording);
        json_object_update_new(document, explanation_json(explanation));
        sheet_print_json(stdout, document);
        json_decref(document);
    }
}

static int write_graph(const struct explanation *explanation, const struct output *output,
                       enum graph_level *level, struct error *error)
{
    FILE *file = fopen(output->staged, "we");
    if (!file || !explanation_write_graph(explanation, file, level, error))
        return output_close(output, file, error);
    fclose(file);
    error_append(error, ": choose another --graph-by, or record a shorter run");
    return -1;
}

/* One line for each rank, in order: the form that Hydra, Open MPI and Slurm all take. */
static int write_hosts(const struct explanation *explanation, const struct output *output,
                       struct error *error)
{
    const struct allocation *allocation = explanation->allocation;
    FILE *file = fopen(output->staged, "we");
    for (size_t rank = 0; file && rank < explanation->correction->rank_count; rank++)
        fprintf(file, "%s\n", allocation->hosts[allocation->rank_hosts[rank]].name);
    return output_close(output, file, error);
}

static int explain_input(struct input *input, void *context, struct error *error)
{
    const struct options *options = context;
    struct recording *recording = input->recording;
    struct output graph = {options->graph, recording->path, .replace = options->shared.force};
    struct output hosts = {options->host_file, recording->path, .replace = options->shared.force};
    const struct explanation_options explaining = {
        .correction = input->correcting,
        .libraries = {options->shared.libraries, options->shared.library_count},
        .suggestions =
            options->quick || options->shared.format == SHEET_CSV ? 0 : ANSWER_SUGGESTIONS,
        .supposition = options->supposes ? &options->supposition : NULL,
        .hosts = options->hosts.items,
        .host_count = options->hosts.count,
        .graph = options->graph,
        .graph_level = options->graph_level,
    };
    struct explanation *explanation = NULL;
    enum graph_level level = GRAPH_BY_CALL;
    bool failed = (graph.path && output_begin(&graph, error)) ||
                  (hosts.path && output_begin(&hosts, error)) ||
                  !(explanation = explanation_create(recording, &explaining, error)) ||
                  (graph.path && write_graph(explanation, &graph, &level, error)) ||
                  (hosts.path && write_hosts(explanation, &hosts, error));
    failed = graph.path ? output_end(&graph, -failed, error) : failed;
    failed = hosts.path ? output_end(&hosts, -failed, error) : failed;
    progress_clear(&input->progress);
    if (!recording->needs_order)
        present_warnings(recording);
    if (!failed && explanation && workers_lead(recording->workers)) {
        print(explanation, recording, &options->shared);
        fflush(stdout);
    }
    if (!failed && graph.path)
        fprintf(stderr, "Wrote the task graph, by %s. Draw it with: dot -Tsvg -O %s\n",
                level_names[level], graph.path);
    if (!failed && hosts.path)
        fprintf(stderr, "Wrote the allocation. Try it with: mpiexec -f %s -n %zu PROGRAM\n",
                hosts.path, recording->rank_count);
    explanation_destroy(explanation);
    return failed ? -1 : STATUS_DONE;
}

int explain_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = INPUT_RECORDING,
        .argp.options = option_table,
        .argp.parser = parse,
        .argp.args_doc = "RECORDING",
        .argp.doc =
            "Say why a traced run is slow, in net time: who waits for whom and at which "
            "source lines, the critical path, imbalance, and what overlap could gain. "
            "Recorded with -m trace+hotspots, it also names the functions that take the time. "
            "RECORDING may also be an OTF2 archive.",
    };
    struct options options = {
        .sharing = sharing_begin(argc, argv),
        .without_waits = calloc((size_t)argc, sizeof *options.without_waits),
        .faster_ranks = calloc((size_t)argc, sizeof *options.faster_ranks),
        .graph_level = GRAPH_LEVELS,
    };
    options.supposition =
        (struct supposition){options.without_waits, options.faster_ranks, .latency_s = NAN,
                             .bandwidth_bytes_per_s = NAN, .send_overhead_s = NAN};
    int status = STATUS_BAD_INPUT;
    if (options.without_waits && options.faster_ranks) {
        options_parse(&syntax, argc, argv, &options.shared, &options);
        if (options.graph || options.hosts.count)
            options.sharing.alone = "--graph and --hosts are worked out by one";
        status = input_share(&options.shared, &options.sharing, explain_input, &options);
    } else {
        command_fail(STATUS_BAD_INPUT, "out of memory");
    }
    free(options.without_waits);
    free(options.faster_ranks);
    free(options.hosts.items);
    return status;
}
