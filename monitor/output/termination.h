/* Gets a moment at SIGTERM, before whatever the program has chosen to do about it. */
#ifndef MPITARE_MONITOR_OUTPUT_TERMINATION_H
#define MPITARE_MONITOR_OUTPUT_TERMINATION_H

#include <stdbool.h>

/*
 * Stands in front of the present action, unless that is to ignore the signal. Call it again from
 * time to time, from one thread: the program may have set another. `save` runs in the handler.
 */
void termination_watch(void (*save)(bool is_fatal));

/* Gives the action back, if it is still ours. */
void termination_unwatch(void);

#endif
