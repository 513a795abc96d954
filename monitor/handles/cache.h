/*
 * A thread's memory of the operations that it has resolved. One hash, and a comparison. A tag needs
 * no resolving, so operations that differ only in that share an entry.
 */
#ifndef MPITARE_MONITOR_HANDLES_CACHE_H
#define MPITARE_MONITOR_HANDLES_CACHE_H

#include "monitor/engine/monitor.h"

enum {
    CACHE_BITS = 12,
};

struct cache_entry {
    _Alignas(128) struct raw_operation key;
    uint32_t what;  /* see cache_what */
    uint32_t epoch; /* when its handles were last checked; 0 if it is empty */

    /* An entry keeps its slot in a trace for whatever operation comes to live in it. */
    uint32_t slot;
    bool has_slot;

    union {
        struct {                      /* for trace */
            uint64_t short_gap_bound; /* 0 if the next call cannot take the short form */
            int written_tag;          /* the slot's; the key has that of the latest call */
            uint64_t digest;          /* of the definition that was written, or 0 */
        };
        struct { /* for profile */
            struct tally_counters *row;
            uint64_t unit_sent, unit_received; /* bytes for each of `count` */
            int64_t largest_count; /* 0 until a count above 0 shows the type fit to ask about */
            uint64_t usual_ticks, usual_span; /* durations that are no new minimum or maximum */
        };
    };
};

struct cache {
    _Alignas(256) struct cache_entry entries[1 << CACHE_BITS];
};

_Static_assert(sizeof(struct cache_entry) == 128, "a pair of entries fills 256 aligned bytes");
_Static_assert(1 << CACHE_BITS <= SIGNATURE_SLOTS, "each entry needs a slot");

_Static_assert(FUNCTION_COUNT <= 1 << 11, "cache_what has 11 bits for the function");

/* The kind of scope and the size flags follow from these, so one comparison covers all. */
INLINE uint32_t cache_what(const struct raw_operation *operation)
{
    return operation->function | (uint32_t)operation->action << 11 | operation->flags << 17;
}

INLINE struct cache_entry *cache_home(struct cache *cache, const struct raw_operation *operation)
{
    uint32_t key = (uint32_t)(operation->site + operation->scope + 4 * HANDLE(operation->type)) +
                   8 * (uint32_t)operation->count + (uint32_t)operation->peer * 0x1003fU +
                   (uint32_t)operation->handle * 0x51ed27U +
                   (operation->function * 64U + operation->action) * 0x1001U;
    struct cache_entry *entry = &cache->entries[key * 0x9e3779b9U >> (32 - CACHE_BITS)];
    /* Keeps the compiler from working the address out again for each field. */
    __asm__("" : "+r"(entry));
    return entry;
}

/* Where the compiler knows a field to be unused, it is so in all operations with the same what. */
#define IS_UNUSED(given) (__builtin_constant_p(given) && !(given))
#define SAME_OR_UNUSED(kept, given) (IS_UNUSED(given) || (kept) == (given))

INLINE bool cache_holds(const struct cache_entry *entry, const struct raw_operation *operation)
{
    const struct raw_operation *key = &entry->key;
    return LIKELY(entry->what == cache_what(operation)) && LIKELY(key->site == operation->site) &&
           LIKELY(key->scope == operation->scope) &&
           LIKELY(SAME_OR_UNUSED(key->count, operation->count)) &&
           LIKELY(key->type == operation->type) && LIKELY(key->peer == operation->peer) &&
           LIKELY(SAME_OR_UNUSED(key->handle, operation->handle));
}

INLINE struct cache_entry *cache_next_door(struct cache_entry *entry)
{
    return (struct cache_entry *)((uintptr_t)entry ^ sizeof *entry);
}

/* NULL unless the operation is at its home or next door, and its handles still mean the same. */
INLINE struct cache_entry *cache_find(struct cache *cache, const struct raw_operation *operation)
{
    struct cache_entry *entry = cache_home(cache, operation);
    if (!cache_holds(entry, operation)) {
        entry = cache_next_door(entry);
        if (!cache_holds(entry, operation))
            return NULL;
    }
    return LIKELY(entry->epoch == monitor_epoch()) ? entry : NULL;
}

/*
 * The operation's entry, at its home or next door; one is emptied for it if need be. If the
 * entry's epoch is not the monitor's, the caller must resolve the operation and set the epoch.
 */
struct cache_entry *cache_claim(struct cache *cache, const struct raw_operation *operation);

#endif
