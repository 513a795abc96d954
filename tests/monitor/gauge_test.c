#include "tests/monitor/subject.h"

#define TOOL(name) TEST_BIN "/.libs/" name "_tool.so"

TestSuite(gauge, .init = scratch_enter, .fini = scratch_leave);

static void expect_gauged(const char *monitor)
{
    const char *answer = run_ok(LAUNCH SUBJECT " 300").out;
    struct run result = run_ok(RECORD_SUBJECT " 300", monitor);
    cr_assert_str_eq(result.out, answer);
    cr_assert_str_eq(result.err, "the tool saw 300 sends\nthe tool saw 300 sends\n");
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

Test(gauge, a_tool_that_cannot_be_gauged_is_refused_before_the_program_starts)
{
    static const char *const cases[][2] = {
        {"preload:" TOOL("idle"), "no preloaded library defines an MPI function"},
        {"wrap:env", "no preloaded library defines an MPI function"},
        {"preload:" TOOL("hiding"), "hiding_tool.so: it defines PMPI functions itself"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct run result = run(MPITARE " record -m '%s' -o out -- " SUBJECT, cases[index][0]);
        cr_assert_eq(result.status, 2);
        cr_assert_str_empty(result.out);
        assert_contains(result.err, cases[index][1]);
    }
}
