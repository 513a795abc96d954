#include "cli/common/command.h"
#include "cli/counters/counters_view.h"
#include "cli/recording/correction_json.h"
#include "cli/recording/input.h"
#include "cli/recording/presenting.h"
#include "cli/recording/regions_view.h"
#include "core/base/quantity.h"

enum {
    SCREEN_RANKS = 4,
    SCREEN_FUNCTIONS = 8,
};

static const struct sheet_column rank_columns[] = {
    {"rank", "rank", UNIT_COUNT},
    {"calls", "calls", UNIT_COUNT},
    {"gross_s", "gross", UNIT_SECONDS},
    {"tare_s", "tare", UNIT_SECONDS},
    {"net_s", "net", UNIT_SECONDS},
    {"probes_s", "in its own probes", UNIT_SECONDS},
    {0},
};

static const struct sheet_column function_columns[] = {
    {"name", "function (all ranks summed)", UNIT_TEXT},
    {"calls", "calls", UNIT_COUNT},
    {"gross_s", "gross", UNIT_SECONDS},
    {"tare_s", "tare", UNIT_SECONDS},
    {"net_s", "net", UNIT_SECONDS},
    {0},
};

static void print_json(const struct correction *correction, const struct recording *recording,
                       const struct counters_view *counters)
{
    json_t *document = correction_json(correction, recording);
    counters_view_add_fields(counters, document);
    sheet_print_json(stdout, document);
    json_decref(document);
}

static void print_csv(const struct correction *correction)
{
    present_doubts(&correction->doubts, SHEET_CSV);
    static const struct sheet_column columns[] = {
        {"function", NULL, UNIT_TEXT},   {"calls", NULL, UNIT_COUNT},
        {"gross_s", NULL, UNIT_SECONDS}, {"tare_s", NULL, UNIT_SECONDS},
        {"net_s", NULL, UNIT_SECONDS},   {0},
    };
    json_t *rows = correction_json_functions(correction, false), *row;
    size_t index;
    json_array_foreach (rows, index, row)
        json_object_set(row, "function", json_object_get(row, "name"));
    sheet_print(stdout, SHEET_CSV, columns, rows);
    json_decref(rows);
}

/* With enough digits that the ends of the interval differ, and in one unit. */
static void print_verdict(const struct correction *correction)
{
    if (isnan(correction->gross_s)) {
        puts("\nThe run's time is unknown: no rank reached MPI_Finalize.");
        return;
    }
    struct quantity_unit unit = quantity_time_unit(correction->gross_s / SECONDS);
    double scale = 1 / SECONDS / unit.size;
    double width = (correction->net_high_s - correction->net_low_s) * scale;
    int decimals = width > 0 ? (int)fmin(fmax(1 - floor(log10(width)), 1), 6) : 3;
    printf("\n  gross %12.*f %-2s   as recorded\n", decimals, correction->gross_s * scale,
           unit.name);
    printf("  tare  %12.*f %-2s   the monitor's effect: %s of gross\n", decimals,
           correction->tare_s * scale, unit.name,
           sheet_spell(UNIT_PERCENT, 100 * correction->tare_s / correction->gross_s).text);
    printf("  net   %12.*f %-2s   without the monitor; %s %.*f to %.*f %s\n\n", decimals,
           correction->net_s * scale, unit.name, correction->replayed ? "interval" : "bounds",
           decimals, correction->net_low_s * scale, decimals, correction->net_high_s * scale,
           unit.name);
}

static void print_notes(const struct correction *correction)
{
    present_tare_parts(correction);
    printf("%s calls", sheet_spell(UNIT_COUNT, (double)correction->calls).text);
    if (correction->replayed)
        printf(", %s messages, %s unmatched",
               sheet_spell(UNIT_COUNT, (double)correction->messages).text,
               sheet_spell(UNIT_COUNT, (double)correction->unmatched).text);
    puts(".");
    if (correction->regions->sums.visits)
        printf(
            "%s visits to regions. Net is this instrumented build with hooks that cost nothing.\n",
            sheet_spell(UNIT_COUNT, (double)correction->regions->sums.visits).text);
    if (correction->clock_error_s > 0 || correction->clock_repairs) {
        printf(isnan(correction->clock_error_s)
                   ? "The ranks' clocks disagree%.0s"
                   : "The ranks' clocks differ, and are aligned to within %s",
               sheet_spell(UNIT_SECONDS, correction->clock_error_s).text);
        if (correction->clock_repairs)
            printf("; %s repairs, the largest %s",
                   sheet_spell(UNIT_COUNT, (double)correction->clock_repairs).text,
                   sheet_spell(UNIT_SECONDS, correction->largest_repair_s).text);
        puts(".");
    }
    if (isnan(correction->init_monitor_s))
        return;
    printf("Outside this time, the monitor added %s to opening MPI",
           sheet_spell(UNIT_SECONDS, correction->init_monitor_s).text);
    if (!isnan(correction->finalize_monitor_s))
        printf(" and %s to closing it",
               sheet_spell(UNIT_SECONDS, correction->finalize_monitor_s).text);
    puts(".");
}

static void print_text(const struct correction *correction, const struct recording *recording,
                       const struct counters_view *counters, bool all)
{
    present_doubts(&correction->doubts, SHEET_TEXT);
    present_run(recording);
    print_verdict(correction);
    print_notes(correction);
    json_t *ranks = correction_json_ranks(correction, recording),
           *functions = correction_json_functions(correction, true);
    present_ranks(rank_columns, ranks, "probes_s", all ? SIZE_MAX : SCREEN_RANKS);
    for (size_t index = 0; index < correction->rank_count; index++)
        if (correction->ranks[index].threads > 1) {
            puts("Gross, tare and net are wall time; own probes and functions sum over threads.");
            break;
        }
    if (json_array_size(functions))
        present_rows(function_columns, functions, all ? SIZE_MAX : SCREEN_FUNCTIONS);
    regions_view_print(correction->regions, all ? SIZE_MAX : SCREEN_FUNCTIONS);
    json_decref(ranks);
    json_decref(functions);
    counters_view_print(counters);
}

static int correct_input(struct input *input, void *context, struct error *error)
{
    (void)context;
    struct recording *recording = input->recording;
    struct counters_view counters = {0};
    if (counters_read(recording, &counters.counters, error) < 0)
        return -1;
    struct correction *correction = correction_create(recording, &input->correcting, error);
    progress_clear(&input->progress);
    if (!correction)
        return -1;
    if (input->options->format == SHEET_TEXT)
        print_text(correction, recording, &counters, input->options->all);
    else if (input->options->format == SHEET_CSV)
        print_csv(correction);
    else
        print_json(correction, recording, &counters);
    correction_destroy(correction);
    return STATUS_DONE;
}

static const struct argp_option option_table[] = {
    OPTION_TABLE,
    OPTION_TABLE_MONITOR,
    OPTION_OUTPUT("OUTPUT", "also write it in net time, in the same format"),
    OPTION_FORCE,
    OPTION_ALL("list every rank, function and region in text"),
    OPTION_FORMAT,
    OPTIONS_WORKERS,
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    return sharing_parse(state->input, key, argument, state);
}

int correct_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = INPUT_RECORDING,
        .argp.options = option_table,
        .argp.parser = parse,
        .argp.args_doc = "RECORDING",
        .argp.doc =
            "Say how long the run would have taken without its monitor: the gross time as "
            "recorded, the monitor's tare, and the net time with its interval. RECORDING may "
            "also be an OTF2 archive, a .cubex file, an mpiP report or a folder of TAU profiles.",
    };
    struct shared_options options = {0};
    struct sharing sharing = sharing_begin(argc, argv);
    options_parse(&syntax, argc, argv, &options, &sharing);
    return input_share(&options, &sharing, correct_input, NULL);
}
