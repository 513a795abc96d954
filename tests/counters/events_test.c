#include "tests/counters/can_count.h"

TestSuite(events, .init = scratch_enter, .fini = scratch_leave);

/* The program's net count of one event, under a trace whose buffers take faults of their own. */
static double count_program(const char *event, const char *arguments, double *probe)
{
    skip_unless_papi_counts(event);
    struct run recorded = run_ok(
        DEFAULT_MPIEXEC " -n 2 " MPITARE
                        " record -m trace:to=end,buffer=64k+counters:events=%s -o out -- " TEST_BIN
                        "/toucher %s",
        event, arguments);
    cr_assert_str_empty(recorded.err, "%s", recorded.err);
    json_t *document = run_json(MPITARE " correct out --format json");
    const json_t *row = json_array_get(json_object_get(document, "counters"), 0);
    double program = json_number_value(json_object_get(row, "program"));
    *probe = json_number_value(json_object_get(row, "probe"));
    json_decref(document);
    return program;
}

Test(events, known_page_faults_come_back_without_the_probes)
{
    double probe;
    double program = count_program("perf::PAGE-FAULTS", "20000 1 0", &probe);
    cr_assert_float_eq(program, 40000, 40);
    cr_assert_gt(probe, 40);
}

Test(events, a_pause_that_lasts_to_the_end_is_not_counted)
{
    double probe;
    double program = count_program("perf::PAGE-FAULTS", "2000 1 0 500", &probe);
    cr_assert_float_eq(program, 1000, 40);
}

Test(events, known_instructions_come_back_without_the_probes)
{
    double probe;
    double program = count_program("PAPI_TOT_INS", "2000 0 20", &probe);
    cr_assert_float_eq(program, 80e6, 0.8e6);
    cr_assert_gt(probe, 0);
}

Test(events, one_that_cannot_be_counted_is_said_to_be_so_and_is_not_zero)
{
#ifndef HAVE_PAPI
    cr_skip_test("built without PAPI");
#endif
    struct run recorded = run_ok(
        DEFAULT_MPIEXEC " -n 2 " MPITARE " record -m counters:events=NO_SUCH -o out -- " TEST_BIN
                        "/toucher 10 0 0");
    assert_contains(recorded.err, "cannot count NO_SUCH");
    json_t *document = run_json(MPITARE " show out --format json");
    cr_assert(json_is_null(
        json_object_get(json_array_get(json_object_get(document, "counters"), 0), "program")));
    json_decref(document);
}
