#include "analysis/overhead/pairs.h"

#include "analysis/stats/stats.h"
#include "tests/overhead/simulated.h"

#include <criterion/criterion.h>

static int covers(const double *figures, size_t count, double truth)
{
    struct estimate estimate = stats_over_launches(figures, count);
    return estimate.low <= truth && truth <= estimate.high;
}

Test(pairs, intervals_cover_the_truth_in_93_to_98_percent_of_trials)
{
    enum {
        TRIALS = 1500,
        LAUNCHES = 5,
    };
    const struct simulated truth = {.cost_ns = 20, .stall_ns = 6};
    uint64_t random = 1;
    int typical = 0, amortized = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double typical_ns[LAUNCHES], amortized_ns[LAUNCHES];
        for (int launch = 0; launch < LAUNCHES; launch++) {
            struct pairs pairs;
            struct error error;
            json_t *samples = simulated_pairs(truth, 200, &random);
            cr_assert(pairs_reduce(samples, &pairs, &error) == 0);
            json_decref(samples);
            typical_ns[launch] = pairs.typical_ns;
            amortized_ns[launch] = pairs.amortized_ns;
        }
        typical += covers(typical_ns, LAUNCHES, truth.cost_ns);
        amortized += covers(amortized_ns, LAUNCHES, truth.cost_ns + truth.stall_ns);
    }
    cr_log_info("coverage: typical %d, amortized %d of %d", typical, amortized, TRIALS);
    cr_assert(typical >= 0.93 * TRIALS && typical <= 0.98 * TRIALS, "typical: %d", typical);
    cr_assert(amortized >= 0.93 * TRIALS && amortized <= 0.98 * TRIALS, "amortized: %d", amortized);
}

Test(pairs, a_stall_stays_in_the_mean_and_only_a_preempted_pair_leaves_it)
{
    json_t *samples =
        json_pack("{si si s[iiiii] s[iiiii] s[i]}", "repetitions", 5, "units", 2, "bare_ns", 100,
                  100, 9000, 100, 100, "monitored_ns", 200, 4200, 200, 200, 200, "preempted", 2);
    struct pairs pairs;
    struct error error;
    cr_assert(pairs_reduce(samples, &pairs, &error) == 0);
    cr_assert(pairs.typical_ns == 10 && pairs.amortized_ns == 110 && pairs.preempted_count == 1);
    json_array_remove(json_object_get(samples, "monitored_ns"), 0);
    cr_assert(pairs_reduce(samples, &pairs, &error) < 0);
    json_decref(samples);
}
