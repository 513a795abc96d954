#include "tests/monitor/subject.h"

TestSuite(sinks, .init = scratch_enter, .fini = scratch_leave);

Test(sinks, every_destination_keeps_the_answer_and_every_call)
{
    static const char *const destinations[] = {
        "map",
        "end",
        "full",
        "thread",
        "collective",
        "call",
        "online",
#ifdef HAVE_ZSTD
        "thread,compress=zstd",
        "online,compress=zstd",
#endif
    };
    const char *answer = run_ok(LAUNCH SUBJECT " 30000").out;
    for (size_t index = 0; index < sizeof destinations / sizeof *destinations; index++) {
        char monitor[64];
        snprintf(monitor, sizeof monitor, "trace:buffer=64k,to=%s", destinations[index]);
        struct run result = run_ok(RECORD_SUBJECT " 30000", monitor);
        cr_assert_str_eq(result.out, answer, "%s", monitor);
        cr_assert_str_empty(result.err, "%s: %s", monitor, result.err);
        expect_rounds(30000);
        expect_messages(60000, true);
    }
}

Test(sinks, messages_whose_tags_never_repeat_are_all_matched)
{
    run_ok(RECORD_SUBJECT " 20000 tags", "trace");
    expect_rounds(20000);
    expect_messages(40000, true);
}

Test(sinks, a_write_after_every_call_keeps_every_empty_poll)
{
    run_ok(RECORD_SUBJECT " 300 poll", "trace:to=call");
    cr_assert_str_eq(shown("", "MPI_Iprobe", "3"), "300\n300\n");
}

Test(sinks, online_leaves_one_file_for_the_node)
{
    run_ok(RECORD_SUBJECT " 100", "trace:to=online");
    cr_assert_str_eq(run_ok("ls out").out, "node-0.mpitare\n");
}

Test(sinks, a_rank_that_cannot_queue_for_the_collector_writes_its_own_file)
{
    run_ok(RECORD_SUBJECT "_short_queue 100", "trace:to=online");
    assert_contains(run_ok("ls out").out, "node-0.mpitare\nrank-");
    expect_rounds(100);
}

Test(sinks, compression_shrinks_a_trace)
{
#ifndef HAVE_ZSTD
    cr_skip_test("built without zstd");
#endif
    /* How well real times compress depends on the machine's jitter. */
    run_ok(RECORD_SUBJECT "_simulated_clock 50000", "trace:clock=monotonic,to=full");
    long long plain_bytes = recorded_bytes();
    run_ok(RECORD_SUBJECT "_simulated_clock 50000", "trace:clock=monotonic,to=full,compress=zstd");
    cr_assert_lt(recorded_bytes(), plain_bytes * 3 / 4);
}

Test(sinks, a_ring_keeps_only_the_last_calls_even_when_killed)
{
    static const char *const endings[] = {"", "kill"};
    for (size_t index = 0; index < 2; index++) {
        run(RECORD_SUBJECT " 100000 %s", "trace:to=ring,buffer=64k", endings[index]);
        cr_assert_lt(recorded_bytes(), 2 * 80 << 10);
        long sends = strtol(shown("", "^0,MPI_Send,", "3"), NULL, 10);
        cr_assert(sends > 2000 && sends < 8192, "%ld sends", sends);
        cr_assert_str_empty(shown("", "MPI_Comm_rank", "3"));
        run_ok(MPITARE " correct out");
    }
}

Test(sinks, a_buffer_is_written_when_its_rank_aborts)
{
    run(RECORD_SUBJECT " 500 abort", "trace:to=end");
    cr_assert_str_eq(shown("", "^0,MPI_Send,", "3"), "500\n");
}

/* These two spend much of their time between chunks. */
Test(sinks, a_signal_handler_may_exit_in_the_middle_of_a_write)
{
    static const char *const monitors[] = {"trace:to=call", "trace:buffer=64k"};
    for (size_t index = 0; index < 4; index++) {
        run(RECORD_SUBJECT " 500 alarm", monitors[index % 2]);
        cr_assert_str_eq(shown("", "^0,MPI_Send,", "3"), "500\n");
    }
}

Test(sinks, tallies_outlive_a_kill)
{
    run(RECORD_SUBJECT " 500 kill", "profile");
    cr_assert_str_eq(shown("", "^0,MPI_Send,", "3,4"), "500,2000\n");
}

Test(sinks, staged_files_are_moved_at_the_end)
{
    run_ok(RECORD_SUBJECT " 1000", "trace:stage=local");
    cr_assert_str_empty(run_ok("ls local; find out -type l").out);
    expect_rounds(1000);
}

Test(sinks, a_killed_run_links_to_its_staged_files)
{
    run(RECORD_SUBJECT " 500 kill", "trace:stage=local");
    assert_contains(run_ok("readlink out/rank-0.mpitare.staged").out, "/local/mpitare-");
    cr_assert_str_eq(shown("", "^0,MPI_Send,", "3"), "500\n");
}
