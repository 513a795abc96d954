/* The fast path of count. */
#ifndef MPITARE_MONITOR_STRATEGIES_COUNT_H
#define MPITARE_MONITOR_STRATEGIES_COUNT_H

#include "monitor/strategies/tally.h"

INLINE bool count_try(struct tallier *tallier, enum function function)
{
    struct tally_counters *row = tallier->by_function[function];
    if (UNLIKELY(!row) || tally_is_due(row))
        return false;
    row->calls++;
    return true;
}

#endif
