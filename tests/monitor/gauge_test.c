#include "analysis/recording/recording.h"
#include "tests/monitor/subject.h"

#include <math.h>

#define TOOL(name) TEST_BIN "/.libs/" name "_tool.so"
#define BOTH_SAW_ALL "the tool saw 300 sends\nthe tool saw 300 sends\n"
#define RECORD_WITH LAUNCH MPITARE " record --force -o out"

TestSuite(gauge, .init = scratch_enter, .fini = scratch_leave);

static double gauge_ns_of(const char *path)
{
    struct error error;
    struct recording *recording = recording_open(path, &error);
    cr_assert(recording != NULL, "%s", error.text);
    double gauge_ns = recording->ranks[0].gauge_ns;
    recording_close(recording);
    return gauge_ns;
}

/* The tool saw every send, and the gauge saw the real call beneath each of the program's. */
static void expect_weighed(struct run result)
{
    cr_assert_str_eq(result.err, BOTH_SAW_ALL);
    expect_rounds(300);
    cr_assert(!strstr(run_ok(MPITARE " correct out --format json").out, "\"ungauged\""));
    cr_assert(gauge_ns_of("out") > 0);
}

static void expect_gauged(const char *monitor)
{
    const char *answer = run_ok(LAUNCH SUBJECT " 300").out;
    struct run result = run_ok(RECORD_SUBJECT " 300", monitor);
    cr_assert_str_eq(result.out, answer);
    expect_weighed(result);
}

/* It ran on, and one rank said so. */
static void expect_left_running(struct run result, const char *tool)
{
    const char *warning = strstr(result.err, "mpitare: warning: the program has");
    cr_assert(warning && !strstr(warning + 1, "mpitare:"), "%s", result.err);
    assert_contains(warning, tool);
    assert_contains(result.err, "the tool saw 300 sends");
    expect_rounds(300);
}

Test(gauge, a_preloaded_tool_still_works_and_its_own_calls_are_not_the_programs)
{
    expect_gauged("preload:" TOOL("busy"));
    expect_messages(600, true);
}

Test(gauge, brackets_what_a_launcher_preloads)
{
    run_ok("printf '#!/bin/sh\\nshift\\nLD_PRELOAD=%s exec \"$@\"\\n' >launch && chmod +x launch",
           TOOL("busy"));
    expect_gauged("wrap:./launch \"an option\"");
}

Test(gauge, works_under_any_of_our_strategies_and_from_a_folder_with_a_blank)
{
    run_ok("mkdir 'my tools' && cp " TOOL("busy") " 'my tools'");
    expect_gauged("profile+preload:my tools/busy_tool.so");
}

Test(gauge, a_tool_that_defines_pmpi_too_is_weighed_preloaded_or_linked)
{
    expect_weighed(run_ok(RECORD_SUBJECT " 300", "preload:" TOOL("libdeep")));
    expect_weighed(run_ok(RECORD_WITH " -m linked -- " SUBJECT "_deep 300"));
}

Test(gauge, a_linked_tool_is_weighed_also_when_a_script_starts_the_program)
{
    expect_weighed(run_ok(RECORD_WITH " -m linked -- sh -c '" SUBJECT "_walking 300; true'"));
    expect_messages(600, true);
}

Test(gauge, a_tool_that_rewrites_linkage_tables_is_weighed_however_late_it_does)
{
    expect_weighed(run_ok(RECORD_SUBJECT " 300", "preload:" TOOL("librewriting")));
    assert_contains(run_ok("IDLE=1 " RECORD_SUBJECT, "preload:" TOOL("librewriting")).err,
                    "wrapped no MPI function, so only the gauge was weighed");
}

Test(gauge, under_any_other_monitor_the_programs_own_tool_keeps_running)
{
    expect_left_running(run_ok(RECORD_WITH " -m trace -- " SUBJECT "_walking 300"),
                        "libwalking_tool");
    cr_assert(gauge_ns_of("out") == 0);
    expect_left_running(run_ok(RECORD_WITH " -m count+profile -- " SUBJECT "_deep 300"),
                        "libdeep_tool");
    expect_left_running(run_ok(LAUNCH "env LD_PRELOAD=\"$LD_PRELOAD %s\" " MPITARE
                                      " record --force -o out -- " SUBJECT " 300",
                               TOOL("librewriting")),
                        "librewriting_tool");
}

Test(gauge, a_linked_tool_keeps_running_beneath_one_that_is_weighed_unless_bypassed)
{
    struct run result = run_ok(
        RECORD_WITH " -m preload:%s -- " SUBJECT "_walking 300 2>err; cat err >&2", TOOL("busy"));
    expect_left_running(result, "libwalking_tool");
    cr_assert_str_eq(run_ok("grep -c 'the tool saw 300 sends' err").out, "4\n");
    expect_weighed(run_ok("MPITARE_BYPASS_TOOLS=1 " RECORD_WITH " -m preload:%s -- " SUBJECT
                          "_walking 300",
                          TOOL("busy")));
}

Test(gauge, a_tool_that_walks_the_stack_finds_the_programs_call_sites)
{
    expect_weighed(run_ok("WALK=1 " RECORD_SUBJECT " 300", "preload:" TOOL("libwalking")));
    expect_weighed(run_ok("WALK=3 " RECORD_SUBJECT " 300", "profile+preload:" TOOL("libwalking")));
}

Test(gauge, an_mpip_whose_walks_pass_the_gauge_by_is_told_its_setting)
{
    const char *like_mpip = "preload:" TOOL("libwalking") ":" TOOL("idle");
    assert_contains(run_ok(RECORD_SUBJECT " 300", like_mpip).err, "with MPIP=-k2");
    expect_weighed(run_ok("MPIP=-k2 " RECORD_SUBJECT " 300", like_mpip));
}

/* The monitor times its own wrapper through the gauge, sometimes in the midst of recording a call.
 */
Test(gauge, no_calibration_takes_the_tools_spin_from_a_call)
{
    run_ok(RECORD_WITH " -m preload:%s -- " BUILDDIR "/mpitare-workload halo truth.json",
           TOOL("libdeep"));
    struct error error;
    struct recording *recording = recording_open("out", &error);
    cr_assert(recording != NULL, "%s", error.text);
    size_t waits = 0, without_spin = 0;
    for (size_t index = 0; index < recording->stream_count; index++) {
        struct stream *stream = stream_open(recording, index, &error);
        for (struct call call; stream_next_call(stream, &call, &error) > 0;)
            if (!strcmp(recording_function(recording, call.operations->function)->name,
                        "MPI_Waitall")) {
                waits++;
                without_spin += call_before_ns(&call) < 2500;
            }
        stream_close(stream);
    }
    recording_close(recording);
    cr_assert(waits > 0 && !without_spin, "%zu of %zu", without_spin, waits);
}

Test(gauge, libunwind_finds_them_too)
{
    if (run("test $(uname -m) = x86_64 && /sbin/ldconfig -p | grep -q 'libunwind[.]so[.]8'").status)
        cr_skip_test("libunwind for x86-64 is absent");
    expect_weighed(run_ok("WALK=unw_step " RECORD_SUBJECT " 300", "preload:" TOOL("libwalking")));
    expect_weighed(
        run_ok("WALK=unw_backtrace " RECORD_SUBJECT " 300", "preload:" TOOL("libwalking")));
}

Test(gauge, a_recording_from_before_the_gauge_told_its_cost_leaves_that_unknown)
{
    cr_assert(isnan(gauge_ns_of(SRCDIR "/tests/stored/1/recordings/gauged")));
}

Test(gauge, a_tool_inside_the_executable_is_named_as_the_cause_of_an_empty_recording)
{
    struct run result = run_ok(RECORD_WITH " -- " SUBJECT "_with_tool_inside 300");
    const char *warning = strstr(result.err, "the program defines MPI_Init itself");
    cr_assert(warning && !strstr(warning + 1, "the program defines"), "%s", result.err);
    assert_contains(result.err, "the tool saw 300 sends");
}

Test(gauge, a_tool_that_cannot_be_gauged_is_refused_before_mpi_starts)
{
    static const char *const cases[][3] = {
        {"preload:" TOOL("idle"), "", "no preloaded library defines an MPI function"},
        {"wrap:env", "", "no preloaded library defines an MPI function"},
        {"linked", "", "no library that the program is linked with defines an MPI function"},
        {"linked", "_with_tool_inside", "it is linked statically"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct run result = run(MPITARE " record -m '%s' -o out -- " SUBJECT "%s", cases[index][0],
                                cases[index][1]);
        cr_assert_eq(result.status, 2);
        cr_assert_str_empty(result.out);
        assert_contains(result.err, cases[index][2]);
    }
}
