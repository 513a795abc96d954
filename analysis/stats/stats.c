#include "analysis/stats/stats.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

double stats_mean(const double *values, size_t count)
{
    return count ? gsl_stats_mean(values, 1, count) : NAN;
}

double stats_quantile(double *values, size_t count, double fraction)
{
    if (!count)
        return NAN;
    gsl_sort(values, 1, count);
    return gsl_stats_quantile_from_sorted_data(values, 1, count, fraction);
}

double stats_median(double *values, size_t count)
{
    return stats_quantile(values, count, 0.5);
}

double stats_midmean(double *values, size_t count)
{
    if (!count)
        return NAN;
    gsl_sort(values, 1, count);
    size_t trimmed = (count + 1) / 4;
    return stats_mean(values + trimmed, count - 2 * trimmed);
}

struct stats_summary stats_summarize(const double *values, size_t count)
{
    if (count < 2)
        return (struct stats_summary){stats_mean(values, count), NAN, NAN};
    return (struct stats_summary){
        .mean = stats_mean(values, count),
        .standard_error = gsl_stats_sd(values, 1, count) / sqrt((double)count),
        .freedom = (double)count - 1,
    };
}

struct stats_summary stats_difference(struct stats_summary first, struct stats_summary second)
{
    double first_variance = first.standard_error * first.standard_error;
    double second_variance = second.standard_error * second.standard_error;
    double variance = first_variance + second_variance;
    double spread = first_variance * first_variance / first.freedom +
                    second_variance * second_variance / second.freedom;
    return (struct stats_summary){
        .mean = first.mean - second.mean,
        .standard_error = sqrt(variance),
        .freedom = spread > 0 ? variance * variance / spread : first.freedom + second.freedom,
    };
}

struct stats_summary stats_adjusted_difference(struct stats_covaried first,
                                               struct stats_covaried second)
{
    if (first.count < 2 || second.count < 2)
        return (struct stats_summary){NAN, NAN, NAN};
    double xx = 0, xy = 0, yy = 0;
    for (int side = 0; side < 2; side++) {
        struct stats_covaried group = side ? second : first;
        xx += gsl_stats_tss(group.covariates, 1, group.count);
        yy += gsl_stats_tss(group.values, 1, group.count);
        xy += gsl_stats_covariance(group.covariates, 1, group.values, 1, group.count) *
              (double)(group.count - 1);
    }
    double slope = xy / xx, freedom = (double)(first.count + second.count - 3);
    double apart =
        stats_mean(first.covariates, first.count) - stats_mean(second.covariates, second.count);
    double leverage = 1 / (double)first.count + 1 / (double)second.count + apart * apart / xx;
    return (struct stats_summary){
        .mean = stats_mean(first.values, first.count) - stats_mean(second.values, second.count) -
                slope * apart,
        .standard_error = sqrt((yy - slope * xy) / freedom * leverage),
        .freedom = freedom,
    };
}

struct estimate stats_interval(struct stats_summary summary, double confidence)
{
    if (!(summary.freedom >= 1) || !isfinite(summary.standard_error))
        return (struct estimate){summary.mean, NAN, NAN};
    double half =
        summary.standard_error * gsl_cdf_tdist_Qinv((1 - confidence) / 2, summary.freedom);
    return (struct estimate){summary.mean, summary.mean - half, summary.mean + half};
}

struct estimate stats_over_launches(const double *values, size_t count)
{
    return stats_interval(stats_summarize(values, count), STATS_CONFIDENCE);
}

/* Past 10,000 the normal one is as good, and GSL's inverse may not converge. */
struct estimate stats_of_count(double count)
{
    double tail = (1 - STATS_CONFIDENCE) / 2, error = gsl_cdf_ugaussian_Qinv(tail) * sqrt(count);
    if (!(count <= 1e4))
        return (struct estimate){count, count - error, count + error};
    return (struct estimate){count, count >= 1 ? gsl_cdf_gamma_Pinv(tail, count, 1) : 0,
                             gsl_cdf_gamma_Qinv(tail, count + 1, 1)};
}

struct stats_line stats_fit_line(const double *x, const double *y, const double *weights,
                                 size_t count)
{
    struct stats_line line = {NAN, NAN};
    double unused[4];
    if (count < 2 || gsl_stats_min(x, 1, count) == gsl_stats_max(x, 1, count))
        return line;
    if (weights)
        gsl_fit_wlinear(x, 1, weights, 1, y, 1, count, &line.intercept, &line.slope, &unused[0],
                        &unused[1], &unused[2], &unused[3]);
    else
        gsl_fit_linear(x, 1, y, 1, count, &line.intercept, &line.slope, &unused[0], &unused[1],
                       &unused[2], &unused[3]);
    return line;
}
