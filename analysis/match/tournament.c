#include "analysis/match/tournament.h"

#include <stdlib.h>

/* Gives the winner. The seats stand in the places from `seat_count` on. */
static struct contender play(struct tournament *tournament, const uint64_t *moments, size_t match)
{
    if (match >= tournament->seat_count)
        return (struct contender){moments[match - tournament->seat_count],
                                  match - tournament->seat_count};
    struct contender left = play(tournament, moments, 2 * match);
    struct contender right = play(tournament, moments, 2 * match + 1);
    bool left_wins = contender_wins(left, right);
    tournament->losers[match] = left_wins ? right : left;
    return left_wins ? left : right;
}

struct tournament *tournament_create(const uint64_t *moments, size_t count)
{
    struct tournament *tournament = malloc(sizeof *tournament + count * sizeof(struct contender));
    if (tournament) {
        tournament->seat_count = count;
        *tournament->losers = play(tournament, moments, 1);
    }
    return tournament;
}
