/* A hash table from numbers to pointers. It only grows, which is enough: MPI reuses its handles. */
#ifndef MPITARE_MONITOR_HANDLES_MAP_H
#define MPITARE_MONITOR_HANDLES_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is an empty map. */
struct map {
    struct map_entry *entries;
    size_t capacity, used;
};

/* Where the key's value is, at first NULL; good until the next call. NULL after a fault. */
void **map_at(struct map *map, uint64_t key);

#endif
