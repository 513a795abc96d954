/* A monitor's costs, arranged for quick look-ups. Only table.c and table_index.c need this. */
#ifndef MPITARE_CORE_FILES_TABLE_INDEX_H
#define MPITARE_CORE_FILES_TABLE_INDEX_H

#include "core/files/table.h"

#include <jansson.h>

/* In the order in which they stand in for the plain call. */
enum table_variant {
    VARIANT_PLAIN,
    VARIANT_SPLIT_COMMUNICATOR,
    VARIANT_MANY_REQUESTS,
    VARIANT_UNKNOWN,
    VARIANT_NO_PEER,
};

struct table_entry {
    const char *function;
    enum table_variant variant;
    enum table_link link;
    size_t position; /* in the file */
    double ranks;
    double size_bytes;
    struct table_cost by_cache[2];
};

struct table_monitor {
    const json_t *object;
    size_t count;
    struct table_entry *entries;

    /* What table_index_create() adds. */
    struct table_series *series;
    double *sizes_bytes;              /* of the entries, side by side for searching */
    struct table_function *functions; /* a hash table */
    size_t function_mask;
    struct table_cost stand_ins[2];
};

/* Sorts the entries, and drops repeats. False when out of memory. */
bool table_index_create(struct table_monitor *monitor);
void table_index_destroy(struct table_monitor *monitor);

#endif
