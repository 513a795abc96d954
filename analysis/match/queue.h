/* First-in, first-out queues under the keys of a map, and pools for what stands in them. */
#ifndef MPITARE_ANALYSIS_MATCH_QUEUE_H
#define MPITARE_ANALYSIS_MATCH_QUEUE_H

#include "core/base/map.h"
#include "core/base/prefetch.h"

/* The first member of whatever is queued. A queue is a circle, and its entry holds the tail. */
struct link {
    struct link *next;
};

static inline void *queue_head(const struct map_entry *entry)
{
    return entry && entry->value ? ((struct link *)entry->value)->next : NULL;
}

static inline void queue_push(struct map *map, struct map_entry *entry, struct link *link)
{
    struct link *tail = entry->value;
    link->next = tail ? tail->next : link;
    if (tail)
        tail->next = link;
    map_fill(map, entry, link);
}

/* Quick for the head. An empty queue leaves the map, so `entry` may then be another's. */
static inline void queue_unlink(struct map *map, struct map_entry *entry, struct link *link)
{
    struct link *previous = entry->value;
    while (previous->next != link)
        previous = previous->next;
    previous->next = link->next;
    if (previous == link)
        map_remove(map, entry);
    else if (entry->value == link)
        entry->value = previous;
}

/* Empties every queue, each from its head. `take` must leave this map alone. */
void queues_drain(struct map *map, void (*take)(void *context, void *item), void *context);

struct pool {
    struct link *spare, *blocks;
    size_t in_use;
};

bool pool_grow(struct pool *pool, size_t item_bytes);
void pool_clear(struct pool *pool);

/* It is as it was given back, or else zero, but for its link. NULL when out of memory. */
static inline void *pool_take(struct pool *pool, size_t item_bytes)
{
    if (!pool->spare && !pool_grow(pool, item_bytes))
        return NULL;
    struct link *item = pool->spare;
    pool->spare = item->next;
    __builtin_prefetch(pool->spare);
    pool->in_use++;
    return item;
}

static inline void pool_give(struct pool *pool, struct link *item)
{
    item->next = pool->spare;
    pool->spare = item;
    pool->in_use--;
}

#endif
