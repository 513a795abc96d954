/* Copies a report, with net times in place of the gross ones and the shares that follow. */
#include "analysis/foreign/mpip/mpip.h"
#include "core/base/map.h"
#include "core/files/output.h"

#include <stdlib.h>
#include <string.h>

/* Net times of a site, on one rank or on all. */
struct site_times {
    double calls, net_ns, squared_ns, ranks, least_ns, most_ns;
};

struct task_times {
    double app_ns, mpi_ns;
};

struct writing {
    const struct recording *recording;
    const struct mpip *mpip;
    struct report report;
    struct map sites;
    struct task_times *tasks; /* by rank, and then their sum */
};

static void add_row(struct site_times *times, const struct sum *row)
{
    double calls = (double)row->calls, net_ns = row->timed_ns - row->inside_ns;
    double each_ns = calls != 0 ? row->inside_ns / calls : 0,
           least_ns = fmax(row->least_ns - each_ns, 0);
    times->least_ns = times->ranks != 0 ? fmin(times->least_ns, least_ns) : least_ns;
    times->most_ns = fmax(times->most_ns, row->most_ns - each_ns);
    times->calls += calls;
    times->net_ns += net_ns;
    times->squared_ns += net_ns * net_ns;
    times->ranks++;
}

static int sum_up(struct writing *writing, const struct correction *correction)
{
    const struct sums *sums = &writing->mpip->sums;
    size_t rank_count = writing->recording->rank_count;
    if (!(writing->tasks = calloc(rank_count + 1, sizeof *writing->tasks)))
        return -1;
    for (size_t index = 0; index < sums->row_count; index++) {
        const struct sum *row = &sums->rows[index];
        struct site_times *site =
            map_obtain(&writing->sites, (struct map_key){row->key, 0, 0}, sizeof *site);
        if (!site)
            return -1;
        add_row(site, row);
        writing->tasks[row->rank].mpi_ns -= row->inside_ns;
    }
    for (size_t stream = 0; stream < writing->recording->stream_count; stream++) {
        struct task_times *task = &writing->tasks[writing->recording->streams[stream].rank];
        task->mpi_ns = fmax(task->mpi_ns + sums->threads[stream].mpi_ns, 0);
    }
    for (size_t rank = 0; rank < rank_count; rank++) {
        struct task_times *task = &writing->tasks[rank];
        const struct corrected_rank *own = &correction->ranks[rank];
        task->app_ns =
            fmax((own->gross_s - own->probes_s) * 1e9, fmin(task->mpi_ns, own->gross_s * 1e9));
        writing->tasks[rank_count].app_ns += task->app_ns;
        writing->tasks[rank_count].mpi_ns += task->mpi_ns;
    }
    return 0;
}

static void put_time(struct writing *writing, const char *word, double value)
{
    char text[64];
    snprintf(text, sizeof text, writing->mpip->fixed_point ? "%.3f" : "%.3g", value);
    report_replace(&writing->report, word, text, true);
}

static void put_ratio(struct writing *writing, const char *word, double part, double whole)
{
    char text[64];
    snprintf(text, sizeof text, "%.2f", whole != 0 ? part / whole : 0);
    report_replace(&writing->report, word, text, true);
}

/* App% and MPI%, which always stand together. */
static void put_shares(struct writing *writing, char *const *words, double net_ns, size_t task)
{
    put_ratio(writing, words[0], 100 * net_ns, writing->tasks[task].app_ns);
    put_ratio(writing, words[1], 100 * net_ns, writing->tasks[task].mpi_ns);
}

static size_t task_of(const struct writing *writing, const char *word)
{
    size_t all = writing->recording->rank_count;
    return *word == '*' ? all : (size_t)fmin(fmax(strtod(word, NULL), 0), (double)all);
}

static uint64_t key_of(const char *word)
{
    return strtoull(word, NULL, 10);
}

static void put_task(struct writing *writing, char *const *word)
{
    const struct task_times *task = &writing->tasks[task_of(writing, word[0])];
    put_time(writing, word[1], task->app_ns * 1e-9);
    put_time(writing, word[2], task->mpi_ns * 1e-9);
    put_ratio(writing, word[3], 100 * task->mpi_ns, task->app_ns);
}

static void put_top_time(struct writing *writing, const struct words *words)
{
    char *const *word = words->word, *last = word[words->count - 1];
    const struct site_times *site =
        map_get(&writing->sites, (struct map_key){key_of(word[1]), 0, 0});
    if (!site)
        return;
    put_time(writing, word[2], site->net_ns / MPIP_MILLISECOND_NS);
    put_shares(writing, word + 3, site->net_ns, writing->recording->rank_count);
    /* COV: the ranks' standard deviation over their mean. */
    double mean_ns = site->net_ns / site->ranks;
    double squares = fmax(site->squared_ns - site->ranks * mean_ns * mean_ns, 0);
    if (words->count > 5 && strchr(last, '.') && site->ranks > 1)
        put_ratio(writing, last, sqrt(squares / (site->ranks - 1)), mean_ns);
}

static void put_site_time(struct writing *writing, char *const *word)
{
    size_t task = task_of(writing, word[2]);
    struct site_times own = {0};
    const struct site_times *site = &own;
    const struct sum *row = sums_find(&writing->mpip->sums, (uint32_t)task, 0, key_of(word[1]));
    if (row)
        add_row(&own, row);
    else
        site = map_get(&writing->sites, (struct map_key){key_of(word[1]), 0, 0});
    if (!site || site->calls == 0)
        return;
    put_time(writing, word[4], site->most_ns / MPIP_MILLISECOND_NS);
    put_time(writing, word[5], site->net_ns / site->calls / MPIP_MILLISECOND_NS);
    put_time(writing, word[6], site->least_ns / MPIP_MILLISECOND_NS);
    put_shares(writing, word + 7, site->net_ns, task);
}

static void put_report(struct writing *writing, const struct correction *correction)
{
    struct report *report = &writing->report;
    bool noted = writing->recording->flags & PROCESS_NET;
    /* Sums of rounded figures would differ from the report's own, even with nothing taken off. */
    bool changed = writing->mpip->sums.foreign.fitted_ns > 0;
    enum mpip_section section = MPIP_PREAMBLE;
    for (char *line; (line = mpip_line(report, &section));) {
        if (section == MPIP_HEADER && !noted && strcasestr(line, "@ Command") != line) {
            char text[1024];
            snprintf(text, sizeof text, "@ %-24s : %s Each AppTime lost its own task's probes.%s",
                     MPIP_NOTE_KEY, foreign_note(writing->recording, correction).text,
                     report_newline(report));
            report_insert(report, line, text);
            noted = true;
        }
        struct words words = report_split(line);
        if (changed && section == MPIP_TASKS && words.count >= 4)
            put_task(writing, words.word);
        else if (changed && section == MPIP_TOP_TIMES && words.count >= 5)
            put_top_time(writing, &words);
        else if (changed && section == MPIP_SITE_TIMES && words.count >= 9)
            put_site_time(writing, words.word);
    }
    report_copy_rest(report);
}

int mpip_write(const struct recording *recording, const struct correction *correction,
               const struct correction_options *options, struct error *error)
{
    struct writing writing = {recording, .mpip = recording->source};
    struct output output = {options->output, recording->path, .replace = options->replace};
    int result = sum_up(&writing, correction) ? error_set(error, "out of memory") : 0;
    if (result || output_begin(&output, error) ||
        report_open(&writing.report, recording->path, error))
        result = -1;
    if (!result) {
        if ((writing.report.out = fopen(output.staged, "we")))
            put_report(&writing, correction);
        result = output_close(&output, writing.report.out, error);
    }
    report_close(&writing.report);
    map_clear(&writing.sites, free);
    free(writing.tasks);
    return output_end(&output, result, error);
}
