/* One launch's paired blocks, reduced to one figure of each kind. */
#ifndef MPITARE_ANALYSIS_OVERHEAD_PAIRS_H
#define MPITARE_ANALYSIS_OVERHEAD_PAIRS_H

#include "core/base/error.h"

#include <jansson.h>

/* For one operation. NaN with no pairs. */
struct pairs {
    size_t count, preempted_count;
    double bare_ns, monitored_ns;           /* medians */
    double bare_mean_ns, monitored_mean_ns; /* of the pairs that were not preempted */
    double typical_ns;                      /* the median difference */
    double midmean_ns;                      /* the same, but finer than the clock's step */
    double amortized_ns; /* the mean difference; nothing is trimmed for its size */
    double floor_ns;     /* the floor's median difference */
};

/* `samples` has bare_ns and monitored_ns; repetitions, units, floor_ns, preempted are optional. */
int pairs_reduce(const json_t *samples, struct pairs *pairs, struct error *error);

#endif
