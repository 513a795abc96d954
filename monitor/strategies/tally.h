/* What the cumulative strategies share: rows that live in the recording's own mapping. */
#ifndef MPITARE_MONITOR_STRATEGIES_TALLY_H
#define MPITARE_MONITOR_STRATEGIES_TALLY_H

#include "monitor/engine/thread.h"

/* The first member of such a strategy's state. */
struct tallier {
    struct lane lane;
    struct tally_counters *current; /* the row of the call under way */
    bool is_timed;
    uint64_t timed_ticks;
    struct tally_counters *by_function[FUNCTION_COUNT];
};

/* Writes a row whose key is set, and returns its counters. */
struct tally_counters *tally_add_row(struct tallier *tallier, struct record *record);

/* The row for a function, or for TALLY_OUTSIDE_MPI. */
struct tally_counters *tally_function_row(struct tallier *tallier, unsigned function);

/* Counts the call, which makes `row` current, and calibrates when that is due. */
void tally_count(struct tallier *tallier, struct tally_counters *row, const struct call *call);

/* A strategy's `settle`. */
void tally_settle(struct lane *lane, uint64_t after_ticks);

/* Adds a call's duration. A weighed probe counts in its minimum, maximum and histogram too. */
void tally_time(struct tallier *tallier, struct tally_counters *row, uint64_t ticks,
                uint64_t before_ticks);

/* Whether to calibrate: once in 65,536 calls of a row. */
INLINE bool tally_is_due(const struct tally_counters *row)
{
    return UNLIKELY((uint16_t)(row->calls + 1) == 0);
}

#define TALLY_LAST_BIN_TICKS ((uint64_t)1 << (HISTOGRAM_BINS - 1))

/* From 1 to TALLY_LAST_BIN_TICKS. A double's exponent: the bit-scan instruction is slow on AMD. */
INLINE size_t tally_bin(uint64_t ticks)
{
    union {
        double value;
        uint64_t bits;
    } number = {(double)(int64_t)ticks};
    return (number.bits >> 52) - 1023;
}

#endif
