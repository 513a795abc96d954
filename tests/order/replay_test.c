#include "analysis/order/outcomes.h"
#include "tests/cases/expect.h"

/* A format that takes the monitor and the folder. */
#define RACE DEFAULT_MPIEXEC " -n 3 " MPITARE " record --force -m %s -o %s -- " TEST_BIN "/racer "

TestSuite(forced, .init = scratch_enter, .fini = scratch_leave);

static void expect_repeated(const char *recorder, const char *style)
{
    const char *recorded = run_ok(RACE "%s 2212112 strict", recorder, "first", style).out;
    cr_assert(!strncmp(recorded, "2212112 ", 8), "%s: %s", style, recorded);
    struct run replayed = run_ok(RACE "%s 2212112 loose", "count+replay:from=first", "out", style);
    cr_assert_str_eq(replayed.out, recorded, "%s: %s, not %s", style, replayed.out, recorded);
    cr_assert_str_empty(replayed.err, "%s: %s", style, replayed.err);
}

static const char *const styles[] = {"recv", "sendrecv", "iprobe",  "mprobe",
                                     "wait", "test",     "waitany", "testsome"};

Test(forced, an_order_recording_repeats_sources_choices_and_failed_polls)
{
    for (size_t index = 0; index < sizeof styles / sizeof *styles; index++)
        expect_repeated("order", styles[index]);
}

Test(forced, a_trace_does_the_same)
{
    for (size_t index = 0; index < sizeof styles / sizeof *styles; index++)
        expect_repeated("trace", styles[index]);
}

Test(forced, a_trace_of_a_replay_still_shows_the_wildcards_and_can_be_replayed)
{
    const char *recorded = run_ok(RACE "waitany 2121 strict", "order", "first").out;
    run_ok(RACE "waitany 2121 loose", "replay:from=first+trace", "out");
    expect_messages(4, true);
    cr_assert_str_eq(run_ok(RACE "waitany 2121 loose", "replay:from=out", "third").out, recorded);
}

Test(forced, a_program_that_departs_is_told_where_and_runs_free)
{
    static const char *const cases[][2] = {{"recv", "MPI_Recv"},
                                           {"iprobe", "MPI_Iprobe"},
                                           {"wait", "MPI_"},
                                           {"waitany", "MPI_"},
                                           {"barrier", "MPI_Irecv"}};
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        run_ok(RACE "%s 212 strict", "order", "first", cases[index][0]);
        struct run result =
            run_ok(RACE "%s 222 loose", "replay:from=first,patience=300", "out", cases[index][0]);
        char message[64];
        snprintf(message, sizeof message, "rank 0 departs from the recording in %s",
                 cases[index][1]);
        cr_assert(!strncmp(result.out, "222 ", 4), "%s", result.out);
        assert_contains(result.err, message);
        cr_assert_eq(count_warnings(result.err), 1, "%s", result.err);
    }
}

Test(forced, more_or_fewer_calls_than_recorded_are_departures)
{
    run_ok(RACE "recv 22 strict", "order", "first");
    assert_contains(run_ok(RACE "recv 222 loose", "replay:from=first", "out").err,
                    "no more such calls");
    assert_contains(run_ok(RACE "recv 2 loose", "replay:from=first", "out").err,
                    "the recording goes on");
}

Test(forced, flip_gives_one_race_its_other_winner_and_then_runs_free)
{
    static const char *const flipped_styles[] = {"recv", "waitany"};
    for (size_t index = 0; index < 2; index++) {
        const char *style = flipped_styles[index];
        bool one_won = run_ok(RACE "%s 12 planted", "trace", "first", style).out[0] == '1';
        struct run result =
            run_ok(RACE "%s 12 planted", "trace+replay:from=first,flip=1", "out", style);
        cr_assert_str_empty(result.err, "%s", result.err);
        struct outcomes *outcomes = outcomes_read("out", &(struct error){0});
        cr_assert_eq(outcomes->ranks[0].sources[index].source, one_won ? 2 : 1);
        outcomes_destroy(outcomes);
    }
}

Test(forced, what_cannot_be_replayed_is_refused_before_anything_is_replaced)
{
    static const char *const cases[][3] = {
        {"profile", "from=first", "does not hold the run's outcomes"},
        {"trace:skip=comm", "from=first", "no filter"},
        {"order", "from=first,order=net", "need the times of a whole trace"},
        {"trace", "from=first,flip=9", "there is no race 9"},
        {"trace", "from=first", "is the recording to replay"},
        {"trace", "from=absent", "absent"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        run_ok(RACE "recv 12 strict", cases[index][0], "first");
        struct run result =
            run(MPITARE " record --force -m replay:%s -o first -- true", cases[index][1]);
        cr_assert_eq(result.status, 2);
        assert_contains(result.err, cases[index][2]);
        run_ok("test -s first/rank-2.mpitare");
    }
}
