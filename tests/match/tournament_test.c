#include "analysis/match/tournament.h"
#include "core/base/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_TURNS = 700,
};

/* With ties, both signs and both infinities. */
static double draw_time(uint64_t *random)
{
    double ns = (double)random_below(random, 200) - 50;
    return ns == -50 ? -INFINITY : ns == 149 ? INFINITY : ns / 4;
}

static size_t find_earliest(const double *times, size_t count)
{
    size_t earliest = 0;
    for (size_t index = 1; index < count; index++)
        earliest = times[index] < times[earliest] ? index : earliest;
    return earliest;
}

Test(tournament, gives_the_earliest_turn_whatever_its_size)
{
    uint64_t random = 1, moments[MOST_TURNS];
    double times[MOST_TURNS];
    for (size_t size = 1; size <= MOST_TURNS; size += 1 + size / 4) {
        for (size_t index = 0; index < size; index++)
            moments[index] = moment_of_entry(times[index] = draw_time(&random));
        struct tournament *tournament = tournament_create(moments, size);
        cr_assert(tournament);
        size_t wrong = 0;
        for (size_t turn = 0; turn < 4 * size; turn++) {
            size_t earliest = find_earliest(times, size);
            wrong += tournament_champion(tournament).seat != earliest;
            tournament_rerun(tournament, moment_of_entry(times[earliest] = draw_time(&random)));
        }
        cr_assert_eq(wrong, 0, "%zu turns", size);
        free(tournament);
    }
}

Test(tournament, an_exit_comes_after_the_entries_of_its_time_and_before_its_rank_goes_on)
{
    uint64_t entry = moment_of_entry(-2.5), exit = moment_of_exit(-2.5);
    cr_assert(entry < exit && exit < moment_of_entry(-2.4));
    cr_assert_eq(moment_from(entry, entry), entry);
    cr_assert_eq(moment_from(entry, exit), exit + 1);
    cr_assert_eq(moment_from(moment_of_exit(-9), entry), exit);
    cr_assert_eq(moment_ns(moment_of_entry(1e9)), 1e9);
}
