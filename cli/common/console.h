/* Shows what launches report: a progress bar, messages on standard error, and results. */
#ifndef MPITARE_CLI_COMMON_CONSOLE_H
#define MPITARE_CLI_COMMON_CONSOLE_H

#include "cli/common/progress.h"
#include "launch/observer.h"

struct console {
    struct progress progress;
    struct observer observer;
};

const struct observer *console_open(struct console *console);

/* Erases the bar, and gives the command's enum status. */
int console_close(struct console *console, enum launch_status status);

#endif
