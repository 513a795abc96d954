#include "monitor/handles/map.h"

#include "core/base/random.h"
#include "monitor/engine/monitor.h"

#include <stdlib.h>

struct map_entry {
    uint64_t key;
    void *value;
    bool is_used;
};

static struct map_entry *find(const struct map *map, uint64_t key)
{
    for (size_t index = random_mix(key);; index++) {
        struct map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (!entry->is_used || entry->key == key)
            return entry;
    }
}

static bool grow(struct map *map)
{
    struct map larger = {.capacity = map->capacity ? 2 * map->capacity : 64, .used = map->used};
    larger.entries = monitor_allocate(larger.capacity * sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t index = 0; index < map->capacity; index++)
        if (map->entries[index].is_used)
            *find(&larger, map->entries[index].key) = map->entries[index];
    free(map->entries);
    *map = larger;
    return true;
}

void **map_at(struct map *map, uint64_t key)
{
    if (2 * map->used >= map->capacity && !grow(map))
        return NULL;
    struct map_entry *entry = find(map, key);
    map->used += !entry->is_used;
    entry->is_used = true;
    entry->key = key;
    return &entry->value;
}
