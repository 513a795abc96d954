#include "tests/bench/bench.h"

TestSuite(bench_fortran, .init = scratch_enter, .fini = scratch_leave);

Test(bench_fortran, a_tool_sees_the_calls_of_the_monitored_arm_and_no_others)
{
    run_ok("printf 'ops = probe_mpif, probe_module, probe_f08\\nbackground = no\\n' >s.ini");
    run_ok("MOCK_TALLY=$PWD/tally " BENCH " --suite s.ini -m mock=" MOCK_TOOL ONCE " -o r");
    const char *seen = run_ok("tail -n 2 tally | awk '{ sum += $1 } END { print sum }'").out;
    json_t *launch = run_json("cat r/launch-0-1-0.json");
    cr_assert_eq(strtoul(seen, NULL, 10), document_count(launch, "calls"), "%s", seen);
    json_decref(launch);

    json_t *document = run_json(MPITARE " compare r --format json");
    const json_t *row = find_row(json_object_get(document, "overheads"),
                                 json_pack("{ss ss}", "monitor", "mock", "op", "probe_f08"));
    cr_assert(json_is_number(json_object_get(row, "floor_ratio")));
    json_decref(document);
}

Test(bench_fortran, a_tool_that_corrupts_messages_is_caught_in_each_binding)
{
    static const char *const bindings[] = {"mpif", "module", "f08"};
    for (size_t index = 0; index < sizeof bindings / sizeof *bindings; index++) {
        struct run result =
            run("MOCK=corrupt " BENCH " --verify --ops pingpong_%s -m " MOCK_TOOL, bindings[index]);
        cr_assert(result.status == 3);
        assert_contains(result.err, "with 8 bytes moved wrong data");
    }
}
