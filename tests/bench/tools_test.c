/* Tools that misbehave. What their spins are measured as is for benchmark.c. */
#include "tests/bench/mock.h"
#include "tests/counters/can_count.h"

TestSuite(tools, .init = scratch_enter, .fini = leave);

Test(tools, the_table_has_costs_by_size_communicator_and_kind_of_request)
{
    run_ok(BENCH " -m mock=" MOCK_TOOL " --bytes 8,4000" BRIEFLY " -o r --ops pingpong,"
                 "pingpong_split,exchange,requests,exchange_persistent,requests_persistent");
    document = run_json(MPITARE " table r");
    cr_assert(isfinite(cost_ns("paired_ns", "MPI_Send", 4000, "")));
    cr_assert(isfinite(cost_ns("before_ns", "MPI_Send", 8, "split_communicator")));
    cr_assert(isfinite(cost_ns("after_ns", "MPI_Startall", 8, "many_requests")));
    for (const char *const *variant = (const char *[]){"", "many_requests", "persistent_requests",
                                                       "many_persistent_requests", NULL};
         *variant; variant++)
        cr_assert(isfinite(cost_ns("cost_ns", "MPI_Waitall", 8, *variant)));
    cr_assert(json_array_size(json_object_get(document, "network")) == 1);

    if (run("/usr/bin/python3 -c 'import jsonschema'").status == 0)
        run_ok(MPITARE " table r -o t.json && v='/usr/bin/python3 -m jsonschema' s=" SRCDIR
                       "/data && $v -i t.json $s/table.schema.json && $v -i r/results.json "
                       "$s/results.schema.json && $v -i r/launch-0-0-0.json -i r/gauge-0-1-0.json "
                       "$s/launch.schema.json");
}

Test(tools, timers_memory_and_files_are_measured_and_the_files_removed)
{
    run_ok("MOCK=burden " BENCH " -m mock=" MOCK_TOOL " --ops probe" BRIEFLY " -o r");
    document = run_json(MPITARE " compare r --format json");
    const json_t *row = row_of_mock("burdens");
    cr_assert(isfinite(document_number(row, "interrupted_percent")));
    cr_assert(document_number(row, "memory_bytes") > 24 << 20);
    cr_assert(isfinite(document_number(row, "finalize_s")));
    cr_assert(document_number(row, "disk_per_call_bytes") > 0);
    cr_assert_str_eq(run_ok("find . -name 'mock*' -o -name '*scratch*'").out, "");
}

Test(tools, a_library_that_wraps_nothing_is_an_error)
{
    struct run result = run(BENCH " -m preload:libm.so.6 --ops probe" ONCE " -o r");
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

Test(tools, one_that_defines_pmpi_too_is_paired_and_gauged)
{
    run_ok("cp " TEST_BIN "/.libs/libdeep_tool.so .");
    run_ok(BENCH " -m mock=preload:./libdeep_tool.so --ops pingpong --bytes 8" BRIEFLY " -o r");
    document = run_json(MPITARE " table r");
    cr_assert(isfinite(cost_ns("paired_ns", "MPI_Send", 8, "")));
    cr_assert(isfinite(cost_ns("gauged_ns", "MPI_Send", 8, "")));
    assert_contains(run_ok(MPITARE " compare r").out, "mock defines PMPI_* too");
    run_ok(BENCH " -m count+" MOCK_TOOL " --ops probe" ONCE " -o stacked");
    cr_assert(!strstr(run_ok(MPITARE " compare stacked").out, "PMPI"));
}

Test(tools, a_tool_inside_the_driver_is_paired_and_never_predicted_as_free)
{
    run_ok("printf '[monitor mock]\\ndriver = %%s\\nenv = MOCK=varies\\n' " TEST_BIN
           "/linked_driver > s.ini");
    run_ok(BENCH " --suite s.ini --ops pingpong --bytes 4000" ONCE " -o r");
    document = run_json(MPITARE " compare r --format json");
    cr_assert(json_is_true(json_object_get(row_of_mock("overheads"), "paired")));

    /* Older tables gave such a tool the control's spec. */
    run_ok(MPITARE
           " table r -o t.json && sed 's/\"linked\"/\"none\"/' t.json >old.json && " DEFAULT_MPIEXEC
           " -n 2 " MPITARE " record -o out -- " TEST_BIN "/subject 300");
    for (const char *const *table = (const char *[]){"t.json", "old.json", NULL}; *table; table++) {
        const char *csv = run_ok(MPITARE " predict out --table %s --format csv", *table).out;
        assert_contains(csv, "\nmock,");
        cr_assert(strtod(strstr(csv, "\nmock,") + strlen("\nmock,"), NULL) > 0, "%s", csv);
    }
}

Test(tools, a_driver_linked_with_a_shared_tool_is_gauged_too)
{
    struct run lacking = run(BENCH " -m linked --dry-run");
    cr_assert(lacking.status == 2);
    assert_contains(lacking.err, "--driver");
    run_ok(BENCH " -m mock=linked --driver " TEST_BIN
                 "/walking_driver --ops pingpong --bytes 8" BRIEFLY " -o r");
    document = run_json(MPITARE " table r");
    cr_assert(isfinite(cost_ns("gauged_ns", "MPI_Send", 8, "")));
}

Test(tools, eztrace_stands_beside_our_monitors)
{
    if (run("/sbin/ldconfig -p | grep -q libeztrace-mpich.so && ldd " BUILDDIR
            "/mpitare-driver | grep -q libmpich")
            .status)
        cr_skip_test("EZTrace is absent, or is for another MPI");
    run_ok("EZTRACE_TRACE=mpich " BENCH " -m count -m mock=preload:libeztrace-mpich.so "
           "--ops probe,pingpong --bytes 8" BRIEFLY " -o r");
    document = run_json(MPITARE " table r");
    cr_assert(isfinite(cost_ns("cost_ns", "MPI_Recv", 8, "")));
    assert_contains(run_ok(MPITARE " compare r").out, "mock");
#ifdef HAVE_OTF2
    run_ok("grep -q record_ns r/launch-0-2-0.json");
#endif
}

Test(tools, a_tool_with_only_hooks_is_measured_by_the_visits_that_it_sees)
{
    run_ok("MOCK_VISITS=$PWD/visits " BENCH " -n 1 -m mock=preload:" TEST_BIN
           "/.libs/mock_hooks.so --ops probe" ONCE " -o r");
    document = run_json(MPITARE " table r");
    const json_t *row = row_of_mock("monitors");
    cr_assert(isfinite(document_number(row, "region_ns")));
    cr_assert(isfinite(document_number(row, "region_cold_ns")));
    cr_assert(json_object_get(row, "region_filtered_ns"));
    cr_assert(
        !json_object_get(json_array_get(json_object_get(document, "monitors"), 0), "region_ns"));
    assert_contains(run_ok(MPITARE " table r --format text").out, "regions under");

    /* Each block follows one visit that wakes its code, and one block goes before the pairs. */
    json_t *launch = run_json("cat r/launch-0-1-0.json"), *samples;
    const char *state;
    size_t visits = 0;
    json_object_foreach (json_object_get(launch, "regions"), state, samples)
        visits += (json_array_size(json_object_get(samples, "monitored_ns")) + 1) *
                  (document_count(samples, "repetitions") + (strcmp(state, "cold") ? 8 : 1));
    json_decref(launch);
    run_ok("echo %zu %zu | cmp - visits", visits, visits);
}

Test(tools, a_user_regions_cost_goes_into_the_table_under_its_monitor)
{
    run_ok(BENCH " -m mock=null --ops probe" ONCE " -o r");
    document = run_json(MPITARE " table r --region-cost mock=700ns");
    cr_assert(document_number(row_of_mock("monitors"), "region_ns") == 700);
    struct run unknown = run(MPITARE " table r --region-cost tau=700");
    cr_assert(unknown.status == 2);
    assert_contains(unknown.err, "no monitor 'tau'");
}

Test(tools, the_table_holds_what_a_counting_probe_counts_of_itself)
{
    skip_unless_papi_counts("perf::TASK-CLOCK");
    run_ok(BENCH " -m mock=counters:events=perf::TASK-CLOCK --ops pingpong --bytes 8" BRIEFLY
                 " -o r");
    document = run_json(MPITARE " table r");
    const json_t *row = find_row(json_object_get(row_of_mock("monitors"), "probe_counts"),
                                 json_pack("{ss}", "event", "perf::TASK-CLOCK"));
    cr_assert(isfinite(document_number(row, "program_count")));
    cr_assert(document_number(row, "mpi_low_count") <= document_number(row, "mpi_count"));
}
