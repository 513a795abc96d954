#include "cli/common/command.h"
#include "cli/counters/counters_view.h"
#include "cli/recording/input.h"
#include "cli/recording/one_sided.h"
#include "cli/recording/presenting.h"
#include "cli/recording/regions_view.h"

#include <string.h>

enum {
    KEY_BY = KEY_OWN,
    KEY_HISTOGRAM,
    SCREEN_RANKS = 8,
    SCREEN_ROWS = 20,
    BAR_COLUMNS = 40,
};

struct show {
    struct shared_options options;
    unsigned keys;
    bool by_region, by_path, histogram, shares_cores;
    struct recording *recording;
    struct source_lines *lines;
    struct profile *profile;
    struct regions *regions;
    json_t *one_sided;
    struct counters_view counters;
};

static void parse_keys(char *argument, struct argp_state *state, struct show *show)
{
    for (const char *word; (word = strsep(&argument, ",/"));)
        if (!strcasecmp(word, "site"))
            show->keys |= PROFILE_BY_SITE;
        else if (!strcasecmp(word, "peer"))
            show->keys |= PROFILE_BY_PEER;
        else if (!strcasecmp(word, "region"))
            show->by_region = true;
        else if (!strcasecmp(word, "path"))
            show->by_path = true;
        else if (strcasecmp(word, "function") != 0)
            argp_error(
                state,
                "--by: no key is called '%s'; choose from function, site, peer, region, path",
                word);
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct show *show = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &show->counters;
        return 0;
    case KEY_BY:
        parse_keys(argument, state, show);
        return 0;
    case KEY_HISTOGRAM:
        show->histogram = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static json_t *seconds(double ns)
{
    return sheet_number(ns * 1e-9);
}

static json_t *list_bins(const struct profile_row *row)
{
    json_t *bins = json_array();
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        if (row->histogram[bin])
            json_array_append_new(bins, json_pack("{so so}", "from_s",
                                                  seconds(bin ? ldexp(row->tick_ns, bin) : 0),
                                                  "calls", present_count(row->histogram[bin])));
    return bins;
}

static void add_place(const struct show *show, const struct profile_row *row, json_t *fields)
{
    const char *function = recording_function(show->recording, row->function)->name;
    char text[1024];
    struct source_place place =
        source_lines_describe(show->lines, row->site, function, text, sizeof text);
    json_object_update_new(fields,
                           json_pack("{so so so}", "site", sheet_string(*text ? text : NULL),
                                     "file", sheet_string(place.file), "line",
                                     place.file ? json_integer(place.line) : json_null()));
}

static json_t *describe_row(const struct show *show, const struct profile *profile,
                            const struct profile_row *row)
{
    struct estimate gross = profile_gross_ns(profile, row);
    uint32_t known_bytes = profile->detail >= DETAIL_PROFILE ? ~row->unknown_bytes : 0;
    bool full = known_bytes && (!show->recording->foreign || profile->detail == DETAIL_TRACE);
    json_t *fields = json_pack(
        "{so so so so so so so so so so}", "rank", present_count(row->rank), "function",
        sheet_string(recording_function(show->recording, row->function)->name), "calls",
        present_count(row->calls), "bytes_sent",
        known_bytes & OPERATION_SENDS ? present_count(row->bytes_sent) : json_null(), "gross_s",
        seconds(gross.value), "gross_low_s", seconds(gross.low), "gross_high_s",
        seconds(gross.high), "min_s", seconds(row->least_ns), "max_s", seconds(row->most_ns),
        "bytes_received",
        known_bytes & OPERATION_RECEIVES ? present_count(row->bytes_received) : json_null());
    if (show->keys & PROFILE_BY_SITE)
        add_place(show, row, fields);
    if (show->keys & PROFILE_BY_PEER)
        json_object_set_new(fields, "peer", present_peer(row->partner));
    if (show->options.format == SHEET_JSON && full && !row->outside_run)
        json_object_set_new(fields, "histogram", list_bins(row));
    /* Of the same times as the minimum and maximum, which in a profile leave some probe out. */
    if (show->options.format == SHEET_TEXT)
        json_object_set_new(fields, "mean_s",
                            seconds((row->timed_ns + row->weighed_ns) / (double)row->calls));
    return fields;
}

static json_t *list_rows(const struct show *show, const struct profile *profile, bool outside_run,
                         bool within_run)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < profile->row_count; index++)
        if (profile->rows[index]->outside_run ? outside_run : within_run)
            json_array_append_new(rows, describe_row(show, profile, profile->rows[index]));
    return rows;
}

static json_t *list_ranks(const struct show *show)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < show->recording->rank_count; index++) {
        const struct rank_info *info = &show->recording->ranks[index];
        const struct profile_rank *rank = &show->profile->ranks[index];
        bool counted = info->present && show->recording->detail;
        json_array_append_new(
            rows, json_pack("{so so sb so so so so so so so so}", "rank", present_count(index),
                            "host", sheet_string(info->host), "complete", info->complete, "fault",
                            sheet_string(info->fault), "threads",
                            counted ? present_count(info->stream_count) : json_null(), "calls",
                            counted ? present_count(rank->calls) : json_null(), "wall_s",
                            seconds(rank->wall_ns), "mpi_s", seconds(rank->mpi_ns), "monitor",
                            sheet_string(info->monitor), "affinity", sheet_string(info->affinity),
                            "core_wait_s",
                            seconds(info->core_watched_ns > 0 ? info->core_wait_ns : NAN)));
    }
    return rows;
}

static void print_csv(const struct show *show)
{
    if (show->by_region || show->by_path) {
        regions_view_print_csv(show->regions, show->by_path);
        return;
    }
    static const char *const keys[] = {
        "rank",        "function",     "calls", "bytes_sent", "gross_s",
        "gross_low_s", "gross_high_s", "min_s", "max_s",      "bytes_received",
        "site",        "file",         "line",  "peer"};
    struct sheet_column columns[sizeof keys / sizeof *keys + 1] = {{0}};
    for (size_t index = 0; index < sizeof keys / sizeof *keys; index++)
        columns[index].key = keys[index];
    json_t *rows = list_rows(show, show->profile, true, true);
    sheet_print(stdout, SHEET_CSV, columns, rows);
    json_decref(rows);
}

static void print_json(const struct show *show)
{
    static const char *const details[] = {"none", "count", "timer", "sampled", "profile", "trace"};
    json_t *document = present_run_fields(show->recording);
    json_object_update_new(
        document,
        json_pack("{ss so so so sO?}", "detail", details[show->recording->detail], "gross_s",
                  seconds(show->profile->gross_ns), "ranks", list_ranks(show), "rows",
                  list_rows(show, show->profile, true, true), "one_sided", show->one_sided));
    json_object_set_new(document, "regions", regions_view_rows(show->regions));
    if (show->by_path)
        json_object_set_new(document, "paths", regions_view_paths(show->regions));
    counters_view_add_fields(&show->counters, document);
    sheet_print_json(stdout, document);
    json_decref(document);
}

static void print_histogram(const struct show *show, const struct profile_row *row)
{
    uint64_t most = 0;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++)
        most = row->histogram[bin] > most ? row->histogram[bin] : most;
    if (most)
        printf("\n%s\n", recording_function(show->recording, row->function)->name);
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        if (!row->histogram[bin])
            continue;
        printf("  from %8s %13s  ", sheet_spell(UNIT_NS, bin ? ldexp(row->tick_ns, bin) : 0).text,
               sheet_spell(UNIT_COUNT, (double)row->histogram[bin]).text);
        double share = (double)row->histogram[bin] / (double)most;
        printf("%.*s\n", (int)ceil(share * BAR_COLUMNS),
               "########################################");
    }
}

static void print_functions(const struct show *show, const struct profile *merged)
{
    uint32_t detail = merged->detail;
    bool timed = detail >= DETAIL_PROFILE, estimated = !timed && detail > DETAIL_COUNT;
    const struct sheet_column columns[] = {
        {"function", "function (all ranks summed)", UNIT_TEXT},
        {"site", show->keys & PROFILE_BY_SITE ? "called from" : NULL, UNIT_PROSE},
        {"peer", show->keys & PROFILE_BY_PEER ? "peer" : NULL, UNIT_COUNT},
        {"calls", "calls", UNIT_COUNT},
        {"bytes_sent", timed ? "sent" : NULL, UNIT_BYTES},
        {"gross_s", estimated ? "estimated gross" : "gross", UNIT_SECONDS},
        {"gross_low_s", estimated ? "95% from" : NULL, UNIT_SECONDS},
        {"gross_high_s", estimated ? "to" : NULL, UNIT_SECONDS},
        {"min_s", timed ? "min" : NULL, UNIT_SECONDS},
        {"mean_s", timed ? "mean" : NULL, UNIT_SECONDS},
        {"max_s", timed ? "max" : NULL, UNIT_SECONDS},
        {0},
    };
    json_t *rows = list_rows(show, merged, false, true);
    if (json_array_size(rows))
        present_rows(columns, rows, show->options.all ? SIZE_MAX : SCREEN_ROWS);
    json_decref(rows);
    rows = list_rows(show, merged, true, false);
    if (json_array_size(rows))
        present_rows(
            (const struct sheet_column[]){{"function", "outside the run's time", UNIT_TEXT},
                                          {"calls", "calls", UNIT_COUNT},
                                          {"max_s", "longest", UNIT_SECONDS},
                                          {0}},
            rows, SIZE_MAX);
    json_decref(rows);
}

static bool holds_outcomes(const struct recording *recording)
{
    struct error ignored;
    struct recording *order = recording_open_detail(recording->path, DETAIL_ORDER, &ignored);
    bool holds = order && order->stream_count;
    recording_close(order);
    return holds;
}

static int print_text(const struct show *show, struct error *error)
{
    const struct recording *recording = show->recording;
    struct profile *merged = profile_merge(show->profile, show->keys, error);
    struct profile *by_function = merged ? profile_merge(merged, 0, error) : NULL;
    if (!by_function) {
        profile_destroy(merged);
        return -1;
    }
    present_run(recording);
    if (!isnan(merged->gross_ns))
        printf("The run took %s%s.\n", sheet_spell(UNIT_NS, merged->gross_ns).text,
               recording->flags & PROCESS_NET || !recording->detail
                   ? ""
                   : " gross, the monitor's own time included; 'mpitare correct' takes that off");
    if (!recording->detail)
        puts(holds_outcomes(recording)
                 ? "It holds only the outcomes of wildcards and tests: compare two with 'mpitare "
                   "races A B',\nor force them on another run with '-m replay:from=RECORDING'."
                 : "No calls were timed or counted between opening and closing MPI.");
    bool threaded = false;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        threaded |= recording->ranks[rank].stream_count > 1;
    const struct sheet_column columns[] = {
        {"rank", "rank", UNIT_COUNT},
        {"host", "host", UNIT_TEXT},
        {"complete", recording->complete ? NULL : "complete", UNIT_TEXT},
        {"threads", threaded ? "threads" : NULL, UNIT_COUNT},
        {"calls", "calls", UNIT_COUNT},
        {"wall_s", "wall time", UNIT_SECONDS},
        {"core_wait_s", show->shares_cores ? "waiting for a core" : NULL, UNIT_SECONDS},
        {"mpi_s", threaded ? "time in MPI, threads summed" : "time in MPI", UNIT_SECONDS},
        {0},
    };
    json_t *ranks = list_ranks(show);
    present_ranks(columns, ranks, merged->detail > DETAIL_COUNT ? "mpi_s" : "calls",
                  show->options.all ? SIZE_MAX : SCREEN_RANKS);
    json_decref(ranks);
    print_functions(show, merged);
    if (show->by_path)
        regions_view_print_paths(show->regions, show->options.all);
    else
        regions_view_print(show->regions, show->options.all ? SIZE_MAX : SCREEN_ROWS);
    if (show->one_sided)
        one_sided_print(show->one_sided, show->options.all ? SIZE_MAX : SCREEN_ROWS / 2);
    for (size_t index = 0; show->histogram && index < by_function->row_count; index++)
        print_histogram(show, by_function->rows[index]);
    profile_destroy(by_function);
    profile_destroy(merged);
    return 0;
}

static void warn_of_gaps(const struct recording *recording)
{
    char losses[1024];
    recording_describe_losses(recording, losses, sizeof losses);
    if (*losses)
        command_warn("%s", losses);
    if (recording_lost_start(recording))
        command_warn("the ring overwrote the first calls: only the last are counted");
}

static int show_input(struct input *input, void *context, struct error *error)
{
    struct show *show = context;
    struct recording *recording = show->recording = input->recording;
    unsigned lacking = show->keys & ~profile_keys_kept(recording);
    if (recording->foreign && (lacking || (show->histogram && recording->detail < DETAIL_TRACE)))
        return error_set(error, "%s: no %s can be read from this file of %s",
                         show->options.inputs[0],
                         !lacking                    ? "histograms"
                         : lacking & PROFILE_BY_SITE ? "call sites"
                                                     : "peers",
                         recording->label);
    if (lacking || (show->histogram && recording->detail < DETAIL_PROFILE))
        return error_set(error, "%s: '%s' kept no %s; record with -m trace or -m profile%s",
                         show->options.inputs[0], recording->monitor,
                         !lacking                    ? "histograms"
                         : lacking & PROFILE_BY_SITE ? "call sites"
                                                     : "peers",
                         lacking ? ":by=site/peer" : "");
    if (!(show->regions = recording_regions(recording, error)))
        return -1;
    if ((show->by_region || show->by_path) && !show->regions->region_count)
        return error_set(error,
                         "%s: it has no regions; build the program with -finstrument-functions, "
                         "and record with -m regions",
                         show->options.inputs[0]);
    char cores[1024];
    show->shares_cores = recording_describe_shared_cores(recording, cores, sizeof cores);
    if (show->shares_cores)
        command_warn("%s", cores);
    warn_of_gaps(recording);
    show->profile =
        profile_create(recording, show->keys, present_progress, &input->progress, error);
    progress_clear(&input->progress);
    if (!show->profile || !(show->lines = source_lines_create(recording, error)))
        return -1;
    if (show->options.format != SHEET_CSV && one_sided_is_used(show->profile) &&
        !(show->one_sided = one_sided_summarize(recording, show->lines, error)))
        return -1;
    if (counters_read(recording, &show->counters.counters, error) < 0)
        return -1;
    if (show->options.format == SHEET_CSV)
        print_csv(show);
    else if (show->options.format == SHEET_JSON)
        print_json(show);
    else if (print_text(show, error))
        return -1;
    if (show->options.format == SHEET_TEXT)
        counters_view_print(&show->counters);
    return STATUS_DONE;
}

static const struct argp_option option_table[] = {
    {"by", KEY_BY, "KEY,...", 0,
     "what gets a row of its own: function, site, peer; or region, path", 0},
    {"histogram", KEY_HISTOGRAM, NULL, 0, "draw each function's call times in text", 0},
    OPTION_ALL("list every rank and row in text"),
    OPTION_FORMAT,
    {0},
};

int show_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = INPUT_RECORDING,
        .argp.options = option_table,
        .argp.parser = parse,
        .argp.args_doc = "RECORDING",
        .argp.doc =
            "Print a recording's calls, bytes, gross times and regions. Text sums the ranks; CSV "
            "and JSON have a row for each. RECORDING may also be an OTF2 archive, a .cubex file, "
            "an mpiP report or a folder of TAU profiles.",
        .argp.children = (const struct argp_child[]){{.argp = &counters_view_parser}, {0}},
    };
    struct show show = {0};
    options_parse(&syntax, argc, argv, &show.options, &show);
    int status = input_use(&show.options, show_input, &show);
    json_decref(show.one_sided);
    regions_destroy(show.regions);
    source_lines_destroy(show.lines);
    profile_destroy(show.profile);
    return status;
}
