#include "analysis/recording/map.h"

#include <stdlib.h>
#include <string.h>

bool map_grow(struct map *map)
{
    struct map grown = {.capacity = map->capacity ? 2 * map->capacity : 64, .count = map->count};
    grown.entries = calloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t at = 0; at < map->capacity; at++)
        if (map->entries[at].value)
            *map_probe(&grown, map->entries[at].key) = map->entries[at];
    free(map->entries);
    *map = grown;
    return true;
}

/* Later entries move back into the hole, so that no search stops short of them. */
void map_remove(struct map *map, struct map_entry *entry)
{
    size_t mask = map->capacity - 1, hole = (size_t)(entry - map->entries);
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask)
        if (((at - map_home(map, map->entries[at].key)) & mask) >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    map->entries[hole].value = NULL;
    map->count--;
}

void map_clear(struct map *map, void (*release)(void *value))
{
    for (size_t at = 0; release && at < map->capacity; at++)
        if (map->entries[at].value)
            release(map->entries[at].value);
    free(map->entries);
    *map = (struct map){0};
}

void *map_obtain(struct map *map, struct map_key key, size_t size_bytes)
{
    struct map_entry *entry = map_place(map, key);
    if (entry && !entry->value) {
        entry->value = calloc(1, size_bytes);
        map->count += entry->value != NULL;
    }
    return entry ? entry->value : NULL;
}

bool array_reserve(void *items, size_t *capacity, size_t index, size_t item_bytes)
{
    if (index < *capacity)
        return true;
    size_t grown = index < 2 * *capacity ? 2 * *capacity : index + 4;
    char *bytes;
    memcpy(&bytes, items, sizeof bytes);
    bytes = reallocarray(bytes, grown, item_bytes);
    if (!bytes)
        return false;
    memset(bytes + *capacity * item_bytes, 0, (grown - *capacity) * item_bytes);
    memcpy(items, &bytes, sizeof bytes);
    *capacity = grown;
    return true;
}
