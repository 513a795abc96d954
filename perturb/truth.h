/* What a monitor really cost, from pairs of blocks that did the same work with and without it. */
#ifndef MPITARE_PERTURB_TRUTH_H
#define MPITARE_PERTURB_TRUTH_H

#include <stddef.h>

enum twin_arm {
    ARM_BARE,
    ARM_MONITORED,
    ARM_COUNT
};

/* All doubles, so that ranks can add theirs up in one reduction. */
struct block_pair {
    double steps;
    double seconds[ARM_COUNT];
};

struct truth {
    struct block_pair total;
    double error_s; /* the standard error of monitored less bare, with count - 1 freedoms */
};

/*
 * Nothing is trimmed. The error comes from how far each pair's difference lies from its steps'
 * share of the whole, as for a ratio estimator. It errs on the wide side, as a monitor's uneven
 * costs count as noise.
 */
struct truth truth_estimate(const struct block_pair *pairs, size_t count);

#endif
