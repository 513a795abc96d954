/* Real runs on a simulated clock, so every time is known: see instrumented.c. */
#include "tests/support/run.h"

#include "core/base/records.h"
#include "core/files/document.h"

#include <math.h>
#include <stdlib.h>

#define TOOL TEST_BIN "/.libs/libhook_tool.so"
#define TRACE "trace:clock=monotonic"
#define GAUGED TRACE "+preload:" TOOL
#define OWN TRACE "+regions"
#define RECORD                                                                                     \
    "HOOK_TOOL_US=5 " DEFAULT_MPIEXEC " -n 1 " MPITARE " record --force -o out -m '%s' -- "
#define INSTRUMENTED TEST_BIN "/instrumented"

static const char *const monitors[] = {GAUGED, OWN, OWN "+preload:" TOOL, NULL};
static json_t *correction;

static void forget(void)
{
    json_decref(correction);
    correction = NULL;
    scratch_leave();
}

TestSuite(hooks, .init = scratch_enter, .fini = forget);

static void correct(void)
{
    json_decref(correction);
    correction = run_json(MPITARE " correct out --format json");
}

static struct run weigh(const char *monitor, const char *arguments)
{
    struct run result = run_ok(RECORD INSTRUMENTED "%s", monitor, arguments);
    correct();
    return result;
}

static const json_t *region(const char *name)
{
    size_t index;
    json_t *row;
    json_array_foreach (json_object_get(correction, "regions"), index, row)
        if (!strcmp(document_text(row, "name"), name))
            return row;
    cr_assert_fail("no region is called %s", name);
    return NULL;
}

static void expect_us(const json_t *row, const char *key, double expected_us)
{
    double us = document_number(row, key) * 1e6;
    cr_assert(fabs(us - expected_us) <= 0.015 * expected_us + 20, "%s of %s is %g us, not %g", key,
              document_text(row, "name"), us, expected_us);
}

static void expect_region(const char *name, size_t visits, double each_us)
{
    cr_assert_eq(document_count(region(name), "visits"), visits, "%s", name);
    expect_us(region(name), "net_s", (double)visits * each_us);
}

static const char *paths(void)
{
    return run_ok(MPITARE " show out --by path --format csv | sed 1d | cut -d, -f1,2").out;
}

Test(hooks, gross_names_the_small_function_and_net_the_true_one)
{
    for (const char *const *monitor = monitors; *monitor; monitor++) {
        weigh(*monitor, " planted 100");
        expect_us(correction, "net_s", 131000);
        expect_region("tiny", 10000, 2);
        expect_region("heavy", 101, 1000);
        expect_region("step", 100, 100);
        expect_region("reduce", 100, 0);
    }
    cr_assert_eq(json_array_get(json_object_get(correction, "regions"), 0), region("tiny"));
    assert_contains(run_ok(MPITARE " show out").out, "In net time the dearest region is heavy");
    cr_assert_str_eq(paths(), "0,main\n1,planted\n2,step\n3,tiny\n3,heavy\n3,reduce\n2,heavy\n");
}

Test(hooks, a_tool_with_only_hooks_sees_them_all_and_its_cost_is_told_from_the_gauges)
{
    const char *seen = "the tool saw 10304 entries and 10304 exits\n";
    cr_assert_str_eq(weigh(GAUGED, " planted 100").err, seen);
    double tool_s = document_number(correction, "tare_s") - document_number(correction, "gauge_s");
    cr_assert_float_eq(tool_s, 10302 * 10e-6, 1e-3);
    cr_assert_str_eq(weigh(TRACE "+linked", "_with_tool planted 100").err, seen);
    expect_us(correction, "net_s", 131000);
}

Test(hooks, regions_alone_keeps_sums_and_takes_its_own_cost_off_them)
{
    weigh("profile:clock=monotonic+regions", " planted 100");
    cr_assert_str_eq(document_text(correction, "method"), "bounds");
    expect_us(correction, "net_s", 131000);
    weigh("regions", " planted 3");
    cr_assert_eq(document_count(region("tiny"), "visits"), 300);
    assert_contains(run_ok(MPITARE " show out").out, "MPI_Barrier");
}

Test(hooks, a_tool_that_turns_cheap_is_followed)
{
    weigh(GAUGED, " visits 110000");
    cr_assert_float_eq(document_number(correction, "net_s"), 0.22, 1e-3);
}

Test(hooks, a_recursion_is_one_path_however_deep)
{
    for (const char *const *monitor = monitors; *monitor; monitor++) {
        weigh(*monitor, " recursion 2000");
        expect_region("even", 2001, 100);
        expect_region("odd", 2000, 200);
        cr_assert_str_eq(paths(), "0,main\n1,recursion\n2,even\n3,odd\n4,tiny\n");
    }
}

Test(hooks, a_jump_ends_the_visits_that_it_leaves)
{
    for (const char *const *monitor = monitors; *monitor; monitor++) {
        weigh(*monitor, " jumps 1000");
        expect_region("middle", 1000, 200);
        expect_region("thrower", 1000, 100);
        expect_region("large_frame", 1, 300);
#ifdef __x86_64__
        cr_assert_str_eq(paths(), "0,main\n1,jumps\n2,middle\n3,thrower\n2,large_frame\n");
#endif
    }
}

static void expect_exceptions(const char *compiler)
{
    if (run("command -v %s", compiler).status)
        cr_skip_test("%s is not installed", compiler);
    run_ok("%s -O2 -g -w -finstrument-functions -rdynamic " SRCDIR "/tests/regions/throwing.cpp "
           "-x c " SRCDIR "/tests/monitor/simulated_clock.c -x none " TEST_MPI_LIBS " -o throwing",
           compiler);
    for (const char *const *monitor = monitors; *monitor; monitor++) {
        run_ok(RECORD "./throwing", *monitor);
        correct();
        expect_region("solver::guard(int)", 100, 300);
        expect_region("solver::attempt(int)", 100, 200);
        expect_region("void solver::check<int>(int)", 100, 100);
    }
}

Test(hooks, an_exception_keeps_the_sums_right_under_gcc)
{
    expect_exceptions("g++");
}

Test(hooks, an_exception_keeps_the_sums_right_under_clang)
{
    expect_exceptions("clang++");
}

Test(hooks, fortran_has_regions_too)
{
    if (!*TEST_MPIFC)
        cr_skip_test("there is no Fortran compiler for this MPI");
    run_ok(TEST_MPIFC " -g -finstrument-functions " SRCDIR "/tests/regions/fortran.f90 -o fortran");
    run_ok(RECORD "./fortran", "preload:" TOOL);
    assert_contains(run_ok(MPITARE " show out --by region --format csv | grep relax").out, ",500,");
}

Test(hooks, threads_keep_their_sums_and_those_without_mpi_calls_get_a_caution)
{
    for (const char *const *monitor = monitors; *monitor; monitor++) {
        weigh(*monitor, " threads 50");
        expect_region("heavy", 201, 1000);
        cr_assert_eq(document_count(region("worker"), "visits"), 4);
        assert_contains(run_ok(MPITARE " correct out").out, "Threads that make no MPI call");
    }
}

Test(hooks, a_thread_may_go_on_visiting_while_mpi_is_finalized)
{
    for (const char *const *monitor = monitors; *monitor; monitor++) {
        weigh(*monitor, " outliving 20");
        cr_assert_geq(document_count(region("tiny"), "visits"), 3000);
        expect_region("heavy", 21, 1000);
    }
}

Test(hooks, a_killed_run_keeps_its_steps_tare_and_its_earlier_regions)
{
    run(RECORD INSTRUMENTED " killed 100", GAUGED);
    correct();
    expect_us(correction, "net_s", 130000);
    cr_assert_gt(document_count(region("tiny"), "visits"), 0);
}

Test(hooks, errno_is_left_alone)
{
    for (const char *const *monitor = monitors; *monitor; monitor++)
        cr_assert_str_eq(weigh(*monitor, " errors 200").out, "200\n");
}

static long recorded_bytes_of(const char *monitor, const char *arguments)
{
    run_ok(RECORD INSTRUMENTED "%s", monitor, arguments);
    return strtol(run_ok("cat out/* | wc -c").out, NULL, 10);
}

Test(hooks, the_recording_grows_with_neither_visits_nor_polls_in_a_region)
{
    long few_bytes = recorded_bytes_of(GAUGED, " visits 1000");
    cr_assert_leq(recorded_bytes_of(GAUGED, " visits 1000000"), few_bytes + 64);
    cr_assert_leq(recorded_bytes_of(OWN, " visits 1000000"), few_bytes + 64);
    cr_assert_leq(recorded_bytes_of(GAUGED, " polls 100000"), few_bytes + 256);
}

Test(hooks, score_ps_plugin_and_manual_regions_are_gauged_by_name)
{
    weigh(TRACE "+linked", "_with_tool marks 100");
    expect_us(correction, "net_s", 300000);
    expect_region("a <b>, \"c\"", 200, 100);
    expect_region("by name", 100, 300);
    expect_region("named first", 100, 400);
    expect_region("fortran", 100, 500);
    expect_region("seventh", 100, 600);
    cr_assert_str_eq(document_text(region("fortran"), "file"), "marks.f90");
    cr_assert_eq(document_count(region("named first"), "line"), 12);
}

Test(hooks, paths_past_the_limit_are_summed_with_a_warning)
{
    run_ok(RECORD INSTRUMENTED "_with_tool paths %d", TRACE "+linked", REGIONS_MAX_PATHS + 1000);
    struct run shown = run_ok(MPITARE " show out --by region --format csv");
    assert_contains(shown.err, "the later ones are summed as (others)");
    /* `main`, `paths` and a call before MPI_Init have three of them. */
    assert_contains(shown.out, "(others),,,1003,");
}

Test(hooks, probes_that_are_not_weighed_are_named)
{
    cr_assert_str_eq(weigh(TRACE, "_with_tool planted 1").err,
                     "the tool saw 107 entries and 107 exits\n");
    cr_assert_eq(json_array_size(json_object_get(correction, "regions")), 0);
    const char *text = run_ok(MPITARE " correct out --format csv").err;
    assert_contains(text, "OpenMP");
    assert_contains(text, "libhook_tool");
    weigh(OWN, " planted 1");
    cr_assert(!strstr(run_ok(MPITARE " correct out --format json").out, "unweighed"));
}

Test(hooks, bypassing_tools_bypasses_their_hooks)
{
    setenv("MPITARE_BYPASS_TOOLS", "1", 1);
    cr_assert_str_empty(weigh(OWN, "_with_tool marks 10").err);
    expect_us(correction, "net_s", 30000);
    cr_assert_str_empty(run_ok(RECORD INSTRUMENTED "_with_tool marks 10", "null").err);
}

Test(hooks, a_program_with_no_hooks_is_told_how_to_get_them)
{
    assert_contains(run_ok(RECORD TEST_BIN "/footprint 1 same", "regions").err,
                    "-finstrument-functions");
    struct run shown = run(MPITARE " show out --by path");
    cr_assert_eq(shown.status, 2);
    assert_contains(shown.err, "it has no regions");
}

Test(hooks, explain_names_the_regions_inside_a_step)
{
    for (const char *const *monitor = monitors; *monitor; monitor++) {
        run_ok(RECORD INSTRUMENTED " planted 100", *monitor);
        json_t *explanation = run_json(MPITARE " explain out --format json");
        json_t *step = json_array_get(
            json_object_get(json_object_get(explanation, "critical_path"), "steps"), 0);
        json_t *dearest = json_array_get(json_object_get(step, "hotspots"), 0);
        cr_assert_str_eq(document_text(dearest, "name"), "heavy");
        cr_assert_float_eq(document_number(dearest, "net_s"), 0.099, 0.005);
        json_decref(explanation);
    }
}
