#include "tests/cases/expect.h"

TestSuite(cases_messages, .init = scratch_enter, .fini = scratch_leave);

Test(cases_messages, every_send_mode_is_a_message)
{
    expect_scenario(2, "send_modes",
                    ROWS(INIT_AND_FINALIZE, {0, "Send", 1, 4}, {0, "Ssend", 1, 8},
                         {0, "Buffer_attach", 1, 0}, {0, "Bsend", 1, 12},
                         {0, "Buffer_detach", 1, 0}, {0, "Rsend", 1, 16}, {1, "Irecv", 1, 0},
                         {1, "Recv", 3, 0}, {1, "Wait", 1, 0}, {EACH, "Sendrecv_replace", 1, 20}),
                    6);
    expect_received(1, "0:1:4 0:2:8 0:3:12 0:4:16 0:5:20");
}

Test(cases_messages, wildcards_with_ignored_statuses_keep_the_true_envelope)
{
    expect_scenario(3, "wildcards",
                    ROWS(INIT_AND_FINALIZE, {1, "Send", 3, 24}, {2, "Send", 3, 36},
                         {0, "Recv", 1, 0}, {0, "Sendrecv", 1, 0}, {0, "Irecv", 4, 0},
                         {0, "Wait", 1, 0}, {0, "Waitany", 1, 0}, {0, "Waitsome", 1, 0},
                         {0, "Waitall", 1, 0}),
                    6);
    expect_received(0, "1:11:8 1:1:4 1:21:12 2:12:12 2:22:16 2:2:8");
}

Test(cases_messages, proc_null_is_a_call_with_no_message_and_no_bytes)
{
    expect_scenario(2, "proc_null",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Send", 1, 0}, {EACH, "Recv", 1, 0},
                         {EACH, "Isend", 1, 0}, {EACH, "Irecv", 1, 0}, {EACH, "Send_init", 1, 0},
                         {EACH, "Start", 1, 0}, {EACH, "Waitall", 1, 0},
                         {EACH, "Request_free", 1, 0}, {EACH, "Probe", 1, 0},
                         {EACH, "Mprobe", 1, 0}, {EACH, "Mrecv", 1, 0}, {0, "Sendrecv", 1, 12},
                         {1, "Sendrecv", 1, 0}),
                    1);
}

Test(cases_messages, matched_probes_take_each_message_once)
{
    expect_scenario(2, "matched_probes",
                    ROWS(INIT_AND_FINALIZE, {0, "Send", 2, 20}, {1, "Mprobe", 1, 0},
                         {1, "Probe", 1, 0}, {1, "Improbe", 1, 0}, {1, "Imrecv", 1, 0},
                         {1, "Mrecv", 1, 0}, {1, "Wait", 1, 0}),
                    2);
    expect_received(1, "0:7:12 0:7:8");
}

Test(cases_messages, derived_types_and_short_messages_have_their_true_size)
{
    expect_scenario(2, "derived_types",
                    ROWS(INIT_AND_FINALIZE, {0, "Type_vector", 2, 0},
                         {EACH, "Type_contiguous", 1, 0}, {0, "Type_commit", 3, 0},
                         {0, "Type_free", 3, 0}, {0, "Send", 3, 48 + 40}, {0, "Send_init", 1, 0},
                         {0, "Start", 1, 12}, {EACH, "Wait", 1, 0}, {0, "Request_free", 1, 0},
                         {1, "Recv", 3, 0}, {1, "Type_commit", 1, 0}, {1, "Irecv", 1, 0},
                         {1, "Type_free", 1, 0}),
                    4);
    expect_received(1, "0:1:40 0:1:48 0:2:12 0:3:0");
}

Test(cases_messages, large_count_calls_are_recorded_past_32_bits)
{
    expect_scenario(2, "large_counts",
                    ROWS(INIT_AND_FINALIZE, {0, "Send_c", 1, 12}, {1, "Recv_c", 1, 0},
                         {EACH, "Isendrecv_c", 1, 16}, {EACH, "Wait", 1, 0},
                         {EACH, "Alltoallv_c", 1, 12}, {EACH, "Bcast_c", 1, 5000000000}),
                    3);
}

Test(cases_messages, a_bad_call_returns_its_error_and_moves_nothing)
{
    expect_scenario(2, "bad_calls",
                    ROWS(INIT_AND_FINALIZE, BOUNCES(1), {EACH, "Comm_set_errhandler", 2, 0},
                         {EACH, "Send", 4, 0}, {EACH, "Isend", 1, 0}, {EACH, "Recv", 1, 0},
                         {EACH, "Bcast", 1, 0}, {EACH, "Allreduce", 1, 0}, {EACH, "Wait", 1, 0}),
                    2);
}

Test(cases_messages, a_truncated_message_is_still_matched)
{
    expect_scenario(2, "truncated",
                    ROWS(INIT_AND_FINALIZE, BOUNCES(1), {EACH, "Comm_set_errhandler", 1, 0},
                         {0, "Send", 1, 16}, {1, "Recv", 1, 0}),
                    3);
}

static void expect_truncated(const struct operation *operation, int tag, bool is_truncated)
{
    cr_assert(operation->peer == 0 && operation->tag == tag, "tag %d", tag);
    cr_assert_eq(operation->flags & (OPERATION_TRUNCATED | OPERATION_FAILED),
                 is_truncated ? OPERATION_TRUNCATED : 0, "tag %d", tag);
}

Test(cases_messages, truncation_is_noted_on_the_receive_that_it_struck)
{
    run_ok(RECORD SCENARIOS " truncated_in_every_way", 2, "trace");
    struct operations receives = recorded_operations(1, ACTION_RECEIVE);
    cr_assert_eq(receives.count, 6);
    expect_truncated(&receives.items[0], 1, true);
    expect_truncated(&receives.items[4], 6, false);
    expect_truncated(&receives.items[5], 6, true);
    expect_truncated(recorded_operations(1, ACTION_MATCHED_RECEIVE).items, 2, true);
    struct operations completions = recorded_operations(1, ACTION_COMPLETION);
    cr_assert_eq(completions.count, 3);
    expect_truncated(&completions.items[0], 3, true);
    expect_truncated(&completions.items[1], 5, false);
    expect_truncated(&completions.items[2], 4, true);
}
