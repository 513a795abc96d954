/* What part of a gauged call's probe is the gauge's own, and not the tool's. */
#ifndef MPITARE_MONITOR_GAUGE_COST_H
#define MPITARE_MONITOR_GAUGE_COST_H

#include <stdint.h>

/* One thread's sums. The gauge's other timed work is in the thread's `weighed_ticks`. */
struct gauge_cost {
    uint64_t calls;
    uint64_t tool_ticks; /* between the timestamps on either side of the tool */
    uint64_t calibrations;
    uint64_t untimed_milliticks; /* of one call in each calibration: what no timestamps hold */
    uint64_t empty_milliticks;   /* the same for what `tool_ticks` gains when there is no tool */
};

/* Writes the sums of all threads, once they have finished. Without a gauge it does nothing. */
void gauge_write_cost(void);

#endif
