/* How much a program slows as each MPI call costs more, and what it can therefore bear. */
#ifndef MPITARE_ANALYSIS_VALIDATION_SENSITIVITY_H
#define MPITARE_ANALYSIS_VALIDATION_SENSITIVITY_H

#include "analysis/validation/score.h"

struct sensitivity_point {
    struct estimate cost_ns, slowdown_percent;
};

/*
 * The slowdown is the geometric mean over the trials, with Student's interval. That is widened
 * (Bonferroni) so that the intervals of all `point_count` points hold together with 95% confidence.
 */
struct sensitivity_point sensitivity_measure(const struct trial *trials, size_t trial_count,
                                             size_t point_count);

/* Costs that slow the program by less, and by more, than a given share; NaN if none is known to. */
struct tolerance {
    double safe_ns, unsafe_ns;
};

/*
 * A run's time is that of its longest path, and each path grows in a straight line with the cost.
 * So the slowdown is convex, and lies below the line from the origin to any measured point.
 */
struct tolerance sensitivity_tolerance(const struct sensitivity_point *points, size_t count,
                                       double percent);

#endif
