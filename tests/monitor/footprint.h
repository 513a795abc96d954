/* The arguments of footprint.c's calls, by their number. */
#ifndef MPITARE_TESTS_MONITOR_FOOTPRINT_H
#define MPITARE_TESTS_MONITOR_FOOTPRINT_H

#include <stdint.h>

/* More sizes than a trace has slots. */
#define FOOTPRINT_SIZES 5000

/* All over the range, and with no repeat before 2^31 calls if the range allows. */
static inline int scattered_tag(long call, int largest_tag)
{
    return (int)((uint32_t)call * 0x9e3779b9U & (uint32_t)largest_tag);
}

#endif
