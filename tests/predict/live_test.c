/* From a real bench to everything that uses its table. */
#include "core/files/document.h"
#include "tests/library/script.h"
#include "tests/support/run.h"

TestSuite(lending, .init = scratch_enter, .fini = scratch_leave);

#define LAUNCH DEFAULT_MPIEXEC " -n 2 "
#define PROGRAM TEST_BIN "/example_program"

Test(lending, a_measured_table_serves_the_example_predict_loggopsim_and_a_script)
{
    run_ok(MPITARE " bench -n 2 -m trace -m example=preload:" TEST_BIN "/.libs/example_profiler.so"
                   " --ops probe,pingpong,allreduce --bytes 8,1k --launches 2 --time 3 -o results"
                   " && " MPITARE " table results -o table.json");
    const char *report = run_ok("PROFILER_TABLE=table.json " LAUNCH PROGRAM).out;
    assert_contains(report, "rank 0: gross ");
    cr_assert_null(strstr(report, "extrapolated"), "%s", report);

    run_ok(MPITARE " table results --loggopsim=ps"
                   " | grep -Ex -e '-L [0-9]+ -o [0-9]+ -g [0-9]+ -G [0-9]+ -O 0 -S [0-9]+'");
    cr_assert_eq(run(MPITARE " table results --loggopsim=us").status, 2);

    static const char *const monitors[] = {"trace", "profile", "count"};
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        run_ok(LAUNCH MPITARE " record -m %s -o %s -- " TEST_BIN "/bare_program", monitors[index],
               monitors[index]);
        json_t *answer =
            run_json(MPITARE " predict %s --table table.json --budget 100000%% --format json",
                     monitors[index]);
        cr_assert_eq(document_count(answer, "calls"), 2 * (2000 + 10 + 3));
        cr_assert_eq(json_array_size(json_object_get(answer, "monitors")), 3);
        cr_assert_str_eq(document_text(answer, "method"), index ? "bounds" : "replay");
        const json_t *advice = json_object_get(answer, "advice"), *doubt;
        cr_assert_str_eq(document_text(advice, "spec"), "trace");
        cr_assert_gt(document_number(advice, "trace_bytes"), 4000);
        size_t at;
        json_array_foreach (json_object_get(answer, "doubts"), at, doubt)
            cr_assert_str_neq(document_text(doubt, "kind"), "table");
        json_decref(answer);
    }

    assert_the_page_is_enough("table.json");
    if (run(PYTHON " -c 'import jsonschema'").status)
        cr_skip_test("no jsonschema for Python");
    run_ok(PYTHON " -m jsonschema -i table.json " SRCDIR "/data/table.schema.json");
}
