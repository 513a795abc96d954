#include "analysis/order/orders.h"
#include "core/base/random.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One rank, whose winners are the letters of a word. */
static struct order *order_of(const char *word)
{
    struct timed_source sources[64];
    struct error error;
    struct outcomes *outcomes = calloc(1, sizeof *outcomes + sizeof *outcomes->ranks);
    if (!outcomes)
        abort();
    outcomes->rank_count = 1;
    outcomes->ranks[0] = (struct rank_outcomes){.source_count = strlen(word), .sources = sources};
    for (size_t place = 0; word[place]; place++)
        sources[place] = (struct timed_source){word[place] - 'a', 0};
    struct order *order = order_create(outcomes, &error);
    free(outcomes);
    return order;
}

static void expect_difference(const char *first, const char *second, size_t parting,
                              size_t differing, double displacement)
{
    struct order *orders[] = {order_of(first), order_of(second)};
    for (int way = 0; way < 2; way++) {
        struct order_difference found =
            order_compare(orders[way]->lists[0], orders[!way]->lists[0]);
        cr_assert(found.parting == parting && found.differing == differing &&
                      found.displacement == displacement,
                  "%s, %s", first, second);
    }
    order_destroy(orders[0]);
    order_destroy(orders[1]);
}

Test(races_orders, the_difference_is_where_they_part_and_how_far_winners_moved)
{
    expect_difference("abab", "abab", SIZE_MAX, 0, 0);
    expect_difference("", "", SIZE_MAX, 0, 0);
    expect_difference("abab", "abba", 2, 2, 2);
    expect_difference("abbb", "bbba", 0, 2, 3 + 3);
    expect_difference("ab", "abcc", 2, 2, 2 + 1);
}

/* Runs of 20 races, which 'a' wins with the given chances. */
static double test_chances(double bare_chance, double monitored_chance, uint64_t *random)
{
    enum {
        RUNS = 5,
    };
    struct order *orders[2 * RUNS];
    for (size_t run = 0; run < 2 * RUNS; run++) {
        char word[21] = "";
        for (size_t place = 0; place < sizeof word - 1; place++)
            word[place] =
                random_unit(random) < (run < RUNS ? bare_chance : monitored_chance) ? 'a' : 'b';
        orders[run] = order_of(word);
    }
    double p_value = order_test_shift(orders, orders + RUNS, RUNS).p_value;
    for (size_t run = 0; run < 2 * RUNS; run++)
        order_destroy(orders[run]);
    return p_value;
}

Test(races_orders, the_permutation_test_keeps_its_level_and_finds_a_shift)
{
    uint64_t random = 7;
    int false_alarms = 0, found = 0;
    for (int trial = 0; trial < 600; trial++)
        false_alarms += test_chances(0.5, 0.5, &random) <= 0.05;
    for (int trial = 0; trial < 100; trial++)
        found += test_chances(0.5, 0.85, &random) <= 0.05;
    cr_assert(false_alarms >= 15 && false_alarms <= 45, "%d of 600", false_alarms);
    cr_assert(found >= 80, "%d of 100", found);
}

/* Two of the 252 ways to pick five of ten runs keep the groups apart. */
Test(races_orders, groups_that_never_mix_get_the_least_p_and_equal_runs_get_1)
{
    uint64_t random = 1;
    cr_assert(fabs(test_chances(1, 0, &random) - 2.0 / 252) < 0.003);
    cr_assert(test_chances(1, 1, &random) == 1);
}
