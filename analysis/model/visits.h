/* What a table's tool takes for one visit to a region. */
#ifndef MPITARE_ANALYSIS_MODEL_VISITS_H
#define MPITARE_ANALYSIS_MODEL_VISITS_H

#include "analysis/model/probes.h"
#include "core/files/table.h"

/* An end of the interval, or the value where that has none. Never negative; 0 if unknown. */
static inline double cost_on_line_ns(struct estimate cost_ns, enum line line)
{
    double end_ns = line == LINE_LOW ? cost_ns.low : line == LINE_HIGH ? cost_ns.high : NAN;
    return fmax(isnan(end_ns) ? cost_ns.value : end_ns, 0);
}

/* How many of the visits come with cold caches, given the time that is their own. */
static inline double cold_visits(double visits, double own_ns)
{
    return visits > 0 && own_ns > 0 ? visits * coldness_after(own_ns / visits, LINE_BEST) : 0;
}

/* The low line has them all warm. */
static inline double visits_cost_ns(const struct table_region *cost, double visits, double cold,
                                    enum line line)
{
    double warm_ns = cost_on_line_ns(cost->warm_ns, line);
    double colder_ns = later(cost_on_line_ns(cost->cold_ns, line) - warm_ns, 0);
    return visits * warm_ns + (line == LINE_LOW ? 0 : cold * colder_ns);
}

#endif
