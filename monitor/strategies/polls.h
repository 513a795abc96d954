/* Folds a loop of polls that find nothing into a few spin records, updated in place. */
#ifndef MPITARE_MONITOR_STRATEGIES_POLLS_H
#define MPITARE_MONITOR_STRATEGIES_POLLS_H

#include "core/base/encoding.h"
#include "monitor/strategy.h"

enum {
    POLLS_MAX_SPINS = 8,
};

struct polls {
    uint64_t loop_end; /* the stream's position after the last empty poll */
    uint64_t probe_end_ticks;
    uint64_t burst_polls;   /* since the last gap that held work */
    double burst_gap_ticks; /* the last among those */
    bool last_was_empty;
    struct spin *last_spin; /* NULL if the last call was written on its own */
    size_t spin_count;
    struct spin *spins[POLLS_MAX_SPINS];
};

/*
 * Takes every call on the general path, given room for one. False if the caller must write it. In a
 * spin, the hooks since the last poll count as part of the probe.
 */
bool polls_fold(struct polls *polls, struct stream *stream, uint16_t slot, const struct call *call,
                uint64_t hook_ticks);

/* The same for the time after the call. */
bool polls_fold_after(struct polls *polls, struct stream *stream, uint64_t after_ticks);

/* Follows whatever the caller wrote. */
void polls_mark(struct polls *polls, const struct stream *stream, uint64_t probe_end_ticks);

#endif
