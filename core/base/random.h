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

/* These three have a mean of 1, and need no libm, which the monitor does not link. */

static inline double random_uniform(uint64_t *state)
{
    return 2 * random_unit(state);
}

/* Von Neumann's method: a fraction is kept if the falling run that it starts has odd length. */
static inline double random_exponential(uint64_t *state)
{
    for (unsigned whole = 0;; whole++) {
        double fraction = random_unit(state), last = fraction, next;
        unsigned length = 1;
        for (; (next = random_unit(state)) < last; length++)
            last = next;
        if (length % 2)
            return whole + fraction;
    }
}

/* Of shape 2: the larger of two uniform numbers is distributed as the root of one. */
static inline double random_pareto(uint64_t *state)
{
    double first = 1 - random_unit(state), second = 1 - random_unit(state);
    return 0.5 / (first > second ? first : second);
}

#endif
