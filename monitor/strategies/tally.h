/* What the cumulative strategies share: rows that live in the recording's own mapping. */
#ifndef MPITARE_MONITOR_STRATEGIES_TALLY_H
#define MPITARE_MONITOR_STRATEGIES_TALLY_H

#include "monitor/engine/thread.h"

/* The first member of such a strategy's state. */
struct tallier {
    struct lane lane;
    struct tally_counters *current; /* the row of the call under way */
    struct tally_counters *by_function[FUNCTION_COUNT];
};

/* A row's calls between calibrations. It divides 2^64, so the test is one instruction. */
#define TALLY_CALIBRATION_PERIOD 65536

/* Writes a row whose key is set, and returns its counters. */
struct tally_counters *tally_add_row(struct tallier *tallier, struct record *record);

/* The row for a function, or for TALLY_OUTSIDE_MPI. */
struct tally_counters *tally_function_row(struct tallier *tallier, unsigned function);

/* Counts the call, which makes `row` current, and calibrates when that is due. */
void tally_count(struct tallier *tallier, struct tally_counters *row, const struct call *call);

/* A strategy's `settle`. */
void tally_settle(struct lane *lane, uint64_t after_ticks);

INLINE bool tally_is_due(const struct tally_counters *row)
{
    return UNLIKELY((row->calls + 1) % TALLY_CALIBRATION_PERIOD == 0);
}

INLINE void tally_time(struct tally_counters *row, uint64_t ticks)
{
    unsigned bin = 63U ^ (unsigned)__builtin_clzll(ticks | 1);
    row->ticks += ticks;
    row->histogram[LIKELY(bin < HISTOGRAM_BINS) ? bin : HISTOGRAM_BINS - 1]++;
    if (UNLIKELY(ticks < row->least_ticks))
        row->least_ticks = ticks;
    if (UNLIKELY(ticks > row->most_ticks))
        row->most_ticks = ticks;
}

#endif
