/* mpitare-workload: runs one twin workload, and writes what the monitor really cost. */
#include "core/base/quantity.h"
#include "perturb/placement.h"
#include "perturb/twin.h"

#include <argp.h>
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    STATUS_WRONG_DATA = 1,
    STATUS_BAD_INPUT = 2,
    KEY_MILLISECONDS = 0x100,
    KEY_SEED,
};

static const struct entry {
    const char *name;
    const struct workload *workload;
} registry[] = {
#define WORKLOAD(name) {#name, &name##_workload},
#include "core/base/workloads.def"
#undef WORKLOAD
    {0},
};

static const char names[] =
#define WORKLOAD(name) " " #name
#include "core/base/workloads.def"
#undef WORKLOAD
    ;

struct options {
    const struct entry *entry;
    const char *output;
    uint64_t duration_ms, seed;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct error error;
    switch (key) {
    case KEY_MILLISECONDS:
        if (quantity_parse_count(argument, 1, 100000, &options->duration_ms, &error) < 0)
            argp_error(state, "--milliseconds: %s", error.text);
        return 0;
    case KEY_SEED:
        if (quantity_parse_count(argument, 0, UINT32_MAX, &options->seed, &error) < 0)
            argp_error(state, "--seed: %s", error.text);
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 1)
            return ARGP_ERR_UNKNOWN;
        if (state->arg_num == 1) {
            options->output = argument;
            return 0;
        }
        for (options->entry = registry; options->entry->name; options->entry++)
            if (!strcasecmp(options->entry->name, argument))
                return 0;
        argp_error(state, "no workload is called '%s'; choose from%s", argument, names);
        return EINVAL;
    case ARGP_KEY_END:
        if (state->arg_num < 2)
            argp_error(state, "name a workload and a file for its result; choose from%s", names);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int write_result(const struct options *options, const struct twin_result *result, int ranks,
                        bool apart)
{
    const struct truth *truth = &result->truth;
    const struct block_pair *total = &truth->total;
    json_t *document = json_pack(
        "{ss si ss si sI sb sI sI sf sf sf sf sf}", "format", "mpitare-truth", "version", 1,
        "workload", options->entry->name, "ranks", ranks, "seed", (json_int_t)options->seed,
        "own_cores", apart, "pairs", (json_int_t)result->pair_count, "steps",
        (json_int_t)total->steps, "bare_s", truth->seconds[ARM_BARE], "monitored_s",
        truth->seconds[ARM_MONITORED], "overhead_error_s", truth->error_s, "raw_overhead_s",
        total->seconds[ARM_MONITORED] - total->seconds[ARM_BARE], "preempted_s",
        total->preempted_s[ARM_BARE] + total->preempted_s[ARM_MONITORED]);
    FILE *file = fopen(options->output, "wx");
    bool written = file && json_dumpf(document, file, JSON_INDENT(2)) == 0;
    if (file && fclose(file) != 0)
        written = false;
    if (!written)
        fprintf(stderr, "mpitare-workload: cannot write %s: %s\n", options->output,
                strerror(errno));
    json_decref(document);
    return written ? EXIT_SUCCESS : STATUS_BAD_INPUT;
}

static int run(const struct options *options)
{
    int rank, ranks;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks < 2) {
        fputs("mpitare-workload: it takes at least 2 ranks, and has 1; start it with the launcher "
              "of the MPI that it was built for\n",
              stderr);
        return STATUS_BAD_INPUT;
    }
    bool apart = placement_separate_ranks();
    struct twin_result result =
        twin_run(options->entry->workload, options->duration_ms * 1000000, options->seed, apart);
    if (rank != 0)
        return EXIT_SUCCESS;
    if (!result.wrong_values)
        return write_result(options, &result, ranks, apart);
    fprintf(stderr,
            "mpitare-workload: %s received %ju wrong values: the monitor changed its data\n",
            options->entry->name, (uintmax_t)result.wrong_values);
    return STATUS_WRONG_DATA;
}

int main(int argc, char **argv)
{
    const struct argp parser = {
        .options =
            (const struct argp_option[]){
                {"milliseconds", KEY_MILLISECONDS, "N", 0, "time for both arms together [400]", 0},
                {"seed", KEY_SEED, "N", 0, "for the order of the blocks [1]", 0},
                {0}},
        .parser = parse_option,
        .args_doc = "WORKLOAD RESULT.json",
        .doc = "Run the same work with and without the loaded monitor, for mpitare validate.",
    };
    struct options options = {.duration_ms = 400, .seed = 1};
    argp_err_exit_status = STATUS_BAD_INPUT;
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    MPI_Init(&argc, &argv);
    int status = run(&options);
    MPI_Finalize();
    return status;
}
