#include "cli/validation/campaign.h"

#include "cli/common/paths.h"
#include "cli/common/progress.h"
#include "cli/validation/sandbox.h"
#include "core/files/folder.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RECORD_WORDS = 7,
    TWIN_WORDS = 7,
    TWIN_PATIENCE_S = 120,
    PROGRAM_PATIENCE_S = 3600,
};

struct runner {
    const struct campaign *campaign;
    char command[PATH_MAX], program[PATH_MAX], folder[PATH_MAX];
    const char **words;
    struct progress progress;
    size_t launches_done, launch_count;
    const char *label;
    const struct spec *last_failed;
};

/* Between launches, where the launcher does not catch it: the scratch folder must still go. */
static volatile sig_atomic_t interruption;

static void note_interruption(int signal_number)
{
    interruption = signal_number;
}

static void draw_progress(void *context)
{
    struct runner *runner = context;
    progress_update(&runner->progress, (double)runner->launches_done / (double)runner->launch_count,
                    runner->label);
}

static int launch_recorded(struct runner *runner, const struct series *series,
                           const struct sandbox *sandbox, struct launch_outcome *outcome,
                           struct error *error)
{
    const struct campaign *campaign = runner->campaign;
    char milliseconds[24], seed[24];
    snprintf(milliseconds, sizeof milliseconds, "%ju", (uintmax_t)campaign->twin_ms);
    snprintf(seed, sizeof seed, "%zu", runner->launches_done + 1);
    const char *record[RECORD_WORDS] = {runner->command,
                                        "record",
                                        "-m",
                                        campaign->here ? series->monitor->text : sandbox->monitor,
                                        "-o",
                                        sandbox->recording,
                                        "--"};
    const char *twin[TWIN_WORDS] = {runner->program,
                                    series->subject,
                                    sandbox->truth,
                                    "--milliseconds",
                                    milliseconds,
                                    "--seed",
                                    seed};
    memcpy((void *)runner->words, (void *)record, sizeof record);
    if (!campaign->program)
        memcpy((void *)(runner->words + RECORD_WORDS), (void *)twin, sizeof twin);
    else if (!campaign->here && sandbox_link_inputs(sandbox, error) < 0)
        return -1;
    struct launch launch = {
        .ranks = (unsigned)campaign->ranks,
        .argv = runner->words,
        .folder = campaign->here ? NULL : sandbox->files,
        .limit_s = (double)campaign->limit_s,
        .tick = draw_progress,
        .context = runner,
    };
    int result = launcher_run(campaign->launcher, &launch, outcome, error);
    if (outcome->interruption)
        interruption = outcome->interruption;
    return result;
}

static int read_order(const char *path, struct order **order, struct error *error)
{
    bool complete = false;
    if (!(*order = order_read(path, &complete, error)))
        return -1;
    return complete ? 0 : error_set(error, "the recording is incomplete");
}

static int read_trial(const struct campaign *campaign, struct series *series,
                      const struct sandbox *sandbox)
{
    struct trial *trial = &series->trials[series->trial_count];
    struct error *error = &series->failure;
    if (campaign->of_orders)
        return read_order(sandbox->recording, &series->orders[series->trial_count], error);
    if (series == campaign->bare)
        return evidence_read_bare(sandbox->recording, &trial->bare_s, error);
    if (evidence_read_monitored(sandbox->recording, campaign->table, trial, &series->doubts,
                                error) < 0)
        return -1;
    return campaign->program ? 0
                             : evidence_add_truth(sandbox->truth, trial, &series->doubts, error);
}

static void report_failure(struct runner *runner, const struct series *series, const char *output)
{
    bool bare = series == runner->campaign->bare;
    progress_clear(&runner->progress);
    command_fail(STATUS_LAUNCH_FAILED, "%s, %s%s: %s", series->subject, bare ? "bare" : "under ",
                 bare ? "" : series->monitor->label, series->failure.text);
    if (*output && series->monitor != runner->last_failed)
        fprintf(stderr, "Its output ended with:\n%s%s", output,
                output[strlen(output) - 1] == '\n' ? "" : "\n");
    if (bare && !runner->campaign->here)
        fputs("It ran in a scratch folder, among links to this one's files: see --here.\n", stderr);
    runner->last_failed = series->monitor;
}

static void add_trial(struct runner *runner, struct series *series)
{
    const struct campaign *campaign = runner->campaign;
    struct sandbox sandbox = {0};
    struct launch_outcome outcome = {0};
    char name[64];
    if (series == campaign->bare)
        snprintf(name, sizeof name, "bare-%zu", series->trial_count + 1);
    else
        snprintf(name, sizeof name, "result%td-%s-%zu", series - campaign->series + 1,
                 campaign->program ? "program" : series->subject, series->trial_count + 1);
    runner->label = series->subject;
    draw_progress(runner);
    if (sandbox_create(&sandbox, runner->folder, name, series->monitor, &series->failure) == 0 &&
        launch_recorded(runner, series, &sandbox, &outcome, &series->failure) == 0 &&
        read_trial(campaign, series, &sandbox) == 0) {
        series->trial_count++;
    } else if (!interruption) {
        series->failed = true;
        report_failure(runner, series, outcome.output);
    }
    if (!campaign->kept_folder && *sandbox.top)
        folder_remove(sandbox.top);
}

/* A program has one bare launch a round, whose place among the monitored ones keeps moving. */
static int run_rounds(struct runner *runner)
{
    const struct campaign *campaign = runner->campaign;
    size_t width = campaign->series_count + (campaign->bare != NULL), failures = 0;
    runner->launch_count = width * campaign->rounds;
    for (size_t launch = 0; launch < runner->launch_count; launch = ++runner->launches_done) {
        size_t turn = campaign->bare ? launch + launch / width + width - 1 : launch;
        struct series *series = &campaign->series[turn % width];
        if (interruption || failures == campaign->series_count ||
            (campaign->bare && campaign->bare->failed))
            break;
        if (!series->failed) {
            add_trial(runner, series);
            failures += series->failed;
        }
    }
    progress_clear(&runner->progress);
    return failures ? STATUS_LAUNCH_FAILED : STATUS_DONE;
}

/* A program's launch counts only with the bare one of its round. */
static void pair_trials(struct campaign *campaign)
{
    const struct series *bare = campaign->bare;
    for (size_t index = 0; index < campaign->series_count; index++) {
        struct series *series = &campaign->series[index];
        if (bare && series->trial_count > bare->trial_count)
            series->trial_count = bare->trial_count;
        for (size_t round = 0; bare && round < series->trial_count; round++)
            series->trials[round].bare_s = bare->trials[round].bare_s;
        campaign->measured |= series->trial_count > 0;
    }
}

/* Links are not followed: a program may act on the name that it was started by. */
static int find_program(const char *name, char path[PATH_MAX], struct error *error)
{
    char found[PATH_MAX], here[PATH_MAX];
    if (paths_find_executable(name, found, error) < 0)
        return -1;
    if (*found == '/')
        return folder_join("", found + 1, path, error);
    if (!getcwd(here, sizeof here))
        return error_set(error, "cannot tell the current folder: %s", strerror(errno));
    return folder_join(here, found, path, error);
}

static int prepare_words(struct runner *runner, struct error *error)
{
    char *const *program = runner->campaign->program;
    if (paths_find(PATHS_COMMAND, "mpitare", runner->command, error) < 0 ||
        (program ? find_program(program[0], runner->program, error)
                 : paths_find(PATHS_PROGRAM, "mpitare-workload", runner->program, error)) < 0)
        return -1;
    size_t count = 0;
    while (program && program[count])
        count++;
    runner->words = (const char **)calloc(RECORD_WORDS + TWIN_WORDS + count + 1, sizeof(char *));
    if (!runner->words)
        return error_set(error, "out of memory");
    for (size_t index = 0; index < count; index++)
        runner->words[RECORD_WORDS + index] = index ? program[index] : runner->program;
    return 0;
}

/* Not in /tmp, which ranks on other hosts would not share. */
static int prepare_folder(struct runner *runner, struct error *error)
{
    const char *kept = runner->campaign->kept_folder;
    if (kept && (mkdir(kept, 0777) < 0 || !realpath(kept, runner->folder)))
        return error_set(error, "cannot make the new folder %s: %s", kept, strerror(errno));
    if (kept || folder_create_scratch(".", runner->folder, error) == 0)
        return 0;
    error_append(error, "; name one elsewhere with --keep");
    return -1;
}

static int prepare_series(struct campaign *campaign, struct error *error)
{
    size_t width = campaign->program ? 1 : campaign->workload_count;
    size_t count = campaign->monitor_count * width;
    if (!(campaign->series = calloc(count + 1, sizeof *campaign->series)))
        return error_set(error, "out of memory");
    campaign->series_count = count;
    for (size_t index = 0; index < count + (campaign->program != NULL); index++) {
        struct series *series = &campaign->series[index];
        if (index == count)
            campaign->bare = series;
        series->monitor = index < count
                              ? campaign->monitors[index / width]
                              : spec_create(campaign->of_orders ? "order" : "null", error);
        series->subject =
            campaign->program ? campaign->program[0] : campaign->workloads[index % width];
        series->trials = calloc(campaign->rounds, sizeof *series->trials);
        series->orders = (struct order **)calloc(campaign->rounds, sizeof(struct order *));
        if (!series->monitor || !series->trials || !series->orders)
            return error_set(error, "out of memory");
    }
    return 0;
}

int campaign_run(struct campaign *campaign)
{
    struct error error;
    struct runner runner = {.campaign = campaign, .progress = progress_start()};
    int status = STATUS_BAD_INPUT;
    if (!campaign->limit_s)
        campaign->limit_s =
            campaign->program ? PROGRAM_PATIENCE_S : TWIN_PATIENCE_S + campaign->twin_ms / 1000;
    for (const int *stop = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *stop; stop++)
        if (signal(*stop, note_interruption) == SIG_IGN)
            signal(*stop, SIG_IGN);
    if (!(campaign->launcher = launcher_create(campaign->mpiexec, &error))) {
        status = command_fail(STATUS_LAUNCH_FAILED, "%s", error.text);
    } else if (prepare_series(campaign, &error) < 0 || prepare_words(&runner, &error) < 0 ||
               prepare_folder(&runner, &error) < 0) {
        command_fail(STATUS_BAD_INPUT, "%s", error.text);
    } else {
        status = run_rounds(&runner);
        pair_trials(campaign);
        if (!campaign->kept_folder)
            folder_remove(runner.folder);
    }
    free((void *)runner.words);
    if (interruption)
        return command_fail(STATUS_LAUNCH_FAILED, "interrupted (%s)", strsignal(interruption));
    return status;
}

void campaign_clear(struct campaign *campaign)
{
    for (size_t index = 0; index < campaign->series_count + (campaign->bare != NULL); index++) {
        struct series *series = &campaign->series[index];
        for (size_t round = 0; series->orders && round < campaign->rounds; round++)
            order_destroy(series->orders[round]);
        free((void *)series->orders);
        free(series->trials);
    }
    if (campaign->bare)
        spec_destroy((struct spec *)campaign->bare->monitor);
    for (size_t index = 0; index < campaign->monitor_count; index++)
        spec_destroy(campaign->monitors[index]);
    free(campaign->series);
    launcher_destroy(campaign->launcher);
}
