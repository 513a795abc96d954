#include "launch/campaign.h"

#include "core/base/environment.h"
#include "core/files/folder.h"
#include "launch/attach.h"
#include "launch/paths.h"
#include "launch/sandbox.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TWIN_WORDS = 7,
    TWIN_PATIENCE_S = 120,
    PROGRAM_PATIENCE_S = 3600,
};

struct runner {
    const struct campaign *campaign;
    char command[PATH_MAX], program[PATH_MAX], folder[PATH_MAX];
    const char **words;
    const struct observer *observer;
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

static void tell_progress(void *context)
{
    struct runner *runner = context;
    runner->observer->progress(runner->observer->context,
                               (double)runner->launches_done / (double)runner->launch_count,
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
    const char **program = attach_spell(runner->words, runner->command,
                                        campaign->here ? series->monitor->text : sandbox->monitor,
                                        sandbox->recording, true);
    const char *twin[TWIN_WORDS] = {runner->program,
                                    series->subject,
                                    sandbox->truth,
                                    "--milliseconds",
                                    milliseconds,
                                    "--seed",
                                    seed};
    if (!campaign->program)
        memcpy((void *)program, (void *)twin, sizeof twin);
    for (size_t index = 0; campaign->program && campaign->program[index]; index++)
        program[index] = index ? campaign->program[index] : runner->program;
    if (campaign->program && !campaign->here && sandbox_link_inputs(sandbox, error) < 0)
        return -1;
    const char *const without_tool[] = {ENVIRONMENT_BYPASS "=1", NULL};
    bool weighs_linked = campaign->monitors[0]->foreign == SPEC_FOREIGN_LINKED;
    struct launch launch = {
        .ranks = (unsigned)campaign->ranks,
        .argv = runner->words,
        .environment = series == campaign->bare && weighs_linked ? without_tool : NULL,
        .folder = campaign->here ? NULL : sandbox->files,
        .limit_s = (double)campaign->limit_s,
        .tick = tell_progress,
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
    observer_tell(runner->observer, NOTICE_FAILURE, "%s, %s%s: %s", series->subject,
                  bare ? "bare" : "under ", bare ? "" : series->monitor->label,
                  series->failure.text);
    if (*output && series->monitor != runner->last_failed)
        observer_tell(runner->observer, NOTICE_DETAIL, "Its output ended with:\n%.*s",
                      (int)strlen(output) - (output[strlen(output) - 1] == '\n'), output);
    if (bare && !runner->campaign->here)
        observer_tell(runner->observer, NOTICE_DETAIL,
                      "It ran in a scratch folder, among links to this one's files: see --here.");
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
    tell_progress(runner);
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
static enum launch_status run_rounds(struct runner *runner)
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
    return failures ? LAUNCH_FAILED : LAUNCH_DONE;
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

static int prepare_words(struct runner *runner, struct error *error)
{
    char *const *program = runner->campaign->program;
    if (paths_find(PATHS_COMMAND, "mpitare", runner->command, error) < 0 ||
        (program ? paths_find_program(program[0], runner->program, error)
                 : build_find_part(launcher_build(runner->campaign->launcher), "mpitare-workload",
                                   runner->program, error)) < 0)
        return -1;
    size_t count = 0;
    while (program && program[count])
        count++;
    runner->words =
        (const char **)calloc(ATTACH_MAX_WORDS + TWIN_WORDS + count + 1, sizeof(char *));
    return runner->words ? 0 : error_set(error, "out of memory");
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

static struct launcher *create_launcher(const struct campaign *campaign, struct error *error)
{
    struct launcher_tool tools[CAMPAIGN_MAX_MONITORS] = {{0}};
    for (size_t index = 0; index < campaign->monitor_count; index++)
        if (campaign->monitors[index]->foreign == SPEC_FOREIGN_PRELOAD)
            tools[index].preloaded = campaign->monitors[index]->foreign_text;
    return launcher_create(campaign->mpiexec, campaign->program ? *campaign->program : NULL, tools,
                           campaign->monitor_count, error);
}

enum launch_status campaign_run(struct campaign *campaign, const struct observer *observer)
{
    struct error error;
    struct runner runner = {.campaign = campaign, .observer = observer};
    enum launch_status status = LAUNCH_REFUSED;
    if (!campaign->limit_s)
        campaign->limit_s =
            campaign->program ? PROGRAM_PATIENCE_S : TWIN_PATIENCE_S + campaign->twin_ms / 1000;
    for (const int *stop = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *stop; stop++)
        if (signal(*stop, note_interruption) == SIG_IGN)
            signal(*stop, SIG_IGN);
    if (!(campaign->launcher = create_launcher(campaign, &error))) {
        status = observer_fail(observer, LAUNCH_FAILED, "%s", error.text);
    } else if (prepare_series(campaign, &error) < 0 || prepare_words(&runner, &error) < 0 ||
               prepare_folder(&runner, &error) < 0) {
        observer_tell(observer, NOTICE_FAILURE, "%s", error.text);
    } else {
        status = run_rounds(&runner);
        pair_trials(campaign);
        if (!campaign->kept_folder)
            folder_remove(runner.folder);
    }
    free((void *)runner.words);
    if (interruption)
        return observer_fail(observer, LAUNCH_FAILED, "interrupted (%s)", strsignal(interruption));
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
