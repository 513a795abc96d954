#include "analysis/validation/sensitivity.h"

#include "analysis/stats/stats.h"

struct sensitivity_point sensitivity_measure(const struct trial *trials, size_t trial_count,
                                             size_t point_count)
{
    double costs_ns[SCORE_MAX_TRIALS] = {0}, logarithms[SCORE_MAX_TRIALS] = {0};
    for (size_t index = 0; index < trial_count; index++) {
        costs_ns[index] = trials[index].probe_ns;
        logarithms[index] = log(trials[index].gross_s / trials[index].bare_s);
    }
    struct estimate growth = stats_interval(stats_summarize(logarithms, trial_count),
                                            1 - (1 - STATS_CONFIDENCE) / (double)point_count);
    return (struct sensitivity_point){
        stats_over_launches(costs_ns, trial_count),
        {100 * expm1(growth.value), 100 * expm1(growth.low), 100 * expm1(growth.high)},
    };
}

struct tolerance sensitivity_tolerance(const struct sensitivity_point *points, size_t count,
                                       double percent)
{
    struct tolerance tolerance = {NAN, NAN};
    for (size_t index = 0; index < count; index++)
        if (points[index].slowdown_percent.low > percent)
            tolerance.unsafe_ns = fmin(tolerance.unsafe_ns, points[index].cost_ns.value);
    for (size_t index = 0; index < count; index++) {
        double most_percent = points[index].slowdown_percent.high;
        double safe_ns = points[index].cost_ns.value * percent / fmax(most_percent, percent);
        /* A point that contradicts another is not believed. */
        if (!isnan(most_percent) && !(safe_ns >= tolerance.unsafe_ns))
            tolerance.safe_ns = fmax(tolerance.safe_ns, safe_ns);
    }
    return tolerance;
}
