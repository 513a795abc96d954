/* The recording and the table that a command line names. */
#ifndef MPITARE_CLI_RECORDING_INPUT_H
#define MPITARE_CLI_RECORDING_INPUT_H

#include "analysis/correct/correct.h"
#include "cli/recording/sharing.h"

struct input {
    const struct shared_options *options;
    struct recording *recording;
    struct progress progress;
    struct correction_options correcting; /* the table, monitor, output and progress bar */
};

/*
 * Opens the first input and --table, has `work` use them, and closes them. `work` returns an enum
 * status, or -1 with a message in `error`. The result is the command's status.
 */
int input_use(const struct shared_options *shared,
              int (*work)(struct input *input, void *context, struct error *error), void *context);

/* The same for a command with OPTIONS_WORKERS. Every worker does `work`, perhaps twice. */
int input_share(const struct shared_options *shared, struct sharing *sharing,
                int (*work)(struct input *input, void *context, struct error *error),
                void *context);

#endif
