/* A thread's memory of the operations that it has resolved. One hash, and a comparison. */
#ifndef MPITARE_MONITOR_HANDLES_CACHE_H
#define MPITARE_MONITOR_HANDLES_CACHE_H

#include "monitor/engine/monitor.h"

enum {
    CACHE_BITS = 12,
};

struct cache_entry {
    _Alignas(128) uintptr_t site;
    uintptr_t scope;
    uintptr_t handle;
    int64_t count;
    uint64_t what;
    MPI_Datatype type;
    int peer, tag;
    uint32_t epoch; /* when its handles were last checked; 0 if it is empty */

    uint16_t slot;   /* trace: the signature's */
    bool has_slot;   /* which it keeps for whatever operation takes the entry */
    uint64_t digest; /* trace: of the definition that was written, or 0 */

    struct tally_counters *row;        /* profile */
    uint64_t unit_sent, unit_received; /* profile: bytes for each of `count` */
};

struct cache {
    struct cache_entry entries[1 << CACHE_BITS];
};

_Static_assert(1 << CACHE_BITS <= SIGNATURE_SLOTS, "each entry needs a slot");

INLINE uint64_t cache_what(struct operation operation)
{
    return operation.function | (uint64_t)operation.action << 16 |
           (uint64_t)operation.scope_kind << 24 | (uint64_t)operation.flags << 32;
}

INLINE struct cache_entry *cache_home(struct cache *cache, struct operation operation)
{
    uint64_t key = operation.site + operation.scope * 8 + HANDLE(operation.type) +
                   ((uint64_t)(uint32_t)operation.tag << 14) + ((uint64_t)operation.count << 26) +
                   ((uint64_t)(uint32_t)operation.peer << 44) + operation.handle * 0x51ed27 +
                   (operation.function * 64U + operation.action) * 0x1001U;
    return &cache->entries[key * 0x9e3779b97f4a7c15U >> (64 - CACHE_BITS)];
}

INLINE bool cache_holds(const struct cache_entry *entry, struct operation operation)
{
    return LIKELY(entry->what == cache_what(operation)) && LIKELY(entry->site == operation.site) &&
           LIKELY(entry->scope == operation.scope) && LIKELY(entry->count == operation.count) &&
           LIKELY(entry->type == operation.type) && LIKELY(entry->peer == operation.peer) &&
           LIKELY(entry->tag == operation.tag) && LIKELY(entry->handle == operation.handle);
}

INLINE bool cache_hit(const struct cache_entry *entry, struct operation operation)
{
    return cache_holds(entry, operation) && LIKELY(entry->epoch == monitor_epoch());
}

/*
 * The operation's entry, at its home or next door; one is emptied for it if need be. If the
 * entry's epoch is not the monitor's, the caller must resolve the operation and set the epoch.
 */
struct cache_entry *cache_claim(struct cache *cache, const struct operation *operation);

#endif
