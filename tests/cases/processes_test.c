#include "tests/cases/expect.h"

TestSuite(cases_processes, .init = scratch_enter, .fini = scratch_leave);

#define PLAIN ROWS(INIT_AND_FINALIZE, BOUNCES(3))

Test(cases_processes, many_threads_lose_no_count)
{
    expect_scenario(2, "threads",
                    ROWS({EACH, "Init_thread", 1, 0}, {EACH, "Finalize", 1, 0},
                         {EACH, "Comm_size", 80000, 0}, {EACH, "Irecv", 100, 0},
                         {EACH, "Send", 100, 400}, {EACH, "Wait", 100, 0}),
                    200);
}

Test(cases_processes, children_leave_the_recording_alone)
{
    expect_scenario(2, "children", ROWS(INIT_AND_FINALIZE, BOUNCES(6)), 12);
}

Test(cases_processes, a_shell_script_may_start_the_program)
{
    run_ok(
        "printf '#!/bin/sh\\nls > /dev/null\\n\"$@\" && ls > /dev/null\\n' > job && chmod +x job");
    expect_program(2, "./job " SCENARIOS " plain", PLAIN, 6);
}

Test(cases_processes, clocks_versions_conversions_and_the_tool_interface_are_not_counted)
{
    expect_scenario(2, "unwrapped", PLAIN, 6);
}

Test(cases_processes, finalizing_from_atexit_gives_a_whole_recording)
{
    expect_scenario(2, "finalize_at_exit", PLAIN, 6);
}

Test(cases_processes, init_thread_gives_a_whole_recording)
{
    expect_scenario(2, "init_thread",
                    ROWS({EACH, "Init_thread", 1, 0}, {EACH, "Finalize", 1, 0}, BOUNCES(3)), 6);
}

Test(cases_processes, a_session_alone_gives_a_whole_recording)
{
    expect_scenario(2, "session",
                    ROWS({EACH, "Session_init", 1, 0}, {EACH, "Group_from_session_pset", 1, 0},
                         {EACH, "Comm_create_from_group", 1, 0}, {EACH, "Group_free", 1, 0},
                         BOUNCES(3), {EACH, "Comm_free", 1, 0}, {EACH, "Session_finalize", 1, 0}),
                    6);
}

Test(cases_processes, mpi_loaded_with_dlopen_is_recorded)
{
    expect_program(2, TEST_BIN "/loader " TEST_BIN "/.libs/scenarios_module.so plain", PLAIN, 6);
}

Test(cases_processes, a_sampling_timer_interrupts_no_system_call)
{
    run_ok(RECORD SCENARIOS " sleepers", 2, "sample:hz=10000");
    const char *shown = run_ok(MPITARE " show --format csv out").out;
    assert_contains(shown, "\n0,MPI_Comm_size,1000000,");
    assert_contains(shown, "\n1,MPI_Comm_size,1000000,");
}

static void expect_finished_calls(void)
{
    expect_rows(2, ROWS({EACH, "Init", 1, 0}, BOUNCES(100)));
    expect_messages(200, false);
    struct run shown = run_ok(MPITARE " show out 2>&1");
    assert_contains(shown.out, "incomplete");
}

Test(cases_processes, an_abort_leaves_every_finished_call)
{
    cr_assert(run(RECORD SCENARIOS " aborts", 2, "trace").status == 7);
    expect_finished_calls();
}

Test(cases_processes, a_crash_leaves_every_finished_call)
{
    cr_assert(run(RECORD SCENARIOS " crashes", 2, "trace").status != 0);
    expect_finished_calls();
}

Test(cases_processes, sigkill_leaves_every_finished_call)
{
    cr_assert(run(RECORD SCENARIOS " is_killed", 2, "trace").status != 0);
    expect_finished_calls();
}

Test(cases_processes, a_time_limit_leaves_every_finished_call)
{
    run(RECORD SCENARIOS " hangs & while ! test -e hanging && kill -0 $!; do sleep 0.05; done; "
                         "kill $!; wait",
        2, "trace");
    expect_finished_calls();
}

static void expect_one_warning(struct run outcome, const char *cause)
{
    assert_contains(outcome.out, "finished");
    assert_contains(outcome.err, cause);
    cr_assert(count_warnings(outcome.err) == 1, "%s", outcome.err);
}

static void expect_incomplete(void)
{
    json_t *result = run_json(MPITARE " correct --format json out");
    cr_assert(json_is_false(json_object_get(result, "complete")));
    json_int_t calls = json_integer_value(json_object_get(result, "calls"));
    cr_assert(calls > 100000 && calls < 6000000, "%lld calls", calls);
    json_decref(result);
}

Test(cases_processes, a_full_disk_costs_one_warning)
{
#define ON_SMALL_DISK "unshare -rm sh -c 'mount -t tmpfs -o size=4m none disk && cd disk"
    if (run("mkdir disk && " ON_SMALL_DISK "'").status != 0)
        cr_skip_test("cannot mount a small file system");
    expect_one_warning(
        run_ok(ON_SMALL_DISK " && " RECORD SCENARIOS " floods && cp -r out ..'", 1, "trace"),
        "No space");
    expect_incomplete();
}

Test(cases_processes, a_limit_on_file_size_costs_one_warning)
{
    /* 20 MiB leave room for MPI's own shared memory. */
    expect_one_warning(run_ok("ulimit -f 40960 && " RECORD SCENARIOS " floods", 2, "trace"),
                       "large");
    expect_incomplete();
}

/* Not even root can make a folder inside a file. */
Test(cases_processes, record_refuses_an_unwritable_folder_before_the_program_starts)
{
    struct run refusal = run("touch file && " MPITARE " record -o file/out -- touch started");
    cr_assert(refusal.status == 2);
    assert_contains(refusal.err, "file/out");
    run_ok("test ! -e started");
}

Test(cases_processes, the_library_runs_on_with_an_unwritable_folder)
{
    expect_one_warning(run_ok("touch file && " DEFAULT_MPIEXEC " -n 2 env MPITARE_MONITOR=trace "
                              "MPITARE_OUTPUT=file/out LD_PRELOAD=" BUILDDIR
                              "/.libs/libmpitare-monitor.so " SCENARIOS " floods"),
                       "file/out");
}

Test(cases_processes, a_program_that_never_calls_mpi_is_told_so)
{
    /* The warning comes from a process that outlives the program, and the pipe waits for it. */
    struct run outcome =
        run("said=$(" MPITARE " record -o out -- sh -c 'ls > /dev/null; exit 5' 2>&1); status=$?; "
            "echo \"$said\" >&2; exit $status");
    cr_assert(outcome.status == 5);
    cr_assert(count_warnings(outcome.err) == 1, "%s", outcome.err);
    assert_contains(outcome.err, "othing was recorded");
    assert_contains(outcome.err, "static");
    cr_assert(run(MPITARE " show out").status == 2);
}

Test(cases_processes, a_program_for_another_mpi_gets_a_message_that_names_both)
{
    struct run outcome = run(MPITARE " record -o out -- " TEST_BIN "/stranger");
    cr_assert(outcome.status < 128, "%s", outcome.err);
    assert_contains(outcome.err, "Imaginary MPI 9.9");
    cr_assert(strstr(outcome.err, "MPICH") || strstr(outcome.err, "Open MPI"), "%s", outcome.err);
}
