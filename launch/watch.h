/* The folder of a recording, before and just after the program starts. */
#ifndef MPITARE_LAUNCH_WATCH_H
#define MPITARE_LAUNCH_WATCH_H

#include "core/base/error.h"
#include "launch/observer.h"

#include <stdbool.h>

/*
 * Makes the folder, or accepts an empty one. With `force`, removes an earlier recording from it
 * and nothing else. Every rank does this: none writes there until all have entered MPI_Init.
 */
int watch_prepare_folder(const char *folder, bool force, struct error *error);

/*
 * Leaves behind a process that says so if this one ends with nothing recorded, which a program
 * that never loads or starts the monitor cannot. It goes as soon as a recording appears.
 */
void watch_for_silence(const char *folder, const char *program, const struct observer *observer);

#endif
