/* A sum of times that comes out the same in whatever order, and by whichever workers, it is made.
 */
#ifndef MPITARE_ANALYSIS_WORKERS_TOTAL_H
#define MPITARE_ANALYSIS_WORKERS_TOTAL_H

#include <math.h>
#include <stdint.h>

#define TOTAL_PARTS_A_NS 4096.0
#define TOTAL_MOST_NS 1e15 /* of a time that is added exactly: 11 days */

/* All zero is none. */
struct total {
    __extension__ __int128 parts;
    double other_ns; /* what is larger, or no number */
};

static inline void total_add(struct total *total, double ns)
{
    /* Cutting off would make a billion times too small by a tenth of a millisecond. */
    if (fabs(ns) < TOTAL_MOST_NS)
        total->parts += (int64_t)(ns * TOTAL_PARTS_A_NS + copysign(0.5, ns));
    else
        total->other_ns += ns;
}

static inline void total_merge(struct total *total, const struct total *other)
{
    total->parts += other->parts;
    total->other_ns += other->other_ns;
}

static inline double total_ns(const struct total *total)
{
    return (double)total->parts / TOTAL_PARTS_A_NS + total->other_ns;
}

#endif
