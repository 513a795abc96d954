/* The monitor library's side of the gauge. */
#ifndef MPITARE_MONITOR_GAUGE_OUTER_H
#define MPITARE_MONITOR_GAUGE_OUTER_H

#include <stdbool.h>

/*
 * If the inner library is loaded, sends every call on through the tool, and returns true. A tool
 * that cannot be gauged ends the process with status 2, before the program has begun.
 */
bool gauge_connect(void);

/* This thread's, or NULL with no gauge. */
struct gauge_slot *gauge_slot(void);

#endif
