#include "perturb/truth.h"

#include <math.h>

static double undisturbed_s(const struct block_pair *pair, size_t arm)
{
    return pair->seconds[arm] - pair->preempted_s[arm];
}

static double overhead_s(const struct block_pair *pair)
{
    return undisturbed_s(pair, ARM_MONITORED) - undisturbed_s(pair, ARM_BARE);
}

/* As for a ratio estimator. It takes a monitor's uneven costs for noise. */
static double variance_of_differences(const struct block_pair *pairs, size_t count,
                                      const struct block_pair *total)
{
    double step_s = overhead_s(total) / total->steps, squares = 0;
    for (size_t index = 0; index < count; index++)
        squares += pow(overhead_s(&pairs[index]) - pairs[index].steps * step_s, 2);
    return squares * (double)count / (double)(count - 1);
}

/* How badly each bare block stands in for the next, which is further off than its own twin. */
static double variance_of_bare_blocks(const struct block_pair *pairs, size_t count)
{
    double step_s = 0, squares = 0;
    for (size_t index = 0; index < count; index++) {
        double bare_s = undisturbed_s(&pairs[index], ARM_BARE);
        squares += pow(bare_s - pairs[index].steps * step_s, 2);
        step_s = pairs[index].steps > 0 ? bare_s / pairs[index].steps : 0;
    }
    return squares;
}

struct truth truth_estimate(const struct block_pair *pairs, size_t count)
{
    struct block_pair total = {0};
    for (size_t index = 0; index < count; index++) {
        total.steps += pairs[index].steps;
        for (size_t arm = 0; arm < ARM_COUNT; arm++) {
            total.seconds[arm] += pairs[index].seconds[arm];
            total.preempted_s[arm] += pairs[index].preempted_s[arm];
        }
    }
    double stretch = (total.seconds[ARM_BARE] + total.seconds[ARM_MONITORED]) /
                     (undisturbed_s(&total, ARM_BARE) + undisturbed_s(&total, ARM_MONITORED));
    struct truth truth = {.total = total, .error_s = NAN};
    for (size_t arm = 0; arm < ARM_COUNT; arm++)
        truth.seconds[arm] = stretch * undisturbed_s(&total, arm);

    if (count > 1)
        truth.error_s = stretch * sqrt(fmin(variance_of_differences(pairs, count, &total),
                                            variance_of_bare_blocks(pairs, count)));
    return truth;
}
