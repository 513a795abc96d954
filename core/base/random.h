/* A small seeded generator (SplitMix64), the same on every rank and machine. */
#ifndef MPITARE_CORE_BASE_RANDOM_H
#define MPITARE_CORE_BASE_RANDOM_H

#include <stdint.h>

/* Spreads every input bit over the result, so it also serves as a hash. */
static inline uint64_t random_mix(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

static inline uint64_t random_next(uint64_t *state)
{
    return random_mix(*state += 0x9e3779b97f4a7c15U);
}

static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return random_next(state) % bound;
}

/* Uniform in [0, 1). */
static inline double random_unit(uint64_t *state)
{
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

#endif
