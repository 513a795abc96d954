#include "cli/recording/sharing.h"

#include "analysis/recording/sharing.h"
#include "cli/common/command.h"
#include "cli/recording/heap.h"
#include "cli/recording/presenting.h"
#include "core/base/clock.h"
#include "core/files/document.h"
#include "core/files/output.h"
#include "launch/worker.h"
#include "launch/workers.h"

#include <stdlib.h>
#include <sys/stat.h>

enum {
    MOST_WORKERS = 1 << 16,
    /* Fewer stay in the caches when they take turns in order, which then costs less. */
    LEAST_FREE_STREAMS = 32,
    PROGRESS_PERIOD_NS = 250000000,
    GO_ON_ALONE = -1,
};

struct sharing sharing_begin(int argc, char **argv)
{
    return (struct sharing){.argc = argc, .argv = argv, .workers = worker_join()};
}

error_t sharing_parse(struct sharing *sharing, int key, char *argument, struct argp_state *state)
{
    switch (key) {
    case KEY_WORKERS:
        return options_parse_count("--workers", argument, MOST_WORKERS, &sharing->count, state);
    case KEY_WORKERS_MPIEXEC:
        sharing->mpiexec = argument;
        return 0;
    case KEY_WORKERS_LOG:
        sharing->log = argument;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

struct recording *sharing_open(struct sharing *sharing, const char *path, struct error *error)
{
    struct workers *workers = sharing ? sharing->workers : NULL;
    struct recording *recording =
        workers ? recording_open_shared(path, workers, &sharing->needs_order, error)
                : recording_open(path, error);
    if (!recording)
        return NULL;
    heap_prepare(recording->stream_count / (workers ? workers->count : 1));
    if (sharing && !workers)
        recording->runs_freely =
            !sharing->in_order && !sharing->alone && recording->stream_count >= LEAST_FREE_STREAMS;
    return recording;
}

void sharing_close(struct sharing *sharing, struct recording *recording)
{
    if (sharing && recording)
        sharing->needs_order = recording->needs_order;
    recording_close(recording);
}

static void tell_progress(void *context, double done)
{
    struct progress *progress = context;
    uint64_t now_ns = clock_monotonic_ns();
    if (now_ns - progress->drawn_ns < PROGRESS_PERIOD_NS)
        return;
    progress->drawn_ns = now_ns;
    worker_tell_progress(done);
}

void (*sharing_progress(const struct sharing *sharing))(void *progress, double done)
{
    return sharing && sharing->workers && workers_lead(sharing->workers) ? tell_progress
                                                                         : present_progress;
}

/* NaN ends it. */
static void draw_progress(void *progress, double done)
{
    if (isnan(done))
        progress_clear(progress);
    else
        present_progress(progress, done);
}

static struct workers_outcome launch(const struct sharing *sharing, unsigned count,
                                     const char *near, struct error *error)
{
    const char **words = calloc((size_t)sharing->argc + 1, sizeof *words);
    if (!words) {
        error_format(error, "out of memory");
        return (struct workers_outcome){.kind = WORKERS_BAD_INPUT};
    }
    memcpy(words, sharing->argv, (size_t)sharing->argc * sizeof *words);
    words[0] = strrchr(words[0], ' ') + 1;
    struct progress progress = progress_start();
    struct workers_outcome outcome =
        workers_run(&(struct workers_launch){count, sharing->mpiexec, words, near, stdout, stderr,
                                             draw_progress, &progress},
                    error);
    progress_clear(&progress);
    free(words);
    return outcome;
}

static int write_log(const struct sharing *sharing, json_t *usage, bool replace,
                     struct error *error)
{
    char *text = json_dumps(usage, JSON_INDENT(2));
    int result = text ? output_write_text(text, sharing->log, replace, error)
                      : error_set(error, "out of memory");
    free(text);
    return result;
}

static int go_on_alone(const char *path, unsigned count, const char *reason)
{
    command_warn("one worker reads %s, not %u: %s", path, count, reason);
    return GO_ON_ALONE;
}

/* Why there is no use in starting them, or NULL. */
static const char *find_obstacle(const struct sharing *sharing,
                                 const struct shared_options *options, bool is_shareable)
{
    struct stat status;
    if (options->table && !stat(options->table, &status) && !S_ISREG(status.st_mode))
        return "the table is no plain file, which each could read";
    return is_shareable ? sharing->alone : RECORDING_IS_NO_TRACE;
}

static int share(struct sharing *sharing, const struct shared_options *options, const char *path)
{
    struct recording_extent extent = {0};
    struct error error;
    if (sharing->count == 1 || !path)
        return GO_ON_ALONE;
    const char *obstacle = find_obstacle(sharing, options, recording_measure(path, &extent));
    unsigned count = sharing->count ? (unsigned)sharing->count : workers_choose_count(&extent);
    /* With no files, there is only an error to give. */
    if (count == 1 || (obstacle ? !sharing->count : !extent.file_count))
        return GO_ON_ALONE;
    if (obstacle)
        return go_on_alone(path, count, obstacle);
    if (sharing->log && output_check_text(sharing->log, options->force, &error))
        return command_fail(STATUS_BAD_INPUT, "%s", error.text);
    struct workers_outcome outcome =
        launch(sharing, count, options->output ? options->output : path, &error);
    if (outcome.usage && sharing->log && write_log(sharing, outcome.usage, options->force, &error))
        outcome.kind = WORKERS_BAD_INPUT;
    json_decref(outcome.usage);
    switch (outcome.kind) {
    case WORKERS_DONE:
        return outcome.status;
    case WORKERS_NEED_ORDER:
        sharing->in_order = true;
        return go_on_alone(path, count, error.text);
    case WORKERS_BAD_INPUT:
        return command_fail(STATUS_BAD_INPUT, "%s", error.text);
    case WORKERS_NOT_BUILT:
        return sharing->count ? go_on_alone(path, count, error.text) : GO_ON_ALONE;
    default:
        return outcome.kind == WORKERS_NOT_STARTED && !sharing->count
                   ? go_on_alone(path, count, error.text)
                   : command_fail(STATUS_LAUNCH_FAILED, "%s", error.text);
    }
}

int sharing_run(struct sharing *sharing, const struct shared_options *options, const char *path,
                int (*attempt)(void *context, struct error *error), void *context)
{
    struct error error;
    int status = sharing->workers ? GO_ON_ALONE : share(sharing, options, path);
    if (status != GO_ON_ALONE)
        return status;
    status = attempt(context, &error);
    if (sharing->workers)
        worker_leave(sharing->workers, status, sharing->needs_order, &error);
    if (status < 0 && sharing->needs_order) {
        sharing->in_order = sharing->is_retry = true;
        status = attempt(context, &error);
    }
    return status < 0 ? command_fail(STATUS_BAD_INPUT, "%s", error.text) : status;
}
