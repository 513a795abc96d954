#include "launch/trial.h"

#include "analysis/foreign/speed.h"
#include "analysis/overhead/segments.h"
#include "core/base/clock.h"
#include "core/files/document.h"
#include "core/files/folder.h"
#include "core/files/results.h"
#include "core/files/suite.h"
#include "launch/attach.h"
#include "launch/paths.h"
#include "launch/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILTER_VARIABLE "SCOREP_FILTERING_FILE"

struct run {
    const struct trial *trial;
    struct launch launch;
    const char *argv[ATTACH_MAX_WORDS + 3], *environment[SUITE_MAX_VARIABLES + 2];
    char filter_variable[sizeof FILTER_VARIABLE "=" + PATH_MAX];
    char command[PATH_MAX], driver[PATH_MAX], spec[4 * PATH_MAX];
    char scratch[PATH_MAX], work[PATH_MAX], recording[PATH_MAX], heartbeat[PATH_MAX];
    char filter[PATH_MAX];
    uint64_t start_ns;
    off_t beats;
};

static struct spec *spec_of(const json_t *monitor, struct error *error)
{
    return spec_create(document_text(monitor, "spec"), error);
}

enum trial_yield trial_yield(const json_t *monitor)
{
    struct error unused;
    struct spec *spec = spec_of(monitor, &unused);
    enum trial_yield yield =
        spec && spec->foreign && !spec->layer_count ? YIELD_GAUGED : YIELD_NOTHING;
    for (size_t index = 0; spec && !spec->foreign && index < spec->layer_count; index++) {
        const struct spec_layer *layer = &spec->layers[index];
        if (layer->strategy == STRATEGY_counters)
            yield = YIELD_COUNTS;
        else if (layer->strategy == STRATEGY_trace && yield == YIELD_NOTHING &&
                 !*spec_text(layer, "only") && !*spec_text(layer, "skip") &&
                 !spec_has(layer, "to", "ring"))
            yield = YIELD_SHARES;
    }
    spec_destroy(spec);
    return yield;
}

struct launcher *trial_create_launcher(const char *typed, const json_t *monitors,
                                       struct error *error)
{
    struct spec *specs[SUITE_MAX_MONITORS];
    struct launcher_tool tools[SUITE_MAX_MONITORS];
    size_t count = 0;
    for (const json_t *monitor;
         count < SUITE_MAX_MONITORS && (monitor = json_array_get(monitors, count)); count++) {
        const struct spec *spec = specs[count] = spec_of(monitor, error);
        tools[count] = (struct launcher_tool){
            spec && spec->foreign == SPEC_FOREIGN_PRELOAD ? spec->foreign_text : NULL,
            json_string_value(json_object_get(monitor, "driver"))};
    }
    struct launcher *launcher = launcher_create(typed, NULL, tools, count, error);
    while (count)
        spec_destroy(specs[--count]);
    return launcher;
}

static int find_driver(const struct launcher *launcher, const json_t *monitor, char path[PATH_MAX],
                       struct error *error)
{
    if (!json_object_get(monitor, "driver"))
        return build_find_part(launcher_build(launcher), "mpitare-driver", path, error);
    if (paths_find_program(document_text(monitor, "driver"), path, error) < 0)
        return error_prefix(error, "the driver of '%s'", document_text(monitor, "monitor"));
    return 0;
}

int trial_check(const struct launcher *launcher, const json_t *monitor, struct error *error)
{
    char path[PATH_MAX];
    if (json_array_size(json_object_get(monitor, "env")) > SUITE_MAX_VARIABLES)
        return error_set(error, "a monitor has more than %d variables", SUITE_MAX_VARIABLES);
    struct spec *spec = spec_of(monitor, error);
    int result = spec ? attach_check(spec, error) : -1;
    if (result == 0 && spec->foreign == SPEC_FOREIGN_LINKED && !json_object_get(monitor, "driver"))
        result = error_set(error,
                           "'%s' needs a driver: link libmpitare-driver.a with the tool, as "
                           "benchmarking.md shows, and name the result with --driver",
                           document_text(monitor, "monitor"));
    spec_destroy(spec);
    return result < 0 ? -1 : find_driver(launcher, monitor, path, error);
}

static bool is_gauged(const struct trial *trial)
{
    return !strcmp(document_text(trial->plan, "mode"), "gauge");
}

static int write_spec(struct run *run, struct error *error)
{
    if (is_gauged(run->trial) && results_is_bare(run->trial->monitor)) {
        char *path = stpcpy(run->spec, "preload:");
        return build_find_part(launcher_build(run->trial->launcher), "libmpitare-bystander.so",
                               path, error);
    }
    char here[PATH_MAX];
    struct spec *spec = spec_of(run->trial->monitor, error);
    FILE *out = spec ? fmemopen(run->spec, sizeof run->spec, "w") : NULL;
    if (out) {
        sandbox_print_anchored(out, spec, getcwd(here, sizeof here) ? here : ".");
        fclose(out);
    }
    spec_destroy(spec);
    return out ? 0 : -1;
}

static double timeout_s(const struct trial *trial)
{
    return document_number(json_object_get(trial->plan, "suite"), "timeout");
}

/* A launch has hung only if its heartbeat stands still. Opening the file gets past NFS's cache. */
static void listen_for_beats(void *context)
{
    struct run *run = context;
    int file = open(run->heartbeat, O_RDONLY | O_CLOEXEC);
    off_t beats = file < 0 ? 0 : lseek(file, 0, SEEK_END);
    if (file >= 0)
        close(file);
    if (beats > run->beats)
        run->launch.limit_s =
            (double)(clock_monotonic_ns() - run->start_ns) * 1e-9 + timeout_s(run->trial);
    run->beats = beats;
    if (run->trial->tick)
        run->trial->tick(run->trial->context);
}

static int compose(struct run *run, struct error *error)
{
    const struct trial *trial = run->trial;
    if (folder_join(run->scratch, "work", run->work, error) < 0 ||
        folder_join(run->work, "recording", run->recording, error) < 0 ||
        folder_join(run->scratch, RESULTS_DRIVER_HEARTBEAT, run->heartbeat, error) < 0 ||
        folder_join(run->scratch, "filter", run->filter, error) < 0 ||
        paths_find(PATHS_COMMAND, "mpitare", run->command, error) < 0 ||
        find_driver(trial->launcher, trial->monitor, run->driver, error) < 0 ||
        write_spec(run, error) < 0)
        return -1;
    const char **word =
        attach_spell(run->argv, run->command, run->spec, run->recording, is_gauged(trial));
    *word++ = run->driver;
    *word = run->scratch;
    const json_t *variables = json_object_get(trial->monitor, "env");
    const char **variable = run->environment;
    /* First, so that a filter of the suite's own replaces it. */
    if (json_object_get(trial->monitor, "driver") && !getenv(FILTER_VARIABLE)) {
        snprintf(run->filter_variable, sizeof run->filter_variable, FILTER_VARIABLE "=%s",
                 run->filter);
        *variable++ = run->filter_variable;
    }
    for (size_t index = 0; index < json_array_size(variables) && index < SUITE_MAX_VARIABLES;
         index++)
        *variable++ = json_string_value(json_array_get(variables, index));
    run->launch = (struct launch){
        .ranks = (unsigned)document_count(trial->plan, "ranks"),
        .argv = run->argv,
        .environment = run->environment,
        .folder = run->work,
        .limit_s = timeout_s(trial),
        .tick = listen_for_beats,
        .context = run,
    };
    return 0;
}

void trial_print(FILE *out, const struct trial *trial)
{
    struct run run = {.trial = trial};
    struct error unused;
    if (folder_join(trial->parent, "SCRATCH", run.scratch, &unused) == 0 &&
        compose(&run, &unused) == 0)
        launcher_print(out, trial->launcher, &run.launch);
}

static int furnish(const struct run *run, struct error *error)
{
    char plan[PATH_MAX], floor[PATH_MAX];
    if (build_find_part(launcher_build(run->trial->launcher), "libmpitare-floor.so", floor, error) <
        0)
        return -1;
    document_set_text(run->trial->plan, "floor", floor);
    if (mkdir(run->work, 0777) < 0)
        return error_set(error, "cannot make %s: %s", run->work, strerror(errno));
    if (folder_join(run->scratch, RESULTS_DRIVER_PLAN, plan, error) < 0 ||
        document_write(run->trial->plan, plan, RESULTS_JSON_FLAGS, error) < 0)
        return -1;
    /* For the functions of bench/sample_regions.c that stand for filtered ones. */
    if (*run->filter_variable &&
        document_write_text(
            "SCOREP_REGION_NAMES_BEGIN EXCLUDE scorep_Tau_* SCOREP_REGION_NAMES_END\n", run->filter,
            error) < 0)
        return -1;
    return document_write_text("", run->heartbeat, error);
}

static json_t *launch_and_collect(struct run *run, struct launch_outcome *outcome,
                                  struct error *error)
{
    char path[PATH_MAX];
    if (compose(run, error) < 0 || furnish(run, error) < 0 ||
        folder_join(run->scratch, RESULTS_DRIVER_OUTPUT, path, error) < 0)
        return NULL;
    run->start_ns = clock_monotonic_ns();
    int ended = launcher_run(run->trial->launcher, &run->launch, outcome, error);
    if (outcome->interruption)
        return NULL;
    if (access(path, F_OK) != 0) {
        if (ended == 0)
            error_format(error, "the launcher reported success, but the driver did not finish");
        return NULL;
    }
    json_t *launch = sandbox_check_samples(run->recording, error)
                         ? NULL
                         : document_read(path, RESULTS_LAUNCH_FORMAT, error);
    if (!launch)
        return NULL;
    if (ended < 0 || !json_object_get(launch, "finalize_s"))
        json_array_append_new(
            json_object_get(launch, "warnings"),
            json_sprintf("a launch of %s finished measuring, but hung or failed in MPI_Finalize",
                         document_text(run->trial->monitor, "monitor")));
    else
        document_set_count(launch, "disk_bytes", folder_size_bytes(run->work));
    if (!is_gauged(run->trial))
        json_object_set_new(launch, "records", speed_list_records(run->work));
    document_set_number(launch, "elapsed_s", outcome->elapsed_s);
    if (is_gauged(run->trial) && segments_read(run->recording, launch, error) < 0) {
        json_decref(launch);
        return NULL;
    }
    return launch;
}

json_t *trial_run(const struct trial *trial, struct launch_outcome *outcome, struct error *error)
{
    struct run run = {.trial = trial};
    *outcome = (struct launch_outcome){0};
    if (folder_create_scratch(trial->parent, run.scratch, error) < 0)
        return NULL;
    json_t *launch = launch_and_collect(&run, outcome, error);
    folder_remove(run.scratch);
    return launch;
}
