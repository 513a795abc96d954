/* The fast path of sample: a call that is counted and not timed. */
#ifndef MPITARE_MONITOR_STRATEGIES_SAMPLE_H
#define MPITARE_MONITOR_STRATEGIES_SAMPLE_H

#include "monitor/strategies/tally.h"

struct sampler {
    struct tallier tallier;
    uint64_t period, random; /* no period: the timer samples, and every call is skipped */
    bool is_timing;
    uint64_t enter_ticks;
    struct tally_counters *outside;
    _Atomic(struct tally_counters *) running;
};

/* False, with nothing done, if the call is to be timed or is otherwise out of the ordinary. */
INLINE bool sample_try_enter(struct sampler *sampler, enum function function)
{
    struct tally_counters *row = sampler->tallier.by_function[function];
    if (UNLIKELY(!row) || tally_is_due(row) || UNLIKELY(!lane_skips(&sampler->tallier.lane)))
        return false;
    row->calls++;
    atomic_store_explicit(&sampler->running, row, memory_order_release);
    return true;
}

INLINE void sample_leave(struct sampler *sampler)
{
    atomic_store_explicit(&sampler->running, NULL, memory_order_relaxed);
}

#endif
