#include "analysis/match/tournament.h"
#include "core/base/random.h"

#include <criterion/criterion.h>
#include <math.h>

enum {
    MOST_TURNS = 700,
};

/* With ties, both signs and both infinities. */
static double draw_time(uint64_t *random)
{
    double ns = (double)random_below(random, 200) - 50;
    return ns == -50 ? -INFINITY : ns == 149 ? INFINITY : ns / 4;
}

static double *find_earliest(double *times, size_t count)
{
    double *earliest = times;
    for (size_t index = 1; index < count; index++)
        earliest = times[index] < *earliest ? &times[index] : earliest;
    return earliest;
}

Test(tournament, gives_the_earliest_turn_whatever_its_size)
{
    uint64_t random = 1;
    double times[MOST_TURNS];
    for (size_t size = 0; size <= MOST_TURNS; size += 1 + size / 4) {
        struct tournament tournament;
        cr_assert(tournament_create(&tournament, size));
        for (size_t index = 0; index < size; index++)
            tournament_enter(&tournament,
                             (struct turn){.gross_ns = times[index] = draw_time(&random)});
        tournament_start(&tournament);
        size_t wrong = 0;
        for (size_t count = size; count;) {
            double *earliest = find_earliest(times, count), expected_ns = *earliest;
            struct turn next = {.gross_ns = draw_time(&random)};
            bool ends = random_below(&random, 4) == 0;
            wrong +=
                tournament_has_earlier(&tournament, next.gross_ns) != (expected_ns < next.gross_ns);
            struct turn turn =
                ends ? tournament_take(&tournament) : tournament_exchange(&tournament, next);
            *earliest = ends ? times[--count] : next.gross_ns;
            wrong += turn.gross_ns != expected_ns || tournament.count != count;
        }
        cr_assert_eq(wrong, 0, "%zu turns", size);
        tournament_destroy(&tournament);
    }
}
