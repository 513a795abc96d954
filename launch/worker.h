/*
 * A command that runs as one of several workers (see workers.h). It is started with the same
 * arguments, and finds the rest in its environment. It answers through files in a private folder.
 */
#ifndef MPITARE_LAUNCH_WORKER_H
#define MPITARE_LAUNCH_WORKER_H

#include "analysis/workers/workers.h"

#define WORKER_FOLDER "MPITARE_WORKER_FOLDER"
#define WORKER_ORIGIN "MPITARE_WORKER_ORIGIN" /* the command's own current folder */
#define WORKER_TRANSPORT "MPITARE_WORKER_TRANSPORT"
#define WORKER_COUNT "MPITARE_WORKER_COUNT"

#define WORKER_VERDICT_FORMAT "mpitare-workers"
#define WORKER_VERDICT "verdict.json" /* of the first to fail, or else of the first worker */
#define WORKER_OUT "out"              /* the first worker's two streams */
#define WORKER_ERR "err"
#define WORKER_PROGRESS "progress" /* a double */
#define WORKER_JOURNAL "journal"   /* see output_keep_journal */

/* NULL in any other process. If it cannot join the others, the process ends. */
struct workers *worker_join(void);
void worker_tell_progress(double done);

/*
 * Ends the process. A negative status is a failure, and ends all workers: of the input, as `error`
 * tells, or else of sharing it, for the reason in `needs_order`.
 */
_Noreturn void worker_leave(struct workers *workers, int status, const char *needs_order,
                            const struct error *error);

#endif
