#include "launch/runner.h"

#include "core/base/clock.h"
#include "core/base/environment.h"
#include "core/files/folder.h"
#include "core/files/suite.h"
#include "launch/attach.h"
#include "launch/paths.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Between launches, where the launcher does not catch it: the scratch folder must still go. */
static volatile sig_atomic_t interruption;

static void note_interruption(int signal_number)
{
    interruption = signal_number;
}

int runner_interruption(void)
{
    return interruption;
}

static int find_programs(struct runner *runner, struct error *error)
{
    const struct campaign *campaign = runner->campaign;
    if (paths_find(PATHS_COMMAND, "mpitare", runner->command, error) < 0)
        return -1;
    if (campaign->bare_program &&
        paths_find_program(*campaign->bare_program, runner->bare_program, error) < 0)
        return error_prefix(error, "--bare");
    return campaign->program ? paths_find_program(*campaign->program, runner->program, error)
                             : build_find_part(launcher_build(campaign->launcher),
                                               "mpitare-workload", runner->program, error);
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

int runner_open(struct runner *runner, struct error *error)
{
    for (const int *stop = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *stop; stop++)
        if (signal(*stop, note_interruption) == SIG_IGN)
            signal(*stop, SIG_IGN);
    return find_programs(runner, error) < 0 ? -1 : prepare_folder(runner, error);
}

void runner_close(struct runner *runner)
{
    if (!runner->campaign->kept_folder)
        folder_remove(runner->folder);
}

static void tell_progress(void *context)
{
    struct runner *runner = context;
    runner->observer->progress(runner->observer->context, runner->done, runner->label);
}

static const char **spell_words(const struct runner *runner, const struct run *run)
{
    const struct campaign *campaign = runner->campaign;
    size_t count = 0;
    while (run->words[count])
        count++;
    const char **words = (const char **)calloc(ATTACH_MAX_WORDS + count + 1, sizeof(char *));
    if (!words)
        return NULL;
    const char **program = attach_spell(words, runner->command,
                                        campaign->here ? run->monitor->text : run->sandbox.monitor,
                                        run->sandbox.recording, run->gauge);
    memcpy((void *)program, (const void *)run->words, count * sizeof(char *));
    *program = run->words == (const char *const *)campaign->bare_program ? runner->bare_program
                                                                         : runner->program;
    return words;
}

static int launch_in_sandbox(struct runner *runner, struct run *run, const char **words,
                             struct error *error)
{
    const struct campaign *campaign = runner->campaign;
    char plan[PATH_MAX + 100];
    const char *environment[SUITE_MAX_VARIABLES + 3] = {0}, **setting = environment;
    for (size_t index = 0; index < json_array_size(run->variables) && index < SUITE_MAX_VARIABLES;
         index++)
        *setting++ = json_string_value(json_array_get(run->variables, index));
    if (run->is_bare && !campaign->bare_program &&
        campaign->monitors[0]->foreign == SPEC_FOREIGN_LINKED)
        *setting++ = ENVIRONMENT_BYPASS "=1";
    if (run->mode) {
        snprintf(plan, sizeof plan, ENVIRONMENT_SWITCH "=" SWITCH_PLAN_PRINT, run->mode,
                 run->window_ns, clock_monotonic_ns(), run->monitor->foreign != SPEC_FOREIGN_NONE,
                 run->sandbox.windows);
        *setting = plan;
        if (mkdir(run->sandbox.windows, 0777) < 0)
            return error_set(error, "cannot make %s: %s", run->sandbox.windows, strerror(errno));
    }
    struct launch launch = {
        .ranks = (unsigned)campaign->ranks,
        .argv = words,
        .environment = *environment ? environment : NULL,
        .folder = campaign->here ? NULL : run->sandbox.files,
        .limit_s = fmin((double)campaign->limit_s, run->limit_s > 0 ? run->limit_s : INFINITY),
        .tick = tell_progress,
        .context = runner,
    };
    int result = launcher_run(campaign->launcher, &launch, &run->outcome, error);
    if (run->outcome.interruption)
        interruption = run->outcome.interruption;
    return result;
}

int runner_launch(struct runner *runner, struct run *run, struct error *error)
{
    const struct campaign *campaign = runner->campaign;
    runner->label = run->subject;
    tell_progress(runner);
    if (sandbox_create(&run->sandbox, runner->folder, run->name, run->monitor, error) < 0 ||
        (campaign->program && !campaign->here && sandbox_link_inputs(&run->sandbox, error) < 0))
        return -1;
    const char **words = spell_words(runner, run);
    int result =
        words ? launch_in_sandbox(runner, run, words, error) : error_set(error, "out of memory");
    free((void *)words);
    return result < 0 ? result : sandbox_check_samples(run->sandbox.recording, error);
}

void runner_clear_up(const struct runner *runner, const struct run *run)
{
    if (!runner->campaign->kept_folder && *run->sandbox.top)
        folder_remove(run->sandbox.top);
}

bool runner_tell_failure(struct runner *runner, const struct run *run, const struct error *failure)
{
    const char *output = run->outcome.output;
    if (interruption)
        return false;
    observer_tell(runner->observer, NOTICE_FAILURE, "%s, %s%s: %s", run->subject,
                  run->is_bare ? "bare" : "under ", run->is_bare ? "" : run->monitor->label,
                  failure->text);
    if (*output && run->monitor != runner->last_failed)
        observer_tell(runner->observer, NOTICE_DETAIL, "Its output ended with:\n%.*s",
                      (int)strlen(output) - (output[strlen(output) - 1] == '\n'), output);
    if (run->is_bare && !runner->campaign->here)
        observer_tell(runner->observer, NOTICE_DETAIL,
                      "It ran in a scratch folder, among links to this one's files: see --here.");
    runner->last_failed = run->monitor;
    return true;
}
