#include "analysis/stats/stats.h"

#include <criterion/criterion.h>

Test(stats, interval_uses_the_tabulated_t_value)
{
    /* Mean 3, standard error 1/sqrt(2), and t(0.975, 4) = 2.776445. */
    struct estimate estimate = stats_over_launches((double[]){1, 2, 3, 4, 5}, 5);
    cr_assert_float_eq(estimate.value, 3, 1e-12);
    cr_assert_float_eq(estimate.high, 3 + 2.776445 / sqrt(2), 1e-5);
    cr_assert_float_eq(estimate.low, 3 - 2.776445 / sqrt(2), 1e-5);
}

Test(stats, a_difference_is_adjusted_for_its_covariate)
{
    /* 2x + 10 and 2x, each off by (1, -2, 1): the residuals' squares sum to 12. */
    struct stats_covaried first = {(double[]){15, 14, 19}, (double[]){2, 3, 4}, 3};
    struct stats_covaried second = {(double[]){3, 2, 7}, (double[]){1, 2, 3}, 3};
    struct stats_summary difference = stats_adjusted_difference(first, second);
    cr_assert_float_eq(difference.mean, 10, 1e-12);
    cr_assert_float_eq(difference.standard_error, sqrt(12.0 / 3 * (2.0 / 3 + 1.0 / 4)), 1e-12);
    cr_assert_eq(difference.freedom, 3);
    first.covariates = second.covariates = (double[]){5, 5, 5};
    cr_assert(isnan(stats_adjusted_difference(first, second).standard_error));
}

Test(stats, too_little_data_gives_no_figure)
{
    struct estimate one = stats_over_launches((double[]){7}, 1);
    cr_assert(one.value == 7 && isnan(one.low) && isnan(one.high));
    cr_assert(isnan(stats_over_launches(NULL, 0).value));
    cr_assert(isnan(stats_median(NULL, 0)));
    cr_assert(isnan(stats_fit_line((double[]){2, 2}, (double[]){1, 5}, NULL, 2).slope));
}

Test(stats, order_statistics_ignore_an_outlier)
{
    double values[] = {1e9, 4, 1, 3, 2, 7, 5, 6};
    cr_assert_float_eq(stats_median(values, 8), 4.5, 1e-12);
    cr_assert_float_eq(stats_quantile(values, 8, 0.25), 2.75, 1e-12);
    cr_assert_float_eq(stats_midmean(values, 8), 4.5, 1e-12);
}

Test(stats, difference_has_welchs_degrees_of_freedom)
{
    struct stats_summary difference =
        stats_difference((struct stats_summary){10, 3, 4}, (struct stats_summary){4, 4, 9});
    cr_assert_float_eq(difference.mean, 6, 1e-12);
    cr_assert_float_eq(difference.standard_error, 5, 1e-12);
    cr_assert_float_eq(difference.freedom, 625 / (81.0 / 4 + 256.0 / 9), 1e-9);
}

Test(stats, fit_follows_the_weights)
{
    double x[] = {0, 1, 2, 3}, y[] = {5, 7, 9, 100};
    struct stats_line line = stats_fit_line(x, y, (double[]){1, 1, 1, 0}, 4);
    cr_assert_float_eq(line.intercept, 5, 1e-9);
    cr_assert_float_eq(line.slope, 2, 1e-9);
}
