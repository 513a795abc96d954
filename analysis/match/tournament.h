/*
 * The earliest of many moments, by a tree of losers. Unlike a heap's, the path of a replacement is
 * known before it starts, so its cache misses overlap.
 */
#ifndef MPITARE_ANALYSIS_MATCH_TOURNAMENT_H
#define MPITARE_ANALYSIS_MATCH_TOURNAMENT_H

#include "analysis/match/moment.h"

#include <stdbool.h>
#include <stddef.h>

struct contender {
    uint64_t moment;
    size_t seat;
};

struct tournament {
    size_t seat_count;
    struct contender losers[]; /* of match N, whose winner goes to match N / 2; 0 is the champion */
};

/* Of at least one. NULL when out of memory; free() ends it. */
struct tournament *tournament_create(const uint64_t *moments, size_t count);

/* Of equal moments, the lowest seat. */
static inline struct contender tournament_champion(const struct tournament *tournament)
{
    return *tournament->losers;
}

static inline bool contender_wins(struct contender one, struct contender other)
{
    return (one.moment < other.moment) | ((one.moment == other.moment) & (one.seat < other.seat));
}

/* Gives the champion its next moment. */
static inline void tournament_rerun(struct tournament *tournament, uint64_t moment)
{
    struct contender *losers = tournament->losers, best = {moment, losers->seat};
    for (size_t match = (tournament->seat_count + best.seat) / 2; match; match /= 2) {
        uint64_t lost = -(uint64_t)contender_wins(losers[match], best);
        uint64_t moments = (losers[match].moment ^ best.moment) & lost;
        size_t seats = (losers[match].seat ^ best.seat) & lost;
        losers[match].moment ^= moments;
        losers[match].seat ^= seats;
        best.moment ^= moments;
        best.seat ^= seats;
    }
    *losers = best;
}

#endif
