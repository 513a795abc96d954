/*
 * The order of a run's turns, as integers. A rank's moments never fall. An entry's is even and an
 * exit's is odd, and only exits look at other ranks: so what an exit sees, which is all that has a
 * lower moment, never turns on a tie.
 */
#ifndef MPITARE_ANALYSIS_MATCH_MOMENT_H
#define MPITARE_ANALYSIS_MATCH_MOMENT_H

#include <stdint.h>
#include <string.h>

#define MOMENT_NEVER UINT64_MAX

static inline uint64_t moment_of_entry(double gross_ns)
{
    uint64_t bits;
    memcpy(&bits, &gross_ns, sizeof bits);
    return (bits >> 63 ? ~bits : bits | (uint64_t)1 << 63) & ~(uint64_t)1;
}

static inline uint64_t moment_of_exit(double gross_ns)
{
    return moment_of_entry(gross_ns) | 1;
}

/* The same, or else the first of its kind that is not before `now`. */
static inline uint64_t moment_from(uint64_t moment, uint64_t now)
{
    return moment >= now ? moment : now + ((now ^ moment) & 1);
}

static inline double moment_ns(uint64_t moment)
{
    uint64_t bits = moment >> 63 ? moment & ~((uint64_t)1 << 63) : ~moment;
    double ns;
    memcpy(&ns, &bits, sizeof ns);
    return ns;
}

static inline uint64_t moment_later(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static inline uint64_t moment_earlier(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

#endif
