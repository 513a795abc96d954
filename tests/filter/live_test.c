/* From a real recording of regions. The table's costs dwarf the run, so load changes nothing. */
#include "core/files/document.h"
#include "tests/foreign/support.h"

TestSuite(filtering, .init = scratch_enter, .fini = support_forget);

#define VISIT_NS 1e8

static void check_recording(const char *monitor)
{
    run_ok("rm -rf run && " DEFAULT_MPIEXEC " -n 2 " MPITARE " record -m %s -o run -- " MPITARE
           "-workload --milliseconds 20 regions truth.json",
           monitor);
    write_table("table", "TAU", 1, VISIT_NS);
    json_t *answer = run_json(MPITARE " predict run --table table --format json");
    double all_s = field(answer, "visits") * VISIT_NS / 1e9;
    double overhead_s = field(json_array_get(json_object_get(answer, "monitors"), 0), "overhead_s");
    cr_assert(all_s > 1 && overhead_s > 0.49 * all_s && overhead_s < 1.01 * all_s, "%g of %g s",
              overhead_s, all_s);
    json_decref(answer);

    answer = run_json(MPITARE " filter run --table table --budget 5%% --for gcc --bare-time 1s "
                              "--format json");
    cr_assert_geq(field(answer, "unfiltered_percent"), 49 * all_s);
    cr_assert_leq(field(answer, "overhead_high_percent"), 5);
    cr_assert(json_is_true(
        json_object_get(json_array_get(json_object_get(answer, "regions"), 0), "goes")));
    json_decref(answer);
    assert_refused("filter run --budget 5% --for scorep", "give --table");
}

Test(filtering, a_trace_with_regions_is_predicted_and_filtered)
{
    check_recording("regions+trace");
}

Test(filtering, so_are_regions_alone)
{
    check_recording("regions");
}
