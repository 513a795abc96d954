/* The visits that the gauge times, and what they say of the others. */
#ifndef MPITARE_MONITOR_REGIONS_SAMPLING_H
#define MPITARE_MONITOR_REGIONS_SAMPLING_H

#include "monitor/regions/tracker.h"

/* Each calls the tool's hook between two timestamps, for the visit at the top. */
void sampling_enter(struct tracker *tracker, routine tool, const uintptr_t *words);
void sampling_exit(struct tracker *tracker, routine tool, const uintptr_t *words);

/* Brings a path's sums up to date with its visits. */
void sampling_settle(const struct tracker *tracker, struct call_path *path);

/* From now on, the open visits and all later ones of their paths are timed. */
void sampling_time_open_visits(struct tracker *tracker, uint64_t now_ticks);

/* Counts the monitor's own work as the tare of a path. */
void sampling_charge(struct tracker *tracker, struct call_path *path, double ticks);

INLINE void hook_call(routine tool, const uintptr_t *words)
{
    ((void (*)(HOOK_PARAMETERS_7))tool)(words[0], words[1], words[2], words[3], words[4], words[5],
                                        words[6]);
}

#endif
