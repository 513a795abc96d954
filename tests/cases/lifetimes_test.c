/* The monitor is never in the way, and says what it could not see. */
#include "tests/cases/expect.h"

#include "core/files/document.h"

#include <stdlib.h>

TestSuite(cases_lifetimes, .init = scratch_enter, .fini = scratch_leave);

/* One rank of a launch that gives each its own command. A format that takes the monitor. */
#define ONE_RANK " -n 1 " MPITARE " record --force -m %s -o out -- " SCENARIOS

static void skip_unless_it_runs_bare(int ranks, const char *scenario)
{
    skip_unless_mpi_has(scenario);
    if (run(DEFAULT_MPIEXEC " -n %d " SCENARIOS " %s", ranks, scenario).status != 0)
        cr_skip_test("this MPI cannot run %s, even with no monitor", scenario);
}

/* Like any call from a callback, the send is not recorded. */
Test(cases_lifetimes, a_message_sent_inside_finalize_arrives)
{
    static const char *const monitors[] = {
        "null",    "count", "order", "trace:to=online", ("preload:" TEST_BIN "/.libs/busy_tool.so"),
        "profile", "trace"};
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++)
        run_ok("rm -rf out && " RECORD SCENARIOS " sends_inside_finalize", 2, monitors[index]);
    expect_rows(2, ROWS(INIT_AND_FINALIZE, {1, "Recv", 1, 0}));
    json_t *result = run_json(MPITARE " correct --format json out");
    cr_assert(json_is_true(json_object_get(result, "complete")));
    cr_assert_eq(document_count(result, "unmatched"), 1);
    json_decref(result);
}

Test(cases_lifetimes, one_rank_alone_may_open_a_session_first)
{
    skip_unless_mpi_has("session_around_world");
    run_ok(DEFAULT_MPIEXEC ONE_RANK " session_around_world : -n 1 env OPENS_SESSION=1 " MPITARE
                                    " record --force -m %s -o out -- " SCENARIOS
                                    " session_around_world",
           "trace:to=online", "trace:to=online");
    expect_rows(2, ROWS(INIT_AND_FINALIZE, BOUNCES(3), {1, "Session_init", 1, 0},
                        {1, "Session_finalize", 1, 0}));
    expect_messages(6, true);
}

Test(cases_lifetimes, a_session_that_closes_before_mpi_init_does_not_end_the_recording)
{
    skip_unless_it_runs_bare(2, "session_before_world");
    expect_scenario(2, "session_before_world",
                    ROWS({EACH, "Session_init", 1, 0}, INIT_AND_FINALIZE, BOUNCES(3)), 6);
}

Test(cases_lifetimes, a_lone_rank_may_use_only_a_session_of_its_own)
{
    skip_unless_it_runs_bare(1, "session_of_one");
    run_ok(RECORD SCENARIOS " session_of_one", 1, "trace");
    expect_messages(0, true);
}

Test(cases_lifetimes, a_session_after_finalize_is_said_to_be_missing)
{
    skip_unless_it_runs_bare(2, "session_after_world");
    assert_contains(run_ok(RECORD SCENARIOS " session_after_world", 2, "trace").err,
                    "MPI_Session_init opened MPI again");
    expect_messages(6, false);
}

Test(cases_lifetimes, spawned_children_are_said_not_to_be_recorded)
{
    skip_unless_it_runs_bare(1, "spawns");
    for (const char *const *monitor = (const char *[]){"count", "trace", NULL}; *monitor;
         monitor++) {
        assert_contains(run_ok(DEFAULT_MPIEXEC ONE_RANK " spawns", *monitor).err, "MPI_Comm_spawn");
        struct run shown = run_ok(MPITARE " show out");
        assert_contains(shown.err, "children that rank 0 reached through MPI_Comm_spawn are not");
        assert_contains(shown.err, "incomplete");
    }
}

/* On the simulated clock, the wait passes at once. */
Test(cases_lifetimes, ranks_with_no_monitor_are_named)
{
    struct run outcome = run(
        DEFAULT_MPIEXEC " -n 1 " SCENARIOS " barriers : -n 1 " MPITARE " record -o out -- " TEST_BIN
                        "/subject_simulated_clock : -n 1 " SCENARIOS
                        " barriers 2>said & until grep -q mpitare said || ! kill -0 $!; do "
                        "sleep 0.02; done; kill $!; wait; cat said");
    assert_contains(outcome.out, "no monitor has started on ranks 0,2: rank 1 has waited 20 s");
}

Test(cases_lifetimes, a_rank_whose_monitor_kept_less_is_named_and_incomplete)
{
    struct run outcome =
        run_ok(DEFAULT_MPIEXEC ONE_RANK " plain :" ONE_RANK " plain", "trace", "count");
    assert_contains(outcome.err, "rank 0 runs under 'trace', and rank 1 under 'count'");
    cr_assert_eq(count_warnings(outcome.err), 1);
    struct run shown = run_ok(MPITARE " show out");
    assert_contains(shown.err, "rank 0 ran under 'trace', and rank 1 under 'count'");
    assert_contains(shown.err, "1 of 2 ranks is incomplete (rank 1: its calls are left out");
    assert_contains(run_ok(MPITARE " correct out").err, "the monitors are mixed");
}

Test(cases_lifetimes, sinks_that_act_together_do_not_wait_for_a_rank_with_another)
{
    run_ok(DEFAULT_MPIEXEC ONE_RANK " barriers :" ONE_RANK " barriers", "trace:to=collective",
           "trace:to=online");
    expect_rows(2, ROWS(INIT_AND_FINALIZE, {EACH, "Barrier", 3, 0}));
    expect_messages(0, true);
}

Test(cases_lifetimes, ranks_on_one_core_are_said_to_have_shared_it)
{
    run_ok("core=$(taskset -cp $$ | sed 's/.*[ ,-]//') && " DEFAULT_MPIEXEC
           " -n 2 taskset -c $core " MPITARE " record -o out -- " SCENARIOS " plain");
    assert_contains(run_ok(MPITARE " show out").err, "Ranks 0-1 shared core ");
    json_t *shown = run_json(MPITARE " show out --format json");
    const json_t *rank = json_array_get(json_object_get(shown, "ranks"), 1);
    cr_assert(*document_text(rank, "affinity") && !strpbrk(document_text(rank, "affinity"), ",-"));
    if (run("grep -qv ' 0$' /proc/self/schedstat").status == 0)
        cr_assert_geq(document_number(rank, "core_wait_s"), 0);
    json_decref(shown);
}

Test(cases_lifetimes, a_thread_with_a_small_stack_may_call_mpi)
{
    static const char *const monitors[] = {
        "trace:stack=8,buffer=64k,stage=node",
        "profile:by=site/peer+sample+order",
#ifdef HAVE_ZSTD
        "trace:to=full,buffer=64k,compress=zstd",
#endif
#ifdef HAVE_PAPI
        "counters:events=perf::TASK-CLOCK",
#endif
    };
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        run_ok(DEFAULT_MPIEXEC ONE_RANK " small_stack", monitors[index]);
        expect_rows(
            1, ROWS({0, "Init_thread", 1, 0}, {0, "Finalize", 1, 0}, {0, "Comm_size", 70000, 0}));
    }
}

Test(cases_lifetimes, new_tags_for_communicators_take_no_more_memory)
{
    const char *grown =
        run_ok(DEFAULT_MPIEXEC ONE_RANK " a_new_tag_for_each_communicator", "trace").out;
    cr_assert(*grown && strtol(grown, NULL, 10) < 18000, "%s bytes", grown);
}
