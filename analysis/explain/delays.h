/*
 * What made a rank late. Two ranks stand level when one has waited for the other, so the next wait
 * is the difference between what they ran since. That is summed for each kind of wait, by code.
 * Times are net.
 */
#ifndef MPITARE_ANALYSIS_EXPLAIN_DELAYS_H
#define MPITARE_ANALYSIS_EXPLAIN_DELAYS_H

#include "analysis/explain/codes.h"
#include "analysis/replay/replay.h"

struct wait_sums;

/* With no code, the whole time that was compared. */
struct delay {
    const struct wait_sums *wait;
    const struct code *code;
    struct amount late, waiting; /* of each side */
};

/* The caller sets the recording, and zeroes the rest. */
struct delays {
    const struct recording *recording;
    struct history *histories; /* for each stream */
    struct map levels;         /* by pair of streams: when they last stood level */
    struct map sums;           /* holds each struct delay */
};

/* All are false when out of memory. */
bool delays_open(struct delays *delays);
void delays_close(struct delays *delays);

/* The stream ran the code in the work that ended at `end_ns`. */
bool delays_remember(struct delays *delays, uint32_t stream, const struct code *code,
                     struct amount amount, double end_ns);

/* For every call that needed something. `wait` is NULL if that came in time. */
bool delays_compare(struct delays *delays, const struct replayed_call *event,
                    const struct wait_sums *wait);

#endif
