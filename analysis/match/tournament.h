/*
 * The earliest of many turns, by a tree of losers. Unlike a heap's, the path of a replacement is
 * known before it starts, so its cache misses overlap.
 */
#ifndef MPITARE_ANALYSIS_MATCH_TOURNAMENT_H
#define MPITARE_ANALYSIS_MATCH_TOURNAMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct turn {
    double gross_ns;
    struct thread *thread;
};

struct contender {
    uint64_t key;
    size_t seat;
};

struct tournament {
    struct turn *seats;
    struct contender *losers; /* of match N, whose winner goes to match N / 2; 0 has the champion */
    size_t seat_count, count; /* `count` of the seats are still taken */
};

#define TOURNAMENT_VACANT UINT64_MAX
#define TOURNAMENT_CACHED_MATCHES 256 /* those nearest the top are played too often to go cold */

/* With room for `capacity` turns. False when out of memory; destroy it either way. */
bool tournament_create(struct tournament *tournament, size_t capacity);
void tournament_destroy(struct tournament *tournament);

static inline void tournament_enter(struct tournament *tournament, struct turn turn)
{
    tournament->seats[tournament->seat_count++] = turn;
}

/* Once every turn is entered. */
void tournament_start(struct tournament *tournament);

/* In the order of the times, since integers are chosen between without a branch. */
static inline uint64_t tournament_key(double gross_ns)
{
    uint64_t bits;
    memcpy(&bits, &gross_ns, sizeof bits);
    bits = bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
    return bits - (bits == TOURNAMENT_VACANT);
}

static inline void tournament_rerun(struct tournament *tournament, uint64_t key)
{
    struct contender *losers = tournament->losers;
    size_t seat = losers->seat;
    for (size_t match = (tournament->seat_count + seat) / 2; match; match /= 2) {
        uint64_t lost = -(uint64_t)(losers[match].key < key);
        uint64_t keys = (losers[match].key ^ key) & lost;
        size_t seats = (losers[match].seat ^ seat) & lost;
        losers[match].key ^= keys;
        losers[match].seat ^= seats;
        key ^= keys;
        seat ^= seats;
    }
    *losers = (struct contender){key, seat};
    __builtin_prefetch(&tournament->seats[seat]);
    for (size_t match = (tournament->seat_count + seat) / 2; match >= TOURNAMENT_CACHED_MATCHES;
         match /= 2)
        __builtin_prefetch(&losers[match]);
}

/* The rest need a seat to be taken. */
static inline bool tournament_has_earlier(const struct tournament *tournament, double gross_ns)
{
    return tournament->losers->key < tournament_key(gross_ns);
}

/* Gives the earliest turn, and its seat to another. */
static inline struct turn tournament_exchange(struct tournament *tournament, struct turn turn)
{
    struct turn *seat = &tournament->seats[tournament->losers->seat], earliest = *seat;
    *seat = turn;
    tournament_rerun(tournament, tournament_key(turn.gross_ns));
    return earliest;
}

static inline struct turn tournament_take(struct tournament *tournament)
{
    struct turn earliest = tournament->seats[tournament->losers->seat];
    tournament->count--;
    tournament_rerun(tournament, TOURNAMENT_VACANT);
    return earliest;
}

#endif
