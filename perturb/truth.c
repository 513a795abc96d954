#include "perturb/truth.h"

#include <math.h>

static double overhead_s(const struct block_pair *pair)
{
    return pair->seconds[ARM_MONITORED] - pair->seconds[ARM_BARE];
}

struct truth truth_estimate(const struct block_pair *pairs, size_t count)
{
    struct block_pair total = {0};
    for (size_t index = 0; index < count; index++) {
        total.steps += pairs[index].steps;
        for (size_t arm = 0; arm < ARM_COUNT; arm++)
            total.seconds[arm] += pairs[index].seconds[arm];
    }
    if (count < 2)
        return (struct truth){total, NAN};
    double step_s = overhead_s(&total) / total.steps, squares = 0;
    for (size_t index = 0; index < count; index++)
        squares += pow(overhead_s(&pairs[index]) - pairs[index].steps * step_s, 2);
    return (struct truth){total, sqrt(squares * (double)count / (double)(count - 1))};
}
