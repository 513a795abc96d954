/* The trackers of all threads, and their part in the run. A thread that ends passes its own on. */
#ifndef MPITARE_MONITOR_REGIONS_TRACKERS_H
#define MPITARE_MONITOR_REGIONS_TRACKERS_H

#include "monitor/regions/tracker.h"

/* Sets `current_tracker`, which stays NULL after a fault. */
struct tracker *trackers_attach(void);

/* Makes room for a visit and finds its path, after any work that is due. NULL after a fault. */
struct call_path *trackers_make_ready(struct tracker *tracker, uintptr_t key,
                                      enum hook_naming naming, const uintptr_t *words,
                                      uintptr_t site);

/* The thread that opens or closes MPI calls these. What came before the start is dropped. */
void trackers_start(void);
void trackers_finish(uint64_t end_ticks);

/* Adds this thread's hooks since it last asked. */
void trackers_take_step(struct step_record *sums, uint64_t end_ticks);

/*
 * Around an MPI call's probe, whose time is no region's. The first takes the step before it too,
 * and gives NULL if the thread has no tracker, or the call is made by a hook.
 */
struct tracker *trackers_open_call(struct step_record *sums, uint64_t begin_ticks, uintptr_t stack);
void trackers_close_call(struct tracker *tracker, double call_ticks);

#endif
