#include "bench/jumps.h"

#include <math.h>

enum {
    GRAIN_BYTES = 8,
    TRIES = 3,
};

static const double least_step = 1.15;

static int step_between(double first_ns, double second_ns)
{
    return (second_ns > least_step * first_ns) - (first_ns > least_step * second_ns);
}

static bool bisect(int *below_bytes, int *above_bytes, jumps_timer *time_ns, void *context)
{
    int low = *below_bytes, high = *above_bytes;
    double low_ns = time_ns(low, context), high_ns = time_ns(high, context);
    while (high - low >= 2 * GRAIN_BYTES && high - low > low / 64) {
        int middle = low + (high - low) / 2 / GRAIN_BYTES * GRAIN_BYTES;
        double middle_ns = time_ns(middle, context);
        /* The halves are equally long, so a steady cost per byte adds the same to both. */
        if (fabs(middle_ns - low_ns) > fabs(high_ns - middle_ns)) {
            high = middle;
            high_ns = middle_ns;
        } else {
            low = middle;
            low_ns = middle_ns;
        }
        if (!step_between(low_ns, high_ns))
            return false;
    }
    int step = step_between(low_ns, high_ns);
    for (int attempt = 0; attempt < TRIES; attempt++) {
        low_ns = time_ns(low, context);
        if (!step || step_between(low_ns, time_ns(high, context)) != step)
            return false;
    }
    *below_bytes = low;
    *above_bytes = high;
    return true;
}

/* One change of the machine's speed can send a search into the wrong half. */
bool jumps_find(int *below_bytes, int *above_bytes, jumps_timer *time_ns, void *context)
{
    for (int attempt = 0; attempt < TRIES; attempt++)
        if (bisect(below_bytes, above_bytes, time_ns, context))
            return true;
    return false;
}
