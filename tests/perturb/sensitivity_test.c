#include "analysis/validation/sensitivity.h"
#include "core/base/random.h"

#include <criterion/criterion.h>

enum {
    POINTS = 5,
    LAUNCHES = 5,
};

/* A program that hides `slack_ns` of each call's cost, and slows by 1% for each 20 ns beyond. */
static void sweep(struct sensitivity_point *points, double slack_ns, double noise, uint64_t *random)
{
    static const double costs_ns[POINTS] = {100, 300, 1000, 3000, 10000};
    struct trial trials[POINTS][LAUNCHES];
    for (size_t launch = 0; launch < LAUNCHES; launch++) {
        double bare_s = 1 + noise * random_unit(random);
        for (size_t point = 0; point < POINTS; point++)
            trials[point][launch] =
                (struct trial){.bare_s = bare_s,
                               .gross_s = (1 + fmax(costs_ns[point] - slack_ns, 0) / 2000) *
                                          (1 + noise * random_unit(random)),
                               .probe_ns = costs_ns[point]};
    }
    for (size_t point = 0; point < POINTS; point++)
        points[point] = sensitivity_measure(trials[point], LAUNCHES, POINTS);
}

Test(sensitivity, without_noise_the_tolerance_is_exact_or_bracketed)
{
    struct sensitivity_point points[POINTS];
    uint64_t random = 1;
    sweep(points, 0, 0, &random);
    cr_assert(fabs(points[2].slowdown_percent.value - 50) < 1e-9);
    struct tolerance tolerance = sensitivity_tolerance(points, POINTS, 1);
    cr_assert(fabs(tolerance.safe_ns - 20) < 1e-6 && tolerance.unsafe_ns == 100);
    sweep(points, 500, 0, &random);
    tolerance = sensitivity_tolerance(points, POINTS, 5);
    cr_assert(tolerance.safe_ns == 300 && tolerance.unsafe_ns == 1000);
    sweep(points, 20000, 0, &random);
    tolerance = sensitivity_tolerance(points, POINTS, 5);
    cr_assert(tolerance.safe_ns == 10000 && isnan(tolerance.unsafe_ns));
}

Test(sensitivity, with_noise_the_safe_cost_is_safe_and_still_of_use)
{
    uint64_t random = 2;
    int right = 0, useful = 0;
    for (int trial = 0; trial < 1000; trial++) {
        struct sensitivity_point points[POINTS];
        sweep(points, 0, 0.2, &random);
        struct tolerance tolerance = sensitivity_tolerance(points, POINTS, 1);
        right += tolerance.safe_ns <= 20 && tolerance.unsafe_ns >= 20;
        useful += tolerance.safe_ns >= 14;
    }
    cr_assert(right >= 950 && useful >= 950, "%d right, %d of use", right, useful);
}

Test(sensitivity, one_launch_makes_no_cost_safe)
{
    struct sensitivity_point point =
        sensitivity_measure(&(struct trial){.bare_s = 1, .gross_s = 1, .probe_ns = 100}, 1, 1);
    cr_assert(isnan(sensitivity_tolerance(&point, 1, 1).safe_ns));
}
