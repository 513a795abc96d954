/*
 * A machine changes speed, and with it every cost. A tracer's own file shows its speed: between a
 * call's entry and its first event, say, nothing runs but the writing of one record.
 */
#ifndef MPITARE_ANALYSIS_FOREIGN_SPEED_H
#define MPITARE_ANALYSIS_FOREIGN_SPEED_H

#include "analysis/model/probes.h"

#include <jansson.h>

#define SPEED_LEAST_TICKS 8   /* in a record; with fewer, the tool's clock is too coarse to tell */
#define SPEED_REGION "region" /* in place of a function's name */

/* One step of a running median, which a stall hardly moves. */
static inline double speed_follow(double median, double sample)
{
    const double step = 1.03;
    return later(median * (1 / step), earlier(sample, median * step));
}

/*
 * A list of {function, bytes, record_ns} for rank 0 of an OTF2 archive in or under the folder.
 * NULL if there is none, or it cannot be read.
 */
json_t *speed_list_records(const char *folder);

#endif
