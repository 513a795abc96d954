/* make bench-tools: is what the mock tool spins found? Spins only overrun, hence lower bounds. */
#include "tests/bench/mock.h"

TestSuite(spins, .init = scratch_enter, .fini = leave);

Test(spins, the_table_shows_costs_by_size_communicator_and_requests_and_own_barriers)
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
}

Test(spins, rare_long_stalls_show_in_the_amortized_and_tail_figures)
{
    run_ok("MOCK=stall " BENCH " -m mock=" MOCK_TOOL " --ops probe --launches 2 --time 2 -o r");
    document = run_json(MPITARE " compare r --format json");
    const json_t *row = row_of_mock("overheads");
    cr_assert(document_number(row, "amortized_ns") > document_number(row, "overhead_ns") + 500);
    cr_assert(document_number(row, "longest_ns") > 1.9e6);
}

Test(spins, throttling_is_flagged)
{
    run_ok("MOCK=throttle " BENCH " -m mock=" MOCK_TOOL
           " --ops probe --launches 5 --time 1.5 -o r");
    assert_contains(run_ok(MPITARE " compare r").out, "the cost of mock changes over time");
}

Test(spins, a_timer_and_a_slow_end_are_measured)
{
    run_ok("MOCK=burden " BENCH " -m mock=" MOCK_TOOL " --ops probe" BRIEFLY " -o r");
    document = run_json(MPITARE " compare r --format json");
    cr_assert(document_number(row_of_mock("burdens"), "interrupted_percent") > 5);
    cr_assert(document_number(row_of_mock("burdens"), "finalize_s") > 0.05);
}

Test(spins, a_tool_that_replaces_pmpi_is_weighed_against_the_real_function)
{
    run_ok(BENCH " -m mock=preload:" TEST_BIN "/.libs/libdeep_tool.so --ops probe" BRIEFLY " -o r");
    document = run_json(MPITARE " compare r --format json");
    cr_assert(document_number(row_of_mock("overheads"), "overhead_ns") > 2500);
}
