#include "analysis/foreign/mpip/reading.h"
#include "core/base/array.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* At least: each task has a line of four columns. */
#define TASK_LINE_BYTES 8
#define ALL_RANKS UINT32_MAX

static bool starts_with(const char *line, const char *start)
{
    return !strncasecmp(line, start, strlen(start));
}

char *mpip_line(struct report *report, enum mpip_section *section)
{
    static const struct {
        const char *title;
        enum mpip_section section;
    } headings[] = {
        {"MPI Time (", MPIP_TASKS},
        {"Callsites:", MPIP_SITES},
        {"Aggregate Time (", MPIP_TOP_TIMES},
        {"Callsite Time statistics (all,", MPIP_SITE_TIMES},
        {"Callsite Message Sent statistics (all,", MPIP_SITE_SIZES},
        {"Callsite I/O statistics (all,", MPIP_SITE_SIZES},
        {"Callsite RMA statistics (all,", MPIP_SITE_SIZES},
        {"End of Report", MPIP_END},
        {"", MPIP_OTHER},
    };
    bool names_follow = false;
    for (char *line; *section != MPIP_END && (line = report_line(report));) {
        if (starts_with(line, "@---")) {
            size_t index = 0;
            while (!starts_with(line + strspn(line, "@- \t"), headings[index].title))
                index++;
            *section = headings[index].section;
            names_follow = true;
        } else if (*section == MPIP_PREAMBLE) {
            *section = starts_with(line, "@ mpiP") ? MPIP_HEADER : MPIP_PREAMBLE;
        } else if (*line != '-' && *line != '#') {
            if (!names_follow)
                return line;
            names_follow = false;
        }
    }
    return NULL;
}

static struct task *find_task(struct reading *reading, const char *word)
{
    double rank;
    if (report_count(word, "the task", &rank, reading->error))
        return NULL;
    if (rank >= RECORDING_MAX_RANKS) {
        error_format(reading->error, "a run may have at most %d ranks", RECORDING_MAX_RANKS);
        return NULL;
    }
    if (rank * TASK_LINE_BYTES > (double)reading->report_bytes) {
        error_format(reading->error, "the report is too short to list the tasks up to %.0f", rank);
        return NULL;
    }
    if (!array_reserve(&reading->tasks, &reading->task_capacity, (size_t)rank,
                       sizeof *reading->tasks)) {
        error_format(reading->error, "out of memory");
        return NULL;
    }
    for (; reading->task_count <= (size_t)rank; reading->task_count++)
        reading->tasks[reading->task_count].wall_ns = NAN;
    return &reading->tasks[(size_t)rank];
}

/* As mpiP reads its variable MPIP: by getopt, with words parted by blanks or commas. */
static void read_options(struct reading *reading, char *options)
{
    for (char *rest, *word = strtok_r(options, " \t,", &rest); word;
         word = strtok_r(NULL, " \t,", &rest))
        for (const char *letter = word + 1; *word == '-' && *letter; letter++) {
            reading->mpip->fixed_point |= *letter == 'e';
            if (*letter == 'o')
                foreign_caution(reading->recording, "paused",
                                "with -o, the times and calls are only those for which "
                                "MPI_Pcontrol switched mpiP on");
            if (!strchr("fkmstx", *letter))
                continue;
            const char *value = letter[1] ? letter + 1 : strtok_r(NULL, " \t,", &rest);
            reading->has_threshold |= *letter == 't' && value && strtod(value, NULL) > 0;
            break;
        }
}

static int read_header(struct reading *reading, char *line)
{
    struct recording *recording = reading->recording;
    char *value = strchr(line, ':');
    if (!value)
        return 0;
    value += 1 + strspn(value + 1, " \t");
    line += strspn(line, "@ \t");
    if (starts_with(line, "Command"))
        recording->command = catalog_text(recording->catalog, text_of(value));
    if (starts_with(line, MPIP_NOTE_KEY))
        recording->flags |= PROCESS_NET;
    if (starts_with(line, "MPIP env var"))
        read_options(reading, value);
    if (!starts_with(line, "MPI Task Assignment"))
        return 0;
    struct words words = report_split(value);
    struct task *task = find_task(reading, words.count ? words.word[0] : "");
    if (task && words.count > 1)
        task->host = catalog_text(recording->catalog, text_of(words.word[1]));
    return task ? 0 : -1;
}

static int read_task(struct reading *reading, const struct words *words)
{
    double wall_s, mpi_s;
    if (report_number(words->word[1], "AppTime", &wall_s, reading->error) ||
        report_number(words->word[2], "MPITime", &mpi_s, reading->error))
        return -1;
    if (*words->word[0] == '*') {
        reading->all_mpi_ns = mpi_s * 1e9;
        return 0;
    }
    struct task *task = find_task(reading, words->word[0]);
    if (!task)
        return -1;
    task->wall_ns = wall_s * 1e9;
    task->mpi_ns = mpi_s * 1e9;
    return 0;
}

/* A record of `size_bytes` in one of the reading's maps. */
static void *obtain(struct reading *reading, struct map *map, struct map_key key, size_t size_bytes)
{
    void *value = map_obtain(map, key, size_bytes);
    if (!value)
        error_format(reading->error, "out of memory");
    return value;
}

static int read_site(struct reading *reading, const struct words *words)
{
    double number, line;
    if (report_count(words->word[0], "the site", &number, reading->error))
        return -1;
    struct site *site = obtain(reading, &reading->sites, map_word((uint64_t)number), sizeof *site);
    if (!site)
        return -1;
    reading->mpip->walks_stacks = true;
    if (site->depth == STACK_MAX_FRAMES)
        return 0;
    struct frame *frame = &site->frames[site->depth++];
    struct error ignored;
    if (words->count < 4 || report_count(words->word[3], "", &line, &ignored)) {
        frame->offset = strtoull(words->word[2], NULL, 16);
        return 0;
    }
    uint32_t module = 0;
    int result = catalog_module(reading->recording->catalog, text_of(words->word[2]), text_of(""),
                                &module, reading->error);
    *frame = (struct frame){module, (uint64_t)line};
    return result;
}

/* The site, the rank and the count, with which a line of times or sizes starts. */
static int read_place(struct reading *reading, const struct words *words, struct sum *row)
{
    double site, rank = ALL_RANKS, calls;
    if (report_count(words->word[1], "Site", &site, reading->error) ||
        (*words->word[2] != '*' && report_count(words->word[2], "Rank", &rank, reading->error)) ||
        report_count(words->word[3], "Count", &calls, reading->error))
        return -1;
    if (*words->word[2] != '*' && rank >= (double)reading->task_count)
        return error_set(reading->error, "rank %.0f is not among the tasks", rank);
    *row = (struct sum){(uint32_t)rank, .key = (uint64_t)site, .calls = (uint64_t)calls};
    return 0;
}

/* -e prints a mean in whole microseconds, and then the share of MPI's time is often more exact. */
static double total_ns(const struct reading *reading, const struct sum *row, double mean_ms,
                       double percent)
{
    double whole_ns =
        row->rank == ALL_RANKS ? reading->all_mpi_ns : reading->tasks[row->rank].mpi_ns;
    double mean_step_ns = 1e3 * (double)row->calls;
    double share_step_ns = 1e-4 * whole_ns + percent / 100 * MPIP_MILLISECOND_NS;
    return reading->mpip->fixed_point && whole_ns > 0 && share_step_ns < mean_step_ns
               ? percent / 100 * whole_ns
               : (double)row->calls * mean_ms * MPIP_MILLISECOND_NS;
}

static int name_row(struct reading *reading, const char *word, const struct site *site,
                    struct sum *row)
{
    char name[64];
    enum mpi_role role;
    snprintf(name, sizeof name, "MPI_%s", word);
    if (foreign_function(reading->recording, name, &role, &row->function, reading->error))
        return -1;
    if (role == ROLE_NOT_MPI)
        return error_set(reading->error, "'%.40s' is no name of a function", word);
    return site->depth ? catalog_site(reading->recording->catalog, site->frames, site->depth,
                                      &row->site, reading->error)
                       : 0;
}

static int read_times(struct reading *reading, const struct words *words)
{
    struct error *error = reading->error;
    struct sum row;
    struct site *site;
    double mean_ms, percent = 0;
    if (read_place(reading, words, &row) ||
        report_number(words->word[4], "Max", &row.most_ns, error) ||
        report_number(words->word[5], "Mean", &mean_ms, error) ||
        report_number(words->word[6], "Min", &row.least_ns, error) ||
        (reading->mpip->fixed_point && report_number(words->word[8], "MPI%", &percent, error)) ||
        !(site = obtain(reading, &reading->sites, map_word(row.key), sizeof *site)) ||
        name_row(reading, words->word[0], site, &row))
        return -1;
    row.timed_ns = total_ns(reading, &row, mean_ms, percent);
    row.most_ns *= MPIP_MILLISECOND_NS;
    row.least_ns *= MPIP_MILLISECOND_NS;
    if (row.rank == ALL_RANKS) {
        site->stated = row;
        return 0;
    }
    reading->tasks[row.rank].rows_ns += row.timed_ns;
    site->listed.calls += row.calls;
    site->listed.timed_ns += row.timed_ns;
    struct site_on_rank *place = obtain(reading, &reading->sites_on_ranks,
                                        site_on_rank_key(row.key, row.rank), sizeof *place);
    if (!place)
        return -1;
    place->listed = true;
    return sums_add(&reading->mpip->sums, row, error) ? 0 : -1;
}

static int read_sizes(struct reading *reading, const struct words *words)
{
    struct sum row;
    double bytes;
    if (read_place(reading, words, &row) ||
        report_number(words->word[7], "Sum", &bytes, reading->error))
        return -1;
    if (row.rank == ALL_RANKS)
        return 0;
    struct site_on_rank *place = obtain(reading, &reading->sites_on_ranks,
                                        site_on_rank_key(row.key, row.rank), sizeof *place);
    if (!place)
        return -1;
    place->calls = row.calls;
    place->bytes = (uint64_t)bytes;
    return 0;
}

/* mpiP lists one size for a call: what it fetched or read, or else what it sent. It omits zeros. */
static void size_row(const struct reading *reading, struct sum *row)
{
    const char *name = recording_function(reading->recording, row->function)->name;
    const struct site_on_rank *place =
        map_get(&reading->sites_on_ranks, site_on_rank_key(row->key, row->rank));
    uint64_t bytes = place ? place->bytes : 0;
    bool fetches = !fnmatch("MPI_@(Get|Rget|File_read*)", name, FNM_EXTMATCH);
    bool unmeasured = !fnmatch("MPI_@(Start?(all)|Pready*|Isendrecv*|Alltoallv|*lltoallw|Scatterv|"
                               "Reduce_scatter?(_block)|Exscan|*eighbor*|File_*_at_all)",
                               name, FNM_EXTMATCH);
    *(fetches ? &row->bytes_received : &row->bytes_sent) = bytes;
    row->known_bytes = fetches ? OPERATION_SENDS : 0;
    if (bytes || !unmeasured)
        row->known_bytes |= fetches ? OPERATION_RECEIVES : OPERATION_SENDS;
}

static int settle(struct reading *reading)
{
    struct recording *recording = reading->recording;
    struct sums *sums = &reading->mpip->sums;
    if (!reading->has_times)
        return error_set(reading->error, "the report has no \"Callsite Time statistics\" for each "
                                         "rank; run mpiP without -c and -d");
    if (foreign_describe(recording, "mpiP", reading->task_count, reading->error))
        return -1;
    for (size_t rank = 0; rank < reading->task_count; rank++) {
        const struct task *task = &reading->tasks[rank];
        struct rank_info *info = &recording->ranks[rank];
        if (isnan(task->wall_ns))
            return error_set(reading->error, "\"MPI Time\" has no line for task %zu", rank);
        info->present = info->complete = info->start.left = true;
        info->host = task->host ? task->host : info->host;
        info->stop =
            (struct lifecycle){.entered = true, .implied = true, .enter_ns = task->wall_ns};
    }
    if (totals_restore(reading))
        return -1;
    for (size_t index = 0; index < sums->row_count; index++)
        size_row(reading, &sums->rows[index]);
    if (sums_settle(recording, reading->mpip->walks_stacks ? BEGIN_BY_SITE : 0, reading->error))
        return -1;
    totals_check(reading);
    return 0;
}

static int read_line(struct reading *reading, enum mpip_section section, char *line)
{
    static const struct {
        size_t columns;
        int (*read)(struct reading *reading, const struct words *words);
    } sections[MPIP_END + 1] = {
        [MPIP_TASKS] = {4, read_task},       [MPIP_SITES] = {3, read_site},
        [MPIP_TOP_TIMES] = {5, NULL},        [MPIP_SITE_TIMES] = {9, read_times},
        [MPIP_SITE_SIZES] = {8, read_sizes},
    };
    if (section == MPIP_HEADER)
        return read_header(reading, line);
    reading->has_times |= section == MPIP_SITE_TIMES;
    struct words words = report_split(line);
    if (words.count < sections[section].columns)
        return error_set(reading->error, "it has %zu columns, and should have %zu", words.count,
                         sections[section].columns);
    return sections[section].read ? sections[section].read(reading, &words) : 0;
}

static int read_report(struct reading *reading, struct report *report)
{
    const char *path = reading->recording->path;
    enum mpip_section section = MPIP_PREAMBLE;
    reading->report_bytes = report->size_bytes;
    for (char *line; (line = mpip_line(report, &section));)
        if (read_line(reading, section, line))
            return error_prefix(reading->error, "%s:%zu", path, report->line);
    if (section != MPIP_END)
        return error_set(reading->error, "%s is cut short: it has no \"End of Report\"", path);
    for (const char *line; (line = report_line(report));)
        if (starts_with(line, "@ mpiP"))
            return error_set(reading->error, "%s:%zu: a second report starts; keep one in a file",
                             path, report->line);
    return settle(reading) ? error_prefix(reading->error, "%s", path) : 0;
}

static bool claims(const char *path)
{
    return report_begins_with(path, "@ mpiP");
}

static int open_report(struct recording *recording, struct error *error)
{
    struct mpip *mpip = recording->source = calloc(1, sizeof *mpip);
    if (!mpip)
        return error_set(error, "out of memory");
    struct reading reading = {recording, mpip, .error = error};
    struct report report;
    int result =
        report_open(&report, recording->path, error) || read_report(&reading, &report) ? -1 : 0;
    report_close(&report);
    map_clear(&reading.sites, free);
    map_clear(&reading.sites_on_ranks, free);
    free(reading.tasks);
    return result;
}

static void doubt_rounding(const struct mpip *mpip, struct correction *correction)
{
    double gross_s = correction->gross_s;
    double rounding_s = mpip->fixed_point ? 0.0005 : 0.005 * pow(10, floor(log10(gross_s)));
    if (mpip->sums.foreign.wanted_ns != 0 && rounding_s > (gross_s - correction->net_low_s) / 10)
        doubts_add_first(
            &correction->doubts, "rounded",
            "mpiP rounds the run's time, so gross, net and both bounds may all be off by "
            "%.1g s.",
            rounding_s);
}

/* A table does not always tell the settings that it was measured with, but its costs do. */
static void doubt_settings(const struct mpip *mpip, struct correction *correction)
{
    struct tabled_probe price =
        costs_price(&mpip->sums.foreign.costs, (struct table_query){.function = "MPI_Send"});
    double cost_ns = price.before_ns + price.after_ns;
    if (cost_ns > 0 && (cost_ns > MPIP_LEAST_WALK_NS) != mpip->walks_stacks)
        doubts_add_first(&correction->doubts, "settings",
                         "In this run mpiP walked %s, but the table's %.0f ns a call look measured "
                         "%s -k0, so the tare is far too %s. Measure it with the run's own MPIP.",
                         mpip->walks_stacks ? "stacks" : "no stacks", cost_ns,
                         mpip->walks_stacks ? "with" : "without",
                         mpip->walks_stacks ? "low" : "high");
}

struct correction *mpip_correct(struct recording *recording,
                                const struct correction_options *options, struct error *error)
{
    const struct mpip *mpip = recording->source;
    if (foreign_take_table(recording, options, error))
        return NULL;
    for (size_t stream = 0; stream < recording->stream_count; stream++)
        sums_price(recording, stream,
                   mpip->walks_stacks ? MPIP_WALKING_INSIDE_SHARE : MPIP_INSIDE_SHARE, 0);
    struct correction *correction = sums_correct(recording, options, error);
    if (!correction)
        return NULL;
    doubt_rounding(mpip, correction);
    doubt_settings(mpip, correction);
    if (!options->output || !mpip_write(recording, correction, options, error))
        return correction;
    correction_destroy(correction);
    return NULL;
}

const struct recording_format mpip_format = {
    .claims = claims,
    .open = open_report,
    .close = sums_close,
    SUMS_STREAM_OPERATIONS,
};
