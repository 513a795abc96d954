/* One `code` for each function that was sampled, or each region, with its time. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_CODES_H
#define MPITARE_ANALYSIS_EXPLAIN_CODES_H

#include "analysis/explain/amount.h"
#include "analysis/explain/hotspots.h"
#include "analysis/recording/regions.h"
#include "analysis/recording/source_lines.h"

struct code {
    struct hotspot hotspot; /* its names; of a region, its time too */
    uint32_t number;        /* from 0; a region's is its own */
    struct amount all, path;
    const struct hotspot *listed; /* set by whoever lists them */
};

struct code_line {
    struct code *code;
    struct hotspot_line line;
    struct amount all;
};

/* The caller sets the first two, and zeroes the rest. */
struct codes {
    struct recording *recording;
    struct source_lines *source_lines;
    struct code **items;
    size_t count, capacity;
    uint64_t samples;
    struct map by_name, by_address, lines; /* the last holds each struct code_line */
};

/* NULL when out of memory. */
struct code *codes_find_region(struct codes *codes, uint32_t region);

/* Gives each its name and its whole time. False when out of memory. */
bool codes_describe_regions(struct codes *codes, const struct regions *regions);

/* Adds it to its code and line. `*code` is NULL for one in the monitor. False when out of memory.
 */
bool codes_add_sample(struct codes *codes, const struct activity *sample, struct code **code);

/* Falling by time. Names break ties, so that the order never depends on a hash. */
int codes_compare(double a_ns, double b_ns, const struct code *a, const struct code *b);

void codes_clear(struct codes *codes);

#endif
