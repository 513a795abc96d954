/* What a monitor really cost, from pairs of blocks that did the same work with and without it. */
#ifndef MPITARE_PERTURB_TRUTH_H
#define MPITARE_PERTURB_TRUTH_H

#include <stddef.h>

enum twin_arm {
    ARM_BARE,
    ARM_MONITORED,
    ARM_COUNT
};

/* All doubles, so that ranks can combine theirs in a reduction. */
struct block_pair {
    double steps;
    double seconds[ARM_COUNT];
    double preempted_s[ARM_COUNT]; /* of those, by the kernel's own account */
};

struct truth {
    struct block_pair total;   /* as timed */
    double seconds[ARM_COUNT]; /* with the preempted time shared out fairly */
    double error_s;            /* the standard error of their difference; count - 1 freedoms */
};

/*
 * No block is dropped. Which arm another process happens to interrupt is luck, so the preempted
 * time is shared between the arms in proportion to their lengths.
 *
 * The error is that of letting each bare block stand in for its twin's work. The scatter of the
 * pairs' differences and that of neighbouring bare blocks both overstate it, so it is the smaller.
 */
struct truth truth_estimate(const struct block_pair *pairs, size_t count);

#endif
