/* The fast path of profile. */
#ifndef MPITARE_MONITOR_STRATEGIES_PROFILE_H
#define MPITARE_MONITOR_STRATEGIES_PROFILE_H

#include "monitor/handles/cache.h"
#include "monitor/handles/map.h"
#include "monitor/strategies/tally.h"

#define PROFILE_NEEDS (NEEDS_TIMES | NEEDS_ARGUMENTS)

struct profiler {
    struct tallier tallier;
    struct map rows;
    struct cache cache;
};

void profile_add_part(struct profiler *profiler, const struct operation *part);

/* Without what no row depends on, so that changing tags and sizes stay on the fast path. */
INLINE struct operation profile_key(struct operation operation)
{
    operation.tag = 0;
    operation.count = operation.count > 0;
    operation.flags &= ~(uint32_t)(OPERATION_ANY_SOURCE | OPERATION_ANY_TAG);
    if (operation.scope_kind != SCOPE_PERSISTENT)
        operation.handle = 0;
    return operation;
}

INLINE void profile_add_bytes(const struct cache_entry *entry, struct operation operation)
{
    bool is_started = operation.scope_kind == SCOPE_PERSISTENT;
    uint64_t count = is_started ? 1 : (uint64_t)operation.count;
    if (is_started || operation.flags & OPERATION_SENDS)
        entry->row->bytes_sent += count * entry->unit_sent;
    if (operation.flags & OPERATION_RECEIVES)
        entry->row->bytes_received += count * entry->unit_received;
}

INLINE void profile_part(struct profiler *profiler, struct operation part)
{
    const struct cache_entry *entry = cache_home(&profiler->cache, profile_key(part));
    if (cache_hit(entry, profile_key(part))) {
        profile_add_bytes(entry, part);
    } else {
        struct operation copy = part;
        profile_add_part(profiler, &copy);
    }
}

INLINE bool profile_try(struct profiler *profiler, struct operation operation, uint64_t ticks)
{
    const struct cache_entry *entry = cache_home(&profiler->cache, profile_key(operation));
    if (!cache_hit(entry, profile_key(operation)) || tally_is_due(entry->row) ||
        UNLIKELY(ticks >> HISTOGRAM_BINS))
        return false;
    struct tally_counters *row = entry->row;
    row->calls++;
    profile_add_bytes(entry, operation);
    tally_time(row, ticks);
    return true;
}

#endif
