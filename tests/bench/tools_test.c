/* Tools that misbehave. Their costs are spins, so only lower bounds are asserted. */
#include "tests/bench/bench.h"

static json_t *document;

static void leave(void)
{
    json_decref(document);
    scratch_leave();
}

TestSuite(tools, .init = scratch_enter, .fini = leave);

static const json_t *row_of_mock(const char *list)
{
    return find_row(json_object_get(document, list), json_pack("{ss}", "monitor", "mock"));
}

static double cost_ns(const char *key, const char *function, int bytes, const char *variant)
{
    const json_t *costs = json_object_get(row_of_mock("monitors"), "costs");
    const json_t *row = find_row(
        costs, json_pack("{ss si ss}", "function", function, "bytes", bytes, "variant", variant));
    cr_assert(isfinite(document_number(row, "gauged_ns")), "the tool was not gauged");
    return document_number(row, key);
}

Test(tools, the_table_shows_costs_by_size_communicator_and_requests_and_own_barriers)
{
    run_ok("MOCK=varies " BENCH " -m mock=" MOCK_TOOL " --bytes 8,4000 --launches 2 --time 2 "
           "--ops pingpong,pingpong_split,exchange,requests,bcast -o r");
    document = run_json(MPITARE " table r");
    for (const char *const *key = (const char *[]){"gauged_ns", "paired_ns", NULL}; *key; key++) {
        cr_assert(cost_ns(*key, "MPI_Send", 4000, "") > cost_ns(*key, "MPI_Send", 8, "") + 20e3);
        cr_assert(cost_ns(*key, "MPI_Send", 8, "split_communicator") > 10e3);
        cr_assert(cost_ns(*key, "MPI_Waitall", 8, "many_requests") > 128e3);
        cr_assert(cost_ns(*key, "MPI_Bcast", 8, "") > 15e3);
    }
    cr_assert(cost_ns("before_ns", "MPI_Send", 4000, "") > 20e3);
    cr_assert(cost_ns("after_ns", "MPI_Waitall", 8, "many_requests") > 128e3);
    cr_assert(json_array_size(json_object_get(document, "network")) == 1);

    if (run("/usr/bin/python3 -c 'import jsonschema'").status == 0)
        run_ok(MPITARE " table r -o t.json && v='/usr/bin/python3 -m jsonschema' s=" SRCDIR
                       "/data && $v -i t.json $s/table.schema.json && $v -i r/results.json "
                       "$s/results.schema.json && $v -i r/launch-0-0-0.json -i r/gauge-0-1-0.json "
                       "$s/launch.schema.json");
}

Test(tools, rare_long_stalls_show_in_the_amortized_and_tail_figures)
{
    run_ok("MOCK=stall " BENCH " -m mock=" MOCK_TOOL " --ops probe --launches 2 --time 2 -o r");
    document = run_json(MPITARE " compare r --format json");
    const json_t *row = row_of_mock("overheads");
    cr_assert(document_number(row, "amortized_ns") > document_number(row, "overhead_ns") + 500);
    cr_assert(document_number(row, "longest_ns") > 1.9e6);
}

Test(tools, throttling_is_flagged)
{
    run_ok("MOCK=throttle " BENCH " -m mock=" MOCK_TOOL
           " --ops probe --launches 5 --time 1.5 -o r");
    assert_contains(run_ok(MPITARE " compare r").out, "the cost of mock changes over time");
}

Test(tools, timers_memory_and_files_are_measured_and_the_files_removed)
{
    run_ok("MOCK=burden " BENCH " -m mock=" MOCK_TOOL " --ops probe" BRIEFLY " -o r");
    document = run_json(MPITARE " compare r --format json");
    const json_t *row = row_of_mock("burdens");
    cr_assert(document_number(row, "interrupted_percent") > 5);
    cr_assert(document_number(row, "memory_bytes") > 24 << 20);
    cr_assert(document_number(row, "finalize_s") > 0.05);
    cr_assert(document_number(row, "disk_per_call_bytes") > 0);
    cr_assert_str_eq(run_ok("find . -name 'mock*' -o -name '*scratch*'").out, "");
}

Test(tools, a_library_that_wraps_nothing_is_an_error)
{
    struct run result = run(BENCH " -m preload:libm.so.6 --ops probe" BRIEFLY " -o r");
    cr_assert(result.status == 3);
    assert_contains(result.err, "wraps no MPI function");
    cr_assert(!strstr(run_ok(MPITARE " compare r --format csv").out, "libm"));
}

Test(tools, a_crash_and_a_hang_are_reported_and_the_other_results_kept)
{
    run_ok("printf '[monitor %%s]\\nspec = %%s\\nenv = MOCK=%%s\\n' crasher " MOCK_TOOL
           " crash hanger " MOCK_TOOL " hang fine count fine > s.ini");
    struct run result = run(BENCH " --suite s.ini --ops probe --timeout 3" BRIEFLY " -o r");
    cr_assert(result.status == 3);
    assert_contains(result.err, "mock: giving up");
    assert_contains(result.err, "hanger failed on 2 ranks: the launch hung");
    const char *text = run_ok(MPITARE " compare r").out;
    assert_contains(text, "fine adds");
    assert_contains(text, "failed: crasher");
    cr_assert(run(MPITARE " compare r --max-overhead 1ms").status == 3);
}

Test(tools, one_that_replaces_pmpi_is_compared_between_launches)
{
    run_ok("cp " TEST_BIN "/.libs/deep_tool.so .");
    run_ok(BENCH " -m mock=preload:./deep_tool.so --ops probe" BRIEFLY " -o r");
    document = run_json(MPITARE " compare r --format json");
    cr_assert(json_is_false(json_object_get(row_of_mock("overheads"), "paired")));
    cr_assert(document_number(row_of_mock("overheads"), "overhead_ns") > 2500);
    assert_contains(run_ok(MPITARE " compare r").out, "so it is unpaired");
}

Test(tools, a_driver_linked_with_the_tool_is_measured)
{
    run_ok("printf '[monitor mock]\\ndriver = %%s\\nenv = MOCK=varies\\n' " TEST_BIN
           "/linked_driver > s.ini");
    run_ok(BENCH " --suite s.ini --ops pingpong --bytes 4000" BRIEFLY " -o r");
    document = run_json(MPITARE " compare r --format json");
    cr_assert(document_number(row_of_mock("overheads"), "overhead_ns") > 20e3);
}

Test(tools, eztrace_stands_beside_our_monitors)
{
    if (run(BENCH " --dry-run -m preload:libeztrace-mpich.so && ldd " BUILDDIR
                  "/mpitare-driver | grep -q libmpich")
            .status)
        cr_skip_test("EZTrace is absent, or is for another MPI");
    run_ok("EZTRACE_TRACE=mpich " BENCH " -m count -m mock=preload:libeztrace-mpich.so "
           "--ops probe,pingpong --bytes 8" BRIEFLY " -o r");
    document = run_json(MPITARE " table r");
    cr_assert(cost_ns("cost_ns", "MPI_Recv", 8, "") > 0);
    assert_contains(run_ok(MPITARE " compare r").out, "Dearest:  mock");
}

Test(tools, a_user_regions_cost_goes_into_the_table_under_its_monitor)
{
    run_ok(BENCH " -m mock=null --ops probe" BRIEFLY " -o r");
    document = run_json(MPITARE " table r --region-cost mock=700ns");
    cr_assert(document_number(row_of_mock("monitors"), "region_ns") == 700);
    struct run unknown = run(MPITARE " table r --region-cost tau=700");
    cr_assert(unknown.status == 2);
    assert_contains(unknown.err, "no monitor 'tau'");
}

Test(tools, the_table_holds_what_a_counting_probe_counts_of_itself)
{
#define COUNTING "mock=counters:events=perf::TASK-CLOCK"
    struct run result = run(BENCH " -m " COUNTING " --ops pingpong --bytes 8" BRIEFLY " -o r");
    if (result.status || run(MPITARE " compare r | grep -q 'cannot be gauged'").status == 0)
        cr_skip_test("PAPI cannot count here");
    document = run_json(MPITARE " table r");
    const json_t *row = find_row(json_object_get(row_of_mock("monitors"), "probe_counts"),
                                 json_pack("{ss}", "event", "perf::TASK-CLOCK"));
    cr_assert(document_number(row, "program_count") + document_number(row, "mpi_count") > 0);
    cr_assert(document_number(row, "mpi_low_count") <= document_number(row, "mpi_count"));
}
