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
};

struct runner {
    const struct campaign *campaign;
    struct spec *bare;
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
                                    series->workload,
                                    sandbox->truth,
                                    "--milliseconds",
                                    milliseconds,
                                    "--seed",
                                    seed};
    memcpy((void *)runner->words, (void *)record, sizeof record);
    if (series->workload)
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

static int read_trial(const struct runner *runner, struct series *series,
                      const struct sandbox *sandbox)
{
    struct trial *trial = &series->trials[series->trial_count];
    struct error *error = &series->failure;
    if (series->monitor == runner->bare)
        return evidence_read_bare(sandbox->recording, &trial->bare_s, error);
    if (evidence_read_monitored(sandbox->recording, runner->campaign->table, trial, &series->doubts,
                                error) < 0)
        return -1;
    return series->workload ? evidence_add_truth(sandbox->truth, trial, &series->doubts, error) : 0;
}

static void report_failure(struct runner *runner, const struct series *series, const char *output)
{
    progress_clear(&runner->progress);
    command_fail(STATUS_LAUNCH_FAILED, "%s, %s%s: %s", runner->label,
                 series->monitor == runner->bare ? "bare" : "under ",
                 series->monitor == runner->bare ? "" : series->monitor->label,
                 series->failure.text);
    if (*output && series->monitor != runner->last_failed)
        fprintf(stderr, "Its output ended with:\n%s%s", output,
                output[strlen(output) - 1] == '\n' ? "" : "\n");
    if (!series->workload && !runner->campaign->here && series->monitor == runner->bare)
        fputs(
            "It ran in a scratch folder, with links to the files here; --here runs it in place.\n",
            stderr);
    runner->last_failed = series->monitor;
}

static void add_trial(struct runner *runner, struct series *series)
{
    const struct campaign *campaign = runner->campaign;
    struct sandbox sandbox = {0};
    struct launch_outcome outcome = {0};
    char name[64];
    if (series->monitor == runner->bare)
        snprintf(name, sizeof name, "bare-%zu", series->trial_count + 1);
    else
        snprintf(name, sizeof name, "result%td-%s-%zu", series - campaign->series + 1,
                 series->workload ? series->workload : "program", series->trial_count + 1);
    runner->label = series->workload ? series->workload : campaign->program[0];
    draw_progress(runner);
    if (sandbox_create(&sandbox, runner->folder, name, series->monitor, &series->failure) == 0 &&
        launch_recorded(runner, series, &sandbox, &outcome, &series->failure) == 0 &&
        read_trial(runner, series, &sandbox) == 0) {
        series->trial_count++;
    } else if (!interruption) {
        series->failed = true;
        report_failure(runner, series, outcome.output);
    }
    if (!campaign->kept_folder && *sandbox.top)
        folder_remove(sandbox.top);
}

/* A program has one bare launch a round, whose place among the monitored ones keeps moving. */
static int run_rounds(struct runner *runner, struct series *bare)
{
    const struct campaign *campaign = runner->campaign;
    size_t width = campaign->series_count + (campaign->program != NULL);
    size_t failures = 0;
    runner->launch_count = width * campaign->rounds;
    for (size_t round = 0; round < campaign->rounds && failures < campaign->series_count; round++)
        for (size_t turn = 0; turn < width && !interruption && !bare->failed; turn++) {
            size_t index = campaign->program ? (turn + round + width - 1) % width : turn;
            struct series *series =
                index < campaign->series_count ? &campaign->series[index] : bare;
            if (!series->failed) {
                add_trial(runner, series);
                failures += series->failed;
            }
            runner->launches_done++;
        }
    progress_clear(&runner->progress);
    for (size_t index = 0; campaign->program && index < campaign->series_count; index++) {
        struct series *series = &campaign->series[index];
        if (series->trial_count > bare->trial_count)
            series->trial_count = bare->trial_count;
        for (size_t round = 0; round < series->trial_count; round++)
            series->trials[round].bare_s = bare->trials[round].bare_s;
    }
    return failures ? STATUS_LAUNCH_FAILED : STATUS_DONE;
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
    error_append(error, "; name one elsewhere with -o");
    return -1;
}

int campaign_run(const struct campaign *campaign)
{
    static struct trial bare_trials[SCORE_MAX_TRIALS];
    struct error error;
    struct runner runner = {.campaign = campaign, .progress = progress_start()};
    int status = STATUS_BAD_INPUT;
    for (const int *stop = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *stop; stop++)
        if (signal(*stop, note_interruption) == SIG_IGN)
            signal(*stop, SIG_IGN);
    if (!(runner.bare = spec_create("null", &error)) || prepare_words(&runner, &error) < 0 ||
        prepare_folder(&runner, &error) < 0) {
        command_fail(STATUS_BAD_INPUT, "%s", error.text);
    } else {
        status =
            run_rounds(&runner, &(struct series){.monitor = runner.bare, .trials = bare_trials});
        if (!campaign->kept_folder)
            folder_remove(runner.folder);
    }
    free((void *)runner.words);
    spec_destroy(runner.bare);
    if (interruption)
        return command_fail(STATUS_LAUNCH_FAILED, "interrupted (%s)", strsignal(interruption));
    return status;
}
