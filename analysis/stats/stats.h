/* Estimators: pure functions from arrays to figures. What the data cannot give is NaN. */
#ifndef MPITARE_ANALYSIS_STATS_STATS_H
#define MPITARE_ANALYSIS_STATS_STATS_H

#include "core/base/estimate.h"

#include <stddef.h>

#define STATS_CONFIDENCE 0.95

double stats_mean(const double *values, size_t count);

/* These three sort `values` in place. Quantiles interpolate between order statistics. */
double stats_quantile(double *values, size_t count, double fraction);
double stats_median(double *values, size_t count);

/* The mean of the middle half: as robust as a quartile, yet finer than a coarse clock's step. */
double stats_midmean(double *values, size_t count);

/* A mean, with what it takes to give its interval at any confidence. */
struct stats_summary {
    double mean;
    double standard_error;
    double freedom; /* degrees of freedom */
};

/* Of independent figures, such as one from each launch. */
struct stats_summary stats_summarize(const double *values, size_t count);

/* `first` less `second`, unpaired, with Welch's degrees of freedom. */
struct stats_summary stats_difference(struct stats_summary first, struct stats_summary second);

/* Figures, each with the value of something else that moves them. */
struct stats_covaried {
    const double *values, *covariates;
    size_t count;
};

/* `first` less `second` at one value of the covariate: analysis of covariance, with one slope. */
struct stats_summary stats_adjusted_difference(struct stats_covaried first,
                                               struct stats_covaried second);

/* Student's t interval, two-sided. */
struct estimate stats_interval(struct stats_summary summary, double confidence);

/* The mean of one figure from each launch, with Student's 95% interval. Use five or more. */
struct estimate stats_over_launches(const double *values, size_t count);

/* The exact Poisson 95% interval of a count, such as of a timer's samples. */
struct estimate stats_of_count(double count);

struct stats_line {
    double intercept;
    double slope;
};

/* Weighted least squares; NULL weights are all 1. Needs two different x. */
struct stats_line stats_fit_line(const double *x, const double *y, const double *weights,
                                 size_t count);

#endif
