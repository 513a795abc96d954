/* A hash map from three words to a pointer, inline because the replay lives in it. */
#ifndef MPITARE_CORE_BASE_MAP_H
#define MPITARE_CORE_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_key {
    uint64_t a, b, c;
};

static inline struct map_key map_word(uint64_t word)
{
    return (struct map_key){word, 0, 0};
}

static inline bool map_keys_equal(struct map_key one, struct map_key other)
{
    return one.a == other.a && one.b == other.b && one.c == other.c;
}

/* An entry with no value is free. Adding or removing one moves the others. */
struct map_entry {
    struct map_key key;
    void *value;
};

/* All zero is an empty map. */
struct map {
    struct map_entry *entries;
    size_t capacity, count;
};

bool map_grow(struct map *map);
void map_remove(struct map *map, struct map_entry *entry);

/* Empties the map, and passes each value to `release` unless that is NULL. */
void map_clear(struct map *map, void (*release)(void *value));

static inline size_t map_home(const struct map *map, struct map_key key)
{
    uint64_t hash =
        key.a * 0x9e3779b97f4a7c15U + key.b * 0xbf58476d1ce4e5b9U + key.c * 0x94d049bb133111ebU;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return (size_t)(hash >> 32) & (map->capacity - 1);
}

static inline struct map_entry *map_probe(const struct map *map, struct map_key key)
{
    for (size_t at = map_home(map, key);; at = (at + 1) & (map->capacity - 1)) {
        struct map_entry *entry = &map->entries[at];
        if (!entry->value || map_keys_equal(entry->key, key))
            return entry;
    }
}

static inline struct map_entry *map_find(const struct map *map, struct map_key key)
{
    struct map_entry *entry = map->count ? map_probe(map, key) : NULL;
    return entry && entry->value ? entry : NULL;
}

static inline void *map_get(const struct map *map, struct map_key key)
{
    return map->count ? map_probe(map, key)->value : NULL;
}

/* The key's entry, which may be free: map_fill() it, or leave it. NULL when out of memory. */
static inline struct map_entry *map_place(struct map *map, struct map_key key)
{
    if (map->count * 2 >= map->capacity && !map_grow(map))
        return NULL;
    struct map_entry *entry = map_probe(map, key);
    entry->key = key;
    return entry;
}

static inline void map_fill(struct map *map, struct map_entry *entry, void *value)
{
    map->count += !entry->value;
    entry->value = value;
}

/* Adds or replaces a value, which must not be NULL. False when out of memory. */
bool map_put(struct map *map, struct map_key key, void *value);

/* Removes the key, and returns its value or NULL. */
void *map_take(struct map *map, struct map_key key);

/* The key's value; a new one is `size_bytes` of zeros, from calloc. */
void *map_obtain(struct map *map, struct map_key key, size_t size_bytes);

#endif
