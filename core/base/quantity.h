/* Numbers as users type and read them. */
#ifndef MPITARE_CORE_BASE_QUANTITY_H
#define MPITARE_CORE_BASE_QUANTITY_H

#include "core/base/error.h"

#include <stdint.h>

/* A whole number from `least` to `most`. */
int quantity_parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                         struct error *error);

/* The same, with an optional binary unit in any case: 8, 8B, 4k, 4 KiB, 1M, 2GB. */
int quantity_parse_bytes(const char *text, uint64_t least, uint64_t most, uint64_t *size_bytes,
                         struct error *error);

/* A list of these ends with one that has no name. */
struct quantity_unit {
    const char *name;
    double size;
};

/*
 * A decimal number, perhaps negative, times the size of the unit that follows it; else NaN. A
 * unit's case matters only between bytes (B) and bits (b).
 */
double quantity_measure(const char *text, const struct quantity_unit *units);

/* Of ns, us, ms and s, the one in which this time reads from 1 to 999. Its size is in ns. */
struct quantity_unit quantity_time_unit(double time_ns);

struct quantity_words {
    char text[40];
};

/* Three digits in that unit: "18.2 ns", "3.41 ms". */
struct quantity_words quantity_spell_time(double time_ns);

#endif
