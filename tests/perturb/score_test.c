#include "analysis/validation/score.h"

#include "analysis/stats/stats.h"
#include "core/base/random.h"
#include "perturb/truth.h"

#include <criterion/criterion.h>

static bool near(double found, double expected)
{
    return fabs(found - expected) < 1e-9;
}

static bool holds(struct estimate estimate, double value)
{
    return estimate.low <= value && value <= estimate.high;
}

/* Exponential with mean 1: one-sided, like the delays of a busy machine. */
static double draw_delay(uint64_t *random)
{
    return -log(1 - random_unit(random));
}

Test(validation_score, shares_are_of_the_overhead)
{
    struct trial trial = {.bare_s = 2,
                          .gross_s = 6,
                          .noise_s = 0.3,
                          .net_s = {2.4, 2.2, 2.6},
                          .subtracted_net_s = -1};
    struct trial_score score = score_trial(&trial);
    cr_assert(near(score.removed_percent, 90) && near(score.subtracted_percent, 175));
    cr_assert(near(score.half_width_percent, 5) && near(score.overhead_s.low, 3.7));
    cr_assert(!score.held && score.held_within_noise);
    trial.noise_s = 0.1;
    cr_assert(!score_trial(&trial).held_within_noise);
    trial.bare_s = 2.5;
    cr_assert(score_trial(&trial).held);
    trial.bare_s = 2.8;
    cr_assert(!score_trial(&trial).held && !score_trial(&trial).held_within_noise);
}

Test(validation_score, the_overhead_is_divided_between_tool_and_gauge_as_the_tare_is)
{
    struct trial trials[] = {{.bare_s = 10, .gross_s = 12, .gauge_share = 0.6},
                             {.bare_s = 10, .gross_s = 11, .gauge_share = 0.4}};
    struct score score = score_trials(trials, 2);
    cr_assert(near(score.tool_percent.value, 7) && near(score.gauge_percent.value, 8));
    trials[1].gauge_share = NAN;
    score = score_trials(trials, 2);
    cr_assert(isnan(score.tool_percent.value) && near(score.overhead_percent.value, 15));
}

Test(validation_score, an_unknown_net_time_holds_nothing)
{
    struct trial trial = {.bare_s = 1, .gross_s = 2, .noise_s = 0.1, .net_s = ESTIMATE_UNKNOWN};
    struct score score = score_trials((struct trial[]){trial, trial}, 2);
    cr_assert(score.held_count == 0 && score.held_within_noise_count == 0);
    cr_assert(isnan(score.removed_percent.value));
}

/* From the binomial distribution: P(X <= 1 | n = 9) = 0.0195, and P(X <= 5 | n = 20) = 0.0207. */
Test(validation_score, the_median_has_the_interval_of_the_sign_test)
{
    static const struct {
        size_t count;
        double low_rank;
    } known[] = {{2, 1}, {5, 1}, {8, 1}, {9, 2}, {20, 6}, {100, 40}};
    for (size_t row = 0; row < sizeof known / sizeof *known; row++) {
        double values[100], count = (double)known[row].count;
        for (size_t index = 0; index < known[row].count; index++)
            values[index] = count - (double)index;
        struct estimate median = score_median(values, known[row].count);
        cr_assert(near(median.value, (count + 1) / 2) && near(median.low, known[row].low_rank) &&
                      near(median.high, count + 1 - known[row].low_rank),
                  "of %g: %g to %g", count, median.low, median.high);
    }
    cr_assert(isnan(score_median((double[]){1}, 1).low));
}

static struct score score_overheads(const double overheads_s[5], double noise_s)
{
    struct trial trials[5];
    for (size_t index = 0; index < 5; index++)
        trials[index] = (struct trial){.bare_s = 10,
                                       .gross_s = 10 + overheads_s[index],
                                       .noise_s = noise_s,
                                       .net_s = {10, 9.5, 11}};
    return score_trials(trials, 5);
}

Test(validation_score, says_when_the_noise_is_too_large_to_tell)
{
    const double steady[] = {1, 1.1, 0.9, 1, 1}, scattered[] = {1, 3, 0.5, 2, 6};
    const double negative[] = {-1, -1.1, -0.9, -1, -1};
    cr_assert(!score_overheads(steady, NAN).too_noisy && !score_overheads(steady, 0.2).too_noisy);
    cr_assert(score_overheads(steady, 0.5).too_noisy);
    cr_assert(score_overheads(scattered, NAN).too_noisy);
    cr_assert(!score_overheads(scattered, 0.2).too_noisy);
    cr_assert(score_overheads(negative, NAN).too_noisy && score_overheads(negative, 0.1).too_noisy);
}

Test(validation_score, the_net_interval_includes_the_corrections_own)
{
    struct score score = score_overheads((double[]){1, 2, 3, 4, 5}, NAN);
    cr_assert(near(score.net_s.low, 9.5) && near(score.net_s.high, 11));
    cr_assert(near(score.overhead_percent.value, 30) && near(score.net_error_percent.value, 0));
}

Test(validation_score, preempted_time_is_shared_between_the_arms_by_their_lengths)
{
    const struct block_pair pairs[] = {{10, {1 + 4, 3}, {4, 0}}, {10, {1, 3}, {0, 0}}};
    struct truth truth = truth_estimate(pairs, 2);
    cr_assert(near(truth.seconds[ARM_BARE], 2 + 1) && near(truth.seconds[ARM_MONITORED], 6 + 3));
    cr_assert(near(truth.total.seconds[ARM_BARE], 6) && near(truth.error_s, 0));
}

/* Of simulated launches, the share whose interval holds the true tare. */
static double coverage(uint64_t pairs_per_speed, double stall_s)
{
    enum {
        TRIALS = 2000,
        PAIRS = 200,
    };
    uint64_t random = 4;
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct block_pair pairs[PAIRS];
        double step_s = 1e-6, tare_s = 0;
        for (size_t index = 0; index < PAIRS; index++) {
            if (random_below(&random, pairs_per_speed) == 0)
                step_s = 1e-6 * (0.5 + 2 * random_unit(&random));
            double steps = fmin(pow(2, (double)index), 500);
            pairs[index] = (struct block_pair){.steps = steps, .seconds = {0, steps * 2e-7}};
            pairs[index].seconds[ARM_MONITORED] += random_below(&random, 10) ? 0 : stall_s;
            tare_s += pairs[index].seconds[ARM_MONITORED];
            for (size_t arm = 0; arm < ARM_COUNT; arm++)
                pairs[index].seconds[arm] += steps * step_s + 5e-5 * draw_delay(&random);
        }
        struct truth truth = truth_estimate(pairs, PAIRS);
        struct stats_summary overhead = {truth.seconds[ARM_MONITORED] - truth.seconds[ARM_BARE],
                                         truth.error_s, PAIRS - 1};
        covered += holds(stats_interval(overhead, STATS_CONFIDENCE), tare_s);
    }
    return (double)covered / TRIALS;
}

Test(validation_score, the_truths_interval_covers_it_while_the_machine_changes_speed)
{
    double share = coverage(40, 0);
    cr_assert(share >= 0.93 && share <= 0.97, "%g", share);
}

Test(validation_score, a_monitors_stalls_do_not_widen_the_truths_interval)
{
    double share = coverage(UINT64_MAX, 3e-3);
    cr_assert(share >= 0.93 && share <= 0.99, "%g", share);
}
