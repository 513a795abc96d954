/* One thread's PAPI events. */
#ifndef MPITARE_MONITOR_STRATEGIES_PAPI_H
#define MPITARE_MONITOR_STRATEGIES_PAPI_H

#include "core/base/counts.h"

#include <stdbool.h>
#include <stddef.h>

struct event_set {
    int handle;
    size_t count; /* of those that are counted */
    size_t asked_count;
    struct asked_event {
        char name[128];
        bool is_counted;
    } asked[COUNTERS_MAX_EVENTS];
};

/* Starts those of the names, joined by '/', that can be counted here. Rank 0 warns of the rest. */
void event_set_open(struct event_set *set, const char *names);

/* False after a fault, or with nothing to count. */
bool event_set_read(const struct event_set *set, long long *values);

#endif
