/*
 * Which regions held a step's net time, for `explain`. That time is cut into equal slices from a
 * random start, and a path gets those that end in its part. Short steps are taken together.
 */
#ifndef MPITARE_MONITOR_REGIONS_SLICES_H
#define MPITARE_MONITOR_REGIONS_SLICES_H

#include "monitor/output/stream.h"

/* For this thread's step that has just been taken. It may write nothing. */
void slices_write(struct stream *stream);

#endif
