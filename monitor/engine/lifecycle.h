/*
 * The monitor starts with the first call that opens MPI, and ends with the last that closes it. A
 * program that has used only sessions may open MPI again, so its recording ends with the process.
 */
#ifndef MPITARE_MONITOR_ENGINE_LIFECYCLE_H
#define MPITARE_MONITOR_ENGINE_LIFECYCLE_H

#include "monitor/engine/call.h"

void lifecycle_starting(struct call *call);
void lifecycle_started(struct call *call);
void lifecycle_stopping(struct call *call);
void lifecycle_stopped(struct call *call);
void lifecycle_aborting(struct call *call);

/* MPI_Pcontrol. Resuming comes before the call and pausing after it, so that both are recorded. */
void lifecycle_resume(struct call *call, int level);
void lifecycle_pause(struct call *call, int level);

/* A program with only sessions has no MPI_COMM_WORLD: its first whole communicator stands in. */
void lifecycle_meet(struct call *call, MPI_Comm comm);

#endif
