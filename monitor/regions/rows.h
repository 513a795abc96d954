/* A tracker's paths as rows of the recording, which are updated in place. */
#ifndef MPITARE_MONITOR_REGIONS_ROWS_H
#define MPITARE_MONITOR_REGIONS_ROWS_H

#include "monitor/regions/tracker.h"

/* Any thread may call these, with the tracker locked. Open visits count up to `now_ticks`. */
void rows_update(struct tracker *tracker, uint64_t now_ticks);
void rows_close(struct tracker *tracker);

#endif
