/* A progress bar with the time left, on standard error, and only on a terminal. */
#ifndef MPITARE_CLI_COMMON_PROGRESS_H
#define MPITARE_CLI_COMMON_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    uint64_t start_ns;
    uint64_t drawn_ns;
    bool on_terminal;
    bool visible;
};

struct progress progress_start(void);

/* `done` runs from 0 to 1. Cheap to call often: it redraws ten times a second at most. */
void progress_update(struct progress *progress, double done, const char *label);

/* Erases the bar, before a message or at the end. The next update brings it back. */
void progress_clear(struct progress *progress);

#endif
