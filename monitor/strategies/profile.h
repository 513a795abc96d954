/* The fast path of profile. */
#ifndef MPITARE_MONITOR_STRATEGIES_PROFILE_H
#define MPITARE_MONITOR_STRATEGIES_PROFILE_H

#include "core/base/map.h"
#include "monitor/handles/cache.h"
#include "monitor/strategies/tally.h"

#define PROFILE_NEEDS (NEEDS_TIMES | NEEDS_ARGUMENTS)

struct profiler {
    struct tallier tallier;
    /*
     * The latest call's bin, which the next call or the end will count. Later loads can stall
     * behind a store whose address comes straight from the clock.
     */
    uint64_t *pending_bin, no_bin;
    struct map rows;
    struct cache cache;
};

void profile_add_part(struct profiler *profiler, const struct raw_operation *part);

/* Without what no row depends on, so that changing sizes stay on the fast path. */
INLINE void profile_key(struct raw_operation *key, const struct raw_operation *operation)
{
    operation_copy(key, operation);
    key->count = 0;
    key->flags &= ~(uint32_t)(OPERATION_ANY_SOURCE | OPERATION_ANY_TAG);
    if (operation->scope_kind != SCOPE_PERSISTENT)
        key->handle = 0;
}

INLINE void profile_add_bytes(const struct cache_entry *entry,
                              const struct raw_operation *operation)
{
    bool is_started = operation->scope_kind == SCOPE_PERSISTENT;
    uint64_t count = is_started ? 1 : (uint64_t)operation->count;
    if (is_started || operation->flags & OPERATION_SENDS)
        entry->row->bytes_sent += count * entry->unit_sent;
    if (operation->flags & OPERATION_RECEIVES)
        entry->row->bytes_received += count * entry->unit_received;
}

INLINE struct cache_entry *profile_find(struct profiler *profiler,
                                        const struct raw_operation *operation)
{
    struct raw_operation key;
    profile_key(&key, operation);
    struct cache_entry *entry = cache_find(&profiler->cache, &key);
    return entry && LIKELY(operation->count <= entry->largest_count) ? entry : NULL;
}

INLINE void profile_part(struct profiler *profiler, const struct raw_operation *part)
{
    const struct cache_entry *entry = profile_find(profiler, part);
    if (LIKELY(entry)) {
        profile_add_bytes(entry, part);
    } else {
        struct raw_operation copy;
        operation_copy(&copy, part);
        profile_add_part(profiler, &copy);
    }
}

/* Takes what profile_find found. False, with nothing done, if the call is out of the ordinary. */
INLINE bool profile_commit(struct profiler *profiler, const struct cache_entry *entry,
                           const struct raw_operation *operation, uint64_t ticks)
{
    struct tally_counters *row = entry->row;
    if (tally_is_due(row) || UNLIKELY(ticks - entry->usual_ticks >= entry->usual_span))
        return false;
    row->calls++;
    row->ticks += ticks;
    profile_add_bytes(entry, operation);
    ++*profiler->pending_bin;
    profiler->pending_bin = &row->histogram[tally_bin(ticks)];
    return true;
}

#endif
