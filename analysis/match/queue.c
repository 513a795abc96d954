#include "analysis/match/queue.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_ITEMS = 256,
};

void queues_drain(struct map *map, void (*take)(void *context, void *item), void *context)
{
    for (size_t at = 0; at < map->capacity; at++) {
        struct link *tail = map->entries[at].value, *item = queue_head(&map->entries[at]);
        while (item) {
            struct link *next = item == tail ? NULL : item->next;
            take(context, item);
            item = next;
        }
    }
    map_clear(map, NULL);
}

bool pool_grow(struct pool *pool, size_t item_bytes)
{
    size_t size_bytes = BLOCK_ITEMS * item_bytes;
    char *block = aligned_alloc(CACHE_LINE_BYTES, size_bytes);
    if (!block)
        return false;
    memset(block, 0, size_bytes);
    for (size_t index = 0; index < BLOCK_ITEMS; index++) {
        struct link *item = (struct link *)(block + index * item_bytes);
        struct link **list = index ? &pool->spare : &pool->blocks;
        item->next = *list;
        *list = item;
    }
    return true;
}

void pool_clear(struct pool *pool)
{
    while (pool->blocks) {
        struct link *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
    *pool = (struct pool){0};
}
