/* Times that may be sampled, and their 95% intervals. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_AMOUNT_H
#define MPITARE_ANALYSIS_EXPLAIN_AMOUNT_H

#include "analysis/recording/activity.h"
#include "analysis/stats/stats.h"

#define INTERVAL_DEVIATIONS 1.96
/* A screen makes dozens of comparisons. At 1.96, HPCG was told of idle time that it does not have.
 */
#define TELLING_DEVIATIONS 3
#define LEAST_PART 0.02 /* of a finding: less is not named */

/* A time, with the variance that sampling gives it: each sample adds its own time's square. */
struct amount {
    double ns, variance;
};

static inline void amount_add(struct amount *sum, struct amount amount, double factor)
{
    sum->ns += factor * amount.ns;
    sum->variance += factor * factor * amount.variance;
}

static inline struct amount amount_of(const struct activity *activity)
{
    double ns = activity->ns;
    return (struct amount){ns, activity->samples ? ns * ns / activity->samples : 0};
}

/* As a count of samples, which is as uncertain as they are. */
static inline struct estimate estimate_amount(struct amount amount, double factor)
{
    double ns = factor * amount.ns;
    if (!(amount.variance > 0 && amount.ns > 0))
        return (struct estimate){ns * SECONDS, ns * SECONDS, ns * SECONDS};
    struct estimate count = stats_of_count(amount.ns * amount.ns / amount.variance);
    double each_s = ns * SECONDS / count.value;
    return (struct estimate){ns * SECONDS, count.low * each_s, count.high * each_s};
}

static inline struct estimate estimate_difference(struct amount amount, double factor)
{
    double error_ns = INTERVAL_DEVIATIONS * sqrt(amount.variance);
    return (struct estimate){factor * amount.ns * SECONDS,
                             factor * (amount.ns - error_ns) * SECONDS,
                             factor * (amount.ns + error_ns) * SECONDS};
}

/* A part is as uncertain as its whole, besides. */
static inline struct estimate part_of(struct estimate part, struct estimate whole)
{
    if (!(whole.value > 0 && part.value > 0))
        return part;
    double high = fmin(part.high * whole.high / whole.value, whole.high);
    return (struct estimate){part.value, part.low * fmax(whole.low, 0) / whole.value,
                             fmax(high, part.value)};
}

static inline bool stands_out(struct amount amount, double whole_ns)
{
    return amount.ns > TELLING_DEVIATIONS * sqrt(amount.variance) &&
           amount.ns > LEAST_PART * whole_ns;
}

#endif
