/* Measures what the tracker itself costs, on empty visits through the same code. */
#ifndef MPITARE_MONITOR_REGIONS_REHEARSE_H
#define MPITARE_MONITOR_REGIONS_REHEARSE_H

#include "monitor/regions/tracker.h"

/* In the tracker's own thread, with signals held. It sets `tracker->cost`. */
void rehearse(struct tracker *tracker);

#endif
