#include "analysis/match/tournament.h"

#include <stdlib.h>

bool tournament_create(struct tournament *tournament, size_t capacity)
{
    *tournament = (struct tournament){.seats = calloc(capacity + 1, sizeof *tournament->seats),
                                      .losers = calloc(capacity + 1, sizeof *tournament->losers)};
    return tournament->seats && tournament->losers;
}

void tournament_destroy(struct tournament *tournament)
{
    free(tournament->seats);
    free(tournament->losers);
}

static struct contender play(struct tournament *tournament, size_t match)
{
    if (match >= tournament->seat_count) {
        size_t seat = match - tournament->seat_count;
        return (struct contender){tournament_key(tournament->seats[seat].gross_ns), seat};
    }
    struct contender left = play(tournament, 2 * match), right = play(tournament, 2 * match + 1);
    tournament->losers[match] = right.key < left.key ? left : right;
    return right.key < left.key ? right : left;
}

void tournament_start(struct tournament *tournament)
{
    tournament->count = tournament->seat_count;
    if (tournament->count)
        *tournament->losers = play(tournament, 1);
}
