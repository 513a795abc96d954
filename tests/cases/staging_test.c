/* Recordings on a network file system, read after the nodes' own folders have been wiped. */
#include "tests/cases/expect.h"

#include "core/files/document.h"

#include <signal.h>
#include <stdlib.h>

#define ON_NODE                                                                                    \
    "env TMPDIR=\"$PWD/node\" LD_PRELOAD=\"$LD_PRELOAD " TEST_BIN "/.libs/remote_fs.so\" "

/* Formats that take the monitor and the scenario. The first needs no launcher. */
#define ALONE ON_NODE MPITARE " record --force -m %s -o remote -- " SCENARIOS " %s"
#define IN_PAIR DEFAULT_MPIEXEC " -n 2 " ALONE

#define WHEN_HANGING " & while ! test -e hanging && kill -0 $!; do sleep 0.02; done; "

static void enter(void)
{
    scratch_enter();
    run_ok("mkdir node && ln -s remote out");
}

TestSuite(staging, .init = enter, .fini = scratch_leave);

static void wipe_node(void)
{
    run_ok("rm -r node && mkdir node");
}

static long shown_sends(void)
{
    return strtol(run_ok(MPITARE " show out --format csv > shown && "
                                 "awk -F, '$2 == \"MPI_Send\" { n += $3 } END { print n }' shown")
                      .out,
                  NULL, 10);
}

Test(staging, a_finished_run_leaves_whole_files_and_nothing_else)
{
    static const char *const monitors[] = {
        "trace", "trace:buffer=64k+profile", "trace:to=thread", "trace:to=online", "count",
    };
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        cr_assert_str_empty(run_ok(IN_PAIR, monitors[index], "bursts").err);
        cr_assert_str_empty(run_ok("ls node; find remote/ -type l").out);
        cr_assert_eq(shown_sends(), 600000, "%s", monitors[index]);
        cr_assert_null(strstr(run_ok(MPITARE " show out").err, "incomplete"));
    }
}

Test(staging, threads_and_rings_arrive_whole)
{
    run_ok(IN_PAIR, "trace:buffer=64k", "threads");
    expect_messages(200, true);
    run_ok(ALONE, "trace:to=ring,buffer=64k", "bursts");
    /* Seven of its eight parts are full, of calls that take 4 to 8 bytes. */
    long sends = shown_sends();
    cr_assert(sends > 6000 && sends < 16384, "%ld sends", sends);
}

Test(staging, with_no_folder_to_stage_in_the_run_is_recorded_in_place)
{
    struct run outcome = run_ok("rmdir node && " IN_PAIR, "trace", "plain");
    assert_contains(outcome.err, "recording in place");
    cr_assert_eq(count_warnings(outcome.err), 1);
    expect_messages(6, true);
}

Test(staging, what_cannot_be_moved_stays_and_is_read_where_it_is)
{
    struct run outcome = run_ok("REMOTE_FULL=1 " ALONE, "trace", "bursts");
    assert_contains(outcome.err, "quota");
    cr_assert_eq(count_warnings(outcome.err), 1);
    cr_assert_eq(shown_sends(), 300000);
}

Test(staging, sigterm_leaves_every_finished_call)
{
    run(IN_PAIR WHEN_HANGING "kill $!; wait", "trace", "hangs");
    wipe_node();
    expect_rows(2, ROWS({EACH, "Init", 1, 0}, BOUNCES(100)));
    expect_messages(200, false);
}

Test(staging, calls_arrive_while_the_program_makes_no_more)
{
    static const char *const monitors[] = {"trace", "profile"};
    for (size_t index = 0; index < 2; index++) {
        run("rm -f hanging; " IN_PAIR WHEN_HANGING "rm remote/*.staged; until " MPITARE
            " show out --format csv | grep -c ',MPI_\\(Send\\|Recv\\),100,' | grep -qx 4; do "
            "sleep 0.02; done; rm -r node; cp -r remote seen; kill -KILL $!; wait",
            monitors[index], "hangs");
        run_ok("mkdir node && rm -r remote && mv seen remote");
        expect_rows(2, ROWS({EACH, "Init", 1, 0}, BOUNCES(100)));
    }
}

Test(staging, a_killed_run_is_read_from_the_node_while_that_has_it)
{
    run(IN_PAIR, "trace", "is_killed");
    expect_messages(200, false);
    wipe_node();
    assert_contains(run_ok(MPITARE " show out").err, "/node/mpitare-");
    run_ok(IN_PAIR, "trace", "plain");
    cr_assert_str_eq(run_ok("ls remote").out, "rank-0.mpitare\nrank-1.mpitare\n");
}

Test(staging, a_kill_in_the_middle_of_any_move_leaves_a_recording_that_opens)
{
    static const char *const monitors[] = {"trace:buffer=64k+count", "trace:to=ring,buffer=64k"};
    const char *asked = getenv("MPITARE_TRIALS");
    long trials = asked ? strtol(asked, NULL, 10) : 8, killed = 0;
    for (long trial = 0; trial < 2 * trials; trial++) {
        struct run outcome =
            run("REMOTE_KILL_AT=%ld " ALONE, 1 + trial / 2, monitors[trial % 2], "bursts");
        killed += outcome.status == 128 + SIGKILL;
        wipe_node();
        cr_assert_leq(shown_sends(), 300000);
    }
    cr_assert_gt(killed, 0);
}

Test(staging, the_programs_own_handlers_act_as_they_would_and_the_calls_are_saved_first)
{
    static const struct {
        const char *scenario, *out;
        int status;
    } cases[] = {
        {"survives_by_an_early_handler", "", 128 + SIGKILL},
        {"exits_in_a_late_handler", "", 9},
        {"chains_and_then_restores", "survived\n", 128 + SIGTERM},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct run outcome = run(ALONE, "trace", cases[index].scenario);
        cr_assert_eq(outcome.status, cases[index].status, "%s: %s", cases[index].scenario,
                     outcome.err);
        cr_assert_str_eq(outcome.out, cases[index].out);
        wipe_node();
        cr_assert_eq(shown_sends(), 100, "%s", cases[index].scenario);
    }
    run_ok(ALONE, "trace", "ignores_termination");
}

/* Each write sleeps for 10 ms or more inside a probe, however fast or busy the machine is. */
Test(staging, moving_is_tare)
{
    static const char *const monitors[] = {"trace", "profile", "count", "sample"};
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        double writes =
            strtod(run_ok("REMOTE_SLOW=1 " ALONE, monitors[index], "outlasts_a_move").out, NULL);
        json_t *result = run_json(MPITARE " correct --format json out");
        double tare_s = document_number(result, "tare_s");
        cr_assert(writes > 0 && tare_s > 0.0099 * writes, "%s: %g s for %g writes", monitors[index],
                  tare_s, writes);
        json_decref(result);
    }
}
