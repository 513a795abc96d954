/* --workers: has a command's analysis of a recording done by one process, or by several. */
#ifndef MPITARE_CLI_RECORDING_SHARING_H
#define MPITARE_CLI_RECORDING_SHARING_H

#include "analysis/recording/sharing.h"
#include "cli/common/options.h"
#include "cli/common/progress.h"

enum {
    KEY_WORKERS = 0x7100,
    KEY_WORKERS_MPIEXEC,
    KEY_WORKERS_LOG,
};

/* clang-format off */
#define OPTIONS_WORKERS \
    {"workers", KEY_WORKERS, "N", 0, \
     "share the ranks among N MPI processes (default: one, or for a large recording this " \
     "host's free cores)", 0}, \
    {"mpiexec", KEY_WORKERS_MPIEXEC, "CMD", 0, \
     "start the workers with this launcher; their number replaces {ranks}, or follows as -n N", 0}, \
    {"workers-log", KEY_WORKERS_LOG, "FILE", 0, \
     "write each worker's work, traffic and memory there, as JSON", 0}
/* clang-format on */

struct sharing {
    uint64_t count; /* 0 unless it was given */
    const char *mpiexec, *log;
    const char *alone; /* the command may set why, with these options, one must do it all */

    int argc;
    char **argv;
    struct workers *workers; /* NULL unless this process is one of several */
    bool in_order, is_retry;
    const char *needs_order;
};

/* Before the options are parsed. */
struct sharing sharing_begin(int argc, char **argv);

/* For a command's parser, of the keys that it does not know. */
error_t sharing_parse(struct sharing *sharing, int key, char *argument, struct argp_state *state);

/*
 * `attempt` does the command's work, and may be called again after it has failed. It returns an
 * enum status, or -1 with a message in `error`. The result is the command's status.
 */
int sharing_run(struct sharing *sharing, const struct shared_options *options, const char *path,
                int (*attempt)(void *context, struct error *error), void *context);

/* For `attempt`. With NULL for `sharing`, one process reads the recording in order. */
struct recording *sharing_open(struct sharing *sharing, const char *path, struct error *error);
void sharing_close(struct sharing *sharing, struct recording *recording);

/* As present_progress, which a worker leaves to the command that started it. */
void (*sharing_progress(const struct sharing *sharing))(void *progress, double done);

#endif
