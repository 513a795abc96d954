/* One rule each, on a few calls. A probe of 10 us that is waited for shows as 10 us of tare. */
#include "tests/replay/stage.h"

TestSuite(replay_rules, .init = scratch_enter, .fini = stage_forget);

Test(replay_rules, a_probe_passes_to_a_waiting_receiver_and_vanishes_in_its_own_wait)
{
    stage_begin(2);
    stage_call(0, 10 * US, 50 * US, 51 * US, SEND(1));
    stage_call(1, 30 * US, 30 * US, 52 * US, RECEIVE(0));
    stage_end();
    assert_near(staged_tare_ns(1), 10 * US, 1);
    cr_assert_eq(corrected(STAGED)->doubts.count, 0);
}

Test(replay_rules, an_early_message_that_becomes_late_is_waited_for)
{
    stage_begin(2);
    stage_call(0, 0, 20 * US, 21 * US, SEND(1));
    stage_call(1, 30 * US, 30 * US, 31 * US, RECEIVE(0));
    stage_end();
    assert_near(staged_tare_ns(1), 10 * US, 1);
    cr_assert_eq(corrected(STAGED)->unobserved_transfers, 1);
}

static void stage_late_receiver(enum action action, uint64_t bytes)
{
    stage_begin(2);
    stage_call(0, 0, 1 * US, 52 * US, staged("MPI_Send", action, 1, bytes));
    stage_call(1, 10 * US, 50 * US, 52 * US, staged("MPI_Recv", ACTION_RECEIVE, 0, bytes));
    stage_end();
}

Test(replay_rules, only_synchronous_and_large_sends_wait_for_their_receiver)
{
    stage_late_receiver(ACTION_SEND, 8);
    assert_near(staged_tare_ns(0), 0, 1);
    stage_late_receiver(ACTION_BUFFERED_SEND, 1 << 20);
    assert_near(staged_tare_ns(0), 0, 1);
    stage_late_receiver(ACTION_SYNCHRONOUS_SEND, 8);
    assert_near(staged_tare_ns(0), 10 * US, 1);
    stage_late_receiver(ACTION_SEND, 1 << 20);
    assert_near(staged_tare_ns(0), 10 * US, 1);
}

Test(replay_rules, a_large_send_that_ends_before_its_receive_shows_the_eager_limit)
{

    stage_begin(2);
    struct operation send = staged("MPI_Send", ACTION_SEND, 1, 1 << 20);
    struct operation receive = staged("MPI_Recv", ACTION_RECEIVE, 0, 1 << 20);
    stage_call(1, 0, 1 * US, 2 * US, LOCAL);
    stage_call(0, 0, 3 * US, 9 * US, send);
    stage_call(1, 0, 20 * US, 21 * US, receive);
    stage_call(1, 0, 45 * US, 52 * US, receive);
    stage_call(0, 30 * US, 50 * US, 51 * US, send);
    stage_end();
    assert_near(staged_tare_ns(0), 30 * US, 1);
}

Test(replay_rules, a_broadcasts_root_waits_for_nobody)
{
    stage_begin(2);
    stage_call(1, 0, 40 * US, 52 * US, staged("MPI_Bcast", ACTION_ROOT_TO_ALL, 0, 8));
    stage_call(0, 30 * US, 50 * US, 51 * US, staged("MPI_Bcast", ACTION_ROOT_TO_ALL, 0, 8));
    stage_end();
    assert_near(staged_tare_ns(0), 30 * US, 1);
}

Test(replay_rules, a_collective_that_was_not_waited_for_is_no_dependency)
{
    for (uint32_t flags = 0; flags <= OPERATION_LOOSE; flags += OPERATION_LOOSE) {
        stage_begin(2);
        struct operation call =
            with(staged("MPI_Alltoallv", ACTION_ALL_TO_ALL, PEER_NONE, flags ? 8 : 0), flags, 0);
        stage_call(0, 0, 40 * US, 41 * US, call);
        stage_call(1, 30 * US, 50 * US, 51 * US, call);
        stage_end();
        assert_near(staged_tare_ns(1), 30 * US, 1);
        cr_assert_eq(corrected(STAGED)->clock_repairs, 0);
        cr_assert_eq(corrected(STAGED)->unmatched_collectives, 0);
    }
}

static void stage_polling(uint64_t period_ns)
{
    stage_begin(2);
    struct operation test = staged("MPI_Test", ACTION_WAIT, PEER_NONE, 0);
    stage_call(0, 40 * US, 100 * US, 101 * US, SEND(1));
    stage_call(1, 0, 0, 0, IRECV(0, 0, 1));
    for (uint64_t ns = period_ns; ns <= 100 * US; ns += period_ns)
        stage_call(1, 0, ns, ns, with(test, OPERATION_POLL | OPERATION_EMPTY, 0));
    stage_call(1, 0, 100 * US + period_ns, 100 * US + period_ns, with(test, OPERATION_POLL, 0),
               with(staged("MPI_Test", ACTION_COMPLETION, 0, 8), 0, 1));
    stage_end();
}

Test(replay_rules, quick_polls_are_a_wait_and_polls_between_work_are_not)
{
    stage_polling(50);
    assert_near(staged_tare_ns(1), 40 * US, 1);
    stage_polling(10 * US);
    assert_near(staged_tare_ns(1), 0, 1);
}

/* Rank 1 computes for 40 pieces, and polls `burst` times after each. A probe made rank 0 late. */
static void stage_polls_between_work(uint64_t piece_ns, uint64_t burst, enum action action)
{
    stage_begin(2);
    struct operation poll = staged("MPI_Poll", action, 0, 8);
    uint64_t ns = 0;
    if (action == ACTION_WAIT)
        stage_call(1, 0, 0, 0, IRECV(0, 0, 1));
    for (uint64_t index = 0; index < 40 * burst; index++) {
        ns += index % burst ? 0 : piece_ns;
        stage_call(1, 0, ns, ns + 20, with(poll, OPERATION_POLL | OPERATION_EMPTY, 0));
        ns += 20;
    }
    stage_call(0, ns - 10, ns - 10, ns, SEND(1));
    struct operation ending[] = {with(poll, OPERATION_POLL, 0),
                                 with(staged("MPI_Poll", ACTION_COMPLETION, 0, 8), 0, 1)};
    stage_operations(1, 0, ns, ns + 20, ending, action == ACTION_WAIT ? 2 : 1);
    stage_end();
}

Test(replay_rules, computation_between_polls_is_never_taken_for_a_wait)
{
    static const uint64_t pieces_ns[] = {300, 1000, 1900, 50 * US, 5000 * US};
    static const uint64_t bursts[] = {1, 2, 8, 9, 100, 1000};
    for (size_t piece = 0; piece < sizeof pieces_ns / sizeof *pieces_ns; piece++)
        for (size_t burst = 0; burst < sizeof bursts / sizeof *bursts; burst++) {
            stage_polls_between_work(pieces_ns[piece], bursts[burst],
                                     (piece + burst) % 2 ? ACTION_WAIT : ACTION_PROBE);
            cr_assert_geq(corrected(STAGED)->net_s * 1e9 + 1, (double)(40 * pieces_ns[piece]),
                          "pieces of %ju ns, bursts of %ju", (uintmax_t)pieces_ns[piece],
                          (uintmax_t)bursts[burst]);
        }
}

Test(replay_rules, the_interval_spans_both_readings_of_a_slow_polling_loop)
{
    stage_polls_between_work(US, 1, ACTION_WAIT);
    cr_assert_gt(corrected(STAGED)->net_s, 40e-6);
    cr_assert_lt(corrected(STAGED)->net_low_s, 2e-6);
    stage_polls_between_work(60, 1, ACTION_WAIT);
    cr_assert_lt(corrected(STAGED)->net_s, 40 * 30e-9);
    cr_assert_gt(corrected(STAGED)->net_high_s, 40 * 58e-9);
    stage_polls_between_work(50 * US, 8, ACTION_WAIT);
    cr_assert_gt(corrected(STAGED)->net_low_s, 40 * 49e-6);
}

/* The message came during rank 1's probe. Bare, the test would have failed, and the work gone on.
 */
Test(replay_rules, a_test_that_only_the_monitor_made_succeed_is_doubted)
{
    stage_begin(2);
    struct operation test = with(staged("MPI_Test", ACTION_WAIT, PEER_NONE, 0), OPERATION_POLL, 0);
    stage_call(0, 0, 40 * US, 41 * US, SEND(1));
    stage_call(1, 0, 0, 0, IRECV(0, 0, 1));
    stage_call(1, 40 * US, 50 * US, 50 * US, test,
               with(staged("MPI_Test", ACTION_COMPLETION, 0, 8), 0, 1));
    stage_call(1, 0, 100 * US, 100 * US, LOCAL);
    stage_end();
    const struct correction *result = corrected(STAGED);
    assert_ns(result->net_s, 90 * US);
    cr_assert(result->net_low_s <= 60e-6 && has_doubt(result, "polling"));
}

Test(replay_rules, a_look_at_a_request_waits_for_its_message_and_leaves_it_to_be_taken)
{
    stage_begin(2);
    stage_call(1, 0, 1 * US, 2 * US, IRECV(0, 0, 1));
    stage_call(0, 10 * US, 50 * US, 51 * US, SEND(1));
    stage_call(1, 0, 3 * US, 52 * US,
               with(staged("MPI_Request_get_status", ACTION_PEEK_REQUEST, PEER_NONE, 0), 0, 1));
    stage_call(1, 0, 60 * US, 61 * US, WAIT(0, 0, 1));
    stage_end();
    assert_near(staged_tare_ns(1), 10 * US, 1);
    cr_assert_eq(corrected(STAGED)->messages, 1);
    cr_assert_eq(corrected(STAGED)->unmatched, 0);
}

Test(replay_rules, a_wildcard_posted_first_takes_the_first_message)
{
    stage_begin(2);
    stage_call(1, 0, 1 * US, 2 * US, IRECV(PEER_ANY, OPERATION_ANY_SOURCE, 1));
    stage_call(1, 0, 3 * US, 4 * US, IRECV(0, 0, 2));
    stage_call(0, 10 * US, 20 * US, 21 * US, SEND(1));
    stage_call(1, 0, 5 * US, 22 * US, WAIT(0, 0, 1));
    stage_call(0, 10 * US, 60 * US, 61 * US, SEND(1));
    stage_call(1, 0, 23 * US, 62 * US, WAIT(0, 0, 2));
    stage_end();
    assert_near(staged_tare_ns(1), 20 * US, 1);
    cr_assert_eq(corrected(STAGED)->messages, 2);
    cr_assert_eq(corrected(STAGED)->doubts.count, 0);
}

Test(replay_rules, a_cancelled_receive_takes_no_message)
{
    stage_begin(2);
    stage_call(1, 0, 1 * US, 2 * US, IRECV(0, 0, 1));
    stage_call(1, 0, 3 * US, 4 * US, WAIT(0, OPERATION_CANCELLED, 1));
    stage_call(1, 0, 5 * US, 6 * US, IRECV(0, 0, 1));
    stage_call(1, 0, 7 * US, 8 * US, staged("MPI_Cancel", ACTION_LOCAL, PEER_NONE, 0));
    stage_call(1, 0, 8 * US, 9 * US,
               with(staged("MPI_Request_free", ACTION_FREE_REQUEST, PEER_NONE, 0), 0, 1));
    stage_call(1, 0, 10 * US, 22 * US, RECEIVE(0));
    stage_call(0, 5 * US, 20 * US, 21 * US, SEND(1));
    stage_end();
    assert_near(staged_tare_ns(1), 5 * US, 1);
    cr_assert_eq(corrected(STAGED)->unmatched, 0);
}

Test(replay_rules, a_lock_waits_for_its_holder)
{
    stage_begin(3);
    struct operation lock = with(staged("MPI_Win_lock", ACTION_LOCK, 2, 0), OPERATION_EXCLUSIVE, 0);
    stage_call(0, 0, 1 * US, 2 * US, lock);
    stage_call(1, 0, 5 * US, 52 * US, lock);
    stage_call(0, 10 * US, 50 * US, 51 * US, staged("MPI_Win_unlock", ACTION_UNLOCK, 2, 0));
    stage_end();
    assert_near(staged_tare_ns(1), 10 * US, 1);
}

Test(replay_rules, a_flush_waits_for_its_target_to_enter_mpi)
{
    stage_begin(2);
    stage_call(0, 0, 5 * US, 52 * US, staged("MPI_Win_flush", ACTION_FLUSH, 1, 0));
    stage_call(1, 10 * US, 50 * US, 60 * US, SEND(PEER_NULL));
    stage_end();
    assert_near(staged_tare_ns(0), 10 * US, 1);
}

Test(replay_rules, the_main_thread_joins_its_workers)
{
    struct stage_setting *setting = stage_begin(1);
    stage_call(0, 1 * US, 1 * US, 2 * US, LOCAL);
    stage_call(0, 0, 100 * US, 101 * US, LOCAL);
    for (setting->thread = 1; setting->thread < 3; setting->thread++)
        stage_call(0, setting->thread * US * 10, 98 * US, 99 * US, LOCAL);
    stage_end();
    assert_near(staged_tare_ns(0), 11 * US, 1);
}

Test(replay_rules, receives_that_wait_for_each_other_end)
{
    stage_begin(2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        stage_call(rank, US, 10 * US, 20 * US, RECEIVE(1 - (int32_t)rank));
        stage_call(rank, US, 30 * US, 31 * US, SEND(1 - (int32_t)rank));
    }
    stage_call(0, 0, 40 * US, 41 * US, staged("MPI_Barrier", ACTION_ALL_TO_ALL, PEER_NONE, 0));
    stage_end();
    const struct correction *result = corrected(STAGED);
    cr_assert_eq(result->unmatched, 4);
    cr_assert_eq(result->unmatched_collectives, 1);
    cr_assert_str_eq(result->doubts.items[0].kind, "unmatched");
    assert_ns(result->net_high_s, result->gross_s * 1e9);
}

Test(replay_rules, sends_that_nobody_receives_are_given_up)
{
    stage_begin(2);
    struct operation send = SEND(1);
    uint64_t count = MATCH_MAX_IN_FLIGHT + 20000;
    for (uint64_t index = 0; index < count; index++)
        stage_operations(0, 0, index * 10, index * 10 + 5, &send, 1);
    stage_end();
    const struct correction *result = corrected(STAGED);
    cr_assert_eq(result->unmatched, count);
    cr_assert(has_doubt(result, "overflow"));
}

Test(replay_rules, a_send_taken_during_a_pause_does_not_shift_later_pairs)
{
    stage_begin(2);
    stage_call(1, 0, 1 * US, 2 * US, staged("MPI_Pcontrol", ACTION_PAUSE, PEER_NONE, 0));
    stage_call(0, 0, 10 * US, 11 * US, SEND(1));
    stage_call(1, 0, 20 * US, 21 * US, staged("MPI_Pcontrol", ACTION_RESUME, PEER_NONE, 0));
    stage_call(1, 0, 22 * US, 52 * US, RECEIVE(0));
    stage_call(0, 10 * US, 50 * US, 51 * US, SEND(1));
    stage_end();
    assert_near(staged_tare_ns(1), 10 * US, 1);
    cr_assert_str_eq(corrected(STAGED)->doubts.items[0].kind, "paused");
}

Test(replay_rules, rings_filters_and_ungauged_calls_are_named_first)
{
    static const char *const kinds[] = {"ring", "filtered", "ungauged"};
    for (size_t index = 0; index < 3; index++) {
        struct stage_setting *setting = stage_begin(1);
        setting->lost_start = index == 0;
        setting->begin_flags = index == 1 ? BEGIN_FILTERED : 0;
        stage_call(0, US, 50 * US, 60 * US, with(LOCAL, index == 2 ? OPERATION_UNGAUGED : 0, 0));
        stage_end();
        const struct correction *result = corrected(STAGED);
        cr_assert_str_eq(result->doubts.items[0].kind, kinds[index]);
        cr_assert(index == 1 || result->net_low_s < result->net_s - 4e-6);
    }
}

Test(replay_rules, a_race_that_the_tare_decided_is_named)
{
    for (uint64_t probe_ns = US; probe_ns <= 20 * US; probe_ns += 19 * US) {
        stage_begin(3);
        stage_call(1, 0, 20 * US, 21 * US, SEND(0));
        stage_call(2, probe_ns, 30 * US, 31 * US, SEND(0));
        stage_call(0, 0, 1 * US, 22 * US, with(RECEIVE(1), OPERATION_ANY_SOURCE, 0));
        stage_call(0, 0, 23 * US, 32 * US, with(RECEIVE(2), OPERATION_ANY_SOURCE, 0));
        stage_end();
        cr_assert_eq(has_doubt(corrected(STAGED), "race"), probe_ns > 10 * US);
    }
}

/* The message takes 21 us, of which the receive shows only its last. Its probe hid the rest. */
Test(replay_rules, a_transfer_that_was_never_observed_comes_from_the_table_or_widens_the_interval)
{
    stage_begin(2);
    stage_call(0, 0, 10 * US, 11 * US, staged("MPI_Bsend", ACTION_BUFFERED_SEND, 1, 65536));
    stage_call(1, 50 * US, 60 * US, 61 * US, staged("MPI_Recv", ACTION_RECEIVE, 0, 65536));
    stage_end();
    cr_assert_gt(corrected(STAGED)->net_high_s, 31e-6);
    json_t *table = json_pack("{ss si s{ss} s[] s[{ss s[{si sf} {si sf}]}]}", "format",
                              "mpitare-table", "version", 1, "conditions", "processor", "another",
                              "monitors", "network", "placement", "shared_cache", "transfers",
                              "bytes", 8, "time_ns", 300.0, "bytes", 65536, "time_ns", 21000.0);
    cr_assert_eq(json_dump_file(table, "table.json", 0), 0);
    json_decref(table);
    json_t *result = run_json(MPITARE " correct " STAGED " --table table.json --format json");
    assert_ns(json_number_value(json_object_get(result, "net_s")), 31 * US);
    json_decref(result);
    assert_contains(run_ok(MPITARE " correct " STAGED " --table table.json").out,
                    "Caution: The table is from another machine");
    cr_assert_eq(run(MPITARE " correct " STAGED " --table absent.json").status, 2);
}

Test(replay_rules, pairs_of_different_sizes_are_doubted)
{
    stage_begin(2);
    stage_call(0, 0, 10 * US, 11 * US, staged("MPI_Send", ACTION_SEND, 1, 16));
    stage_call(1, 0, 10 * US, 12 * US, RECEIVE(0));
    stage_end();
    cr_assert(has_doubt(corrected(STAGED), "mismatched"));
}

/* Each receive ends `rest_ns` after its message was sent. */
static bool doubts_cores(uint64_t bytes, uint64_t rest_ns)
{
    stage_begin(2);
    for (uint64_t ns = 0; ns < 50000 * US; ns += 5000 * US) {
        stage_call(0, 0, ns + 2000 * US, ns + 2001 * US, staged("MPI_Send", ACTION_SEND, 1, bytes));
        stage_call(1, 0, ns + 1 * US, ns + 2001 * US + (ns < 25000 * US ? 0 : rest_ns),
                   staged("MPI_Recv", ACTION_RECEIVE, 0, bytes));
    }
    stage_end();
    return has_doubt(corrected(STAGED), "stalled");
}

Test(replay_rules, small_receives_that_go_on_long_after_their_sends_show_a_lost_core)
{
    cr_assert(doubts_cores(8, 2000 * US));
    cr_assert_not(doubts_cores(8, 0), "a long wait is no stall");
    cr_assert_not(doubts_cores(10 << 20, 2000 * US), "nor is a long transfer");
}
