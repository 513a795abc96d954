#include "tests/overhead/simulated.h"

#include "core/base/random.h"
#include "core/files/document.h"
#include "core/files/results.h"
#include "core/files/suite.h"

#include <criterion/criterion.h>
#include <sys/stat.h>

enum {
    REPETITIONS = 100,
    LAUNCHES = 6,
};

static double normal(uint64_t *random)
{
    double radius = sqrt(-2 * log(1 - random_unit(random)));
    return radius * cos(2 * M_PI * random_unit(random));
}

/* Pareto with index 2.2: the variance barely exists. */
static double noise_ns(uint64_t *random)
{
    return 5 * pow(1 - random_unit(random), -1 / 2.2);
}

json_t *simulated_pairs(struct simulated truth, size_t count, uint64_t *random)
{
    const double stall_chance = 0.02, floor_ns = 15, speed = truth.speed > 0 ? truth.speed : 1;
    double bare_ns = 200 * exp(0.5 * normal(random));
    double cost_ns = speed * truth.cost_ns * (1 + 0.08 * normal(random));
    json_t *bare = json_array(), *monitored = json_array(), *floor = json_array();
    for (size_t index = 0; index < count; index++) {
        double stall_ns = random_unit(random) < stall_chance ? truth.stall_ns / stall_chance : 0;
        json_array_append_new(bare, json_real(REPETITIONS * (bare_ns + noise_ns(random))));
        json_array_append_new(
            monitored, json_real(REPETITIONS * (bare_ns + cost_ns + stall_ns + noise_ns(random))));
        json_array_append_new(
            floor, json_real(REPETITIONS * (bare_ns + speed * floor_ns + noise_ns(random))));
    }
    return json_pack("{si si so so so}", "repetitions", REPETITIONS, "units", 1, "bare_ns", bare,
                     "monitored_ns", monitored, "floor_ns", floor);
}

static json_t *simulate_launch(const json_t *manifest, struct simulated truth, uint64_t *random)
{
    const json_t *group = json_array_get(json_object_get(manifest, "groups"), 0);
    json_t *launch = document_create(RESULTS_LAUNCH_FORMAT), *cells = json_array(), *planned;
    size_t index;
    json_array_foreach (json_object_get(group, "cells"), index, planned) {
        struct simulated own = truth;
        own.cost_ns += index ? truth.real_cost_ns : 0;
        json_t *cell = simulated_pairs(own, 200, random);
        json_object_update(cell, planned);
        document_set_text(cell, "placement", index ? "shared_cache" : "self");
        json_array_append_new(cells, cell);
    }
    json_object_set_new(launch, "cells", cells);
    json_object_set_new(launch, "paired", json_true());
    json_object_set_new(launch, "conditions", json_pack("{ss?}", "mpi_library", truth.mpi_library));
    struct simulated first = truth;
    first.cost_ns += truth.first_cost_ns;
    json_object_set_new(launch, "first_probe", simulated_pairs(first, 48, random));
    json_object_set_new(launch, "last_probe", simulated_pairs(truth, 48, random));
    if (truth.interrupted_share != 0)
        json_object_set_new(launch, "interrupted_shares",
                            json_pack("[f]", truth.interrupted_share + 0.001 * normal(random)));
    return launch;
}

void simulated_results(const char *folder, struct simulated truth, uint64_t seed)
{
    simulated_results_of(folder, "m=count", truth, seed);
}

void simulated_results_of(const char *folder, const char *spec, struct simulated truth,
                          uint64_t seed)
{
    struct error error;
    json_t *suite = suite_create();
    json_object_set_new(suite, "launches", json_integer(LAUNCHES));
    cr_assert(suite_set(suite, "bytes", "8,1k,4k", &error) == 0 &&
              suite_add_monitor(suite, spec, NULL, &error) == 0);
    json_t *manifest = results_plan(suite, "simulated", (unsigned)seed);
    cr_assert(mkdir(folder, 0777) == 0 && results_write_manifest(folder, manifest, &error) == 0);
    for (size_t turn = 0; turn < 2 * (size_t)LAUNCHES; turn++) {
        struct launch_id id = {.monitor = turn % 2, .round = turn / 2};
        struct simulated control = {.speed = truth.speed,
                                    .mpi_library = truth.mpi_library,
                                    .interrupted_share = truth.interrupted_share / 11};
        struct simulated launched = id.monitor ? truth : control;
        if (truth.slowed > 0 && random_below(&seed, 2))
            launched.speed = truth.slowed;
        json_t *launch = simulate_launch(manifest, launched, &seed);
        cr_assert(results_write_launch(folder, id, launch, &error) == 0);
        json_decref(launch);
    }
    json_decref(manifest);
    json_decref(suite);
}
