#include "tests/cases/expect.h"

#include "core/files/folder.h"

#include <stdlib.h>

TestSuite(cases_requests, .init = scratch_enter, .fini = scratch_leave);

Test(cases_requests, sends_that_share_a_handle_are_each_matched_once)
{
    expect_scenario(2, "shared_handles",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Isend", 8, 32}, {EACH, "Irecv", 8, 0},
                         {EACH, "Wait", 4, 0}, {EACH, "Waitall", 2, 0}),
                    16);
}

Test(cases_requests, null_and_inactive_ones_make_no_message)
{
    expect_scenario(2, "idle_requests",
                    ROWS(INIT_AND_FINALIZE, {0, "Send_init", 1, 0}, {1, "Recv_init", 1, 0},
                         {0, "Start", 1, 8}, {1, "Start", 1, 0}, {EACH, "Wait", 5, 0},
                         {EACH, "Test", 4, 0}, {EACH, "Request_get_status", 2, 0},
                         {EACH, "Waitall", 2, 0}, {EACH, "Testall", 2, 0}, {EACH, "Waitany", 2, 0},
                         {EACH, "Testany", 2, 0}, {EACH, "Waitsome", 2, 0},
                         {EACH, "Testsome", 2, 0}, {EACH, "Request_free", 1, 0}),
                    1);
}

Test(cases_requests, a_cancelled_receive_leaves_the_message_to_the_next)
{
    expect_scenario(2, "cancelled_receive",
                    ROWS(INIT_AND_FINALIZE, BOUNCES(1), {EACH, "Irecv", 2, 0},
                         {EACH, "Cancel", 2, 0}, {EACH, "Wait", 2, 0}, {EACH, "Barrier", 1, 0}),
                    2);
    struct operations cancels = recorded_operations(0, ACTION_CANCEL);
    struct operations receives = recorded_operations(0, ACTION_RECEIVE);
    cr_assert_eq(cancels.count, 2);
    for (size_t index = 0; index < 2; index++)
        cr_assert_eq(cancels.items[index].handle, receives.items[index].handle);
}

Test(cases_requests, freed_ones_still_carry_their_messages)
{
    expect_scenario(2, "freed_requests",
                    ROWS(INIT_AND_FINALIZE, BOUNCES(1), {0, "Isend", 1, 8}, {0, "Send", 1, 12},
                         {1, "Recv", 1, 0}, {1, "Irecv", 1, 0}, {EACH, "Request_free", 1, 0}),
                    4);
}

Test(cases_requests, persistent_ones_count_at_each_start)
{
    expect_scenario(2, "persistent",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Recv_init", 1, 0}, {EACH, "Send_init", 1, 0},
                         {EACH, "Ssend_init", 1, 0}, {EACH, "Startall", 3, 36},
                         {EACH, "Start", 2, 20}, {EACH, "Waitall", 4, 0},
                         {EACH, "Request_free", 3, 0}),
                    8);
    expect_received(0, "1:1:12 1:1:12 1:1:12 1:2:20");
}

Test(cases_requests, all_partitions_are_one_message)
{
    expect_scenario(2, "partitioned",
                    ROWS(INIT_AND_FINALIZE, {0, "Psend_init", 1, 0}, {1, "Precv_init", 1, 0},
                         {0, "Start", 2, 64}, {1, "Start", 2, 0}, {0, "Pready", 2, 0},
                         {0, "Pready_range", 2, 0}, {EACH, "Wait", 2, 0},
                         {EACH, "Request_free", 1, 0}),
                    2);
}

Test(cases_requests, a_spin_takes_little_room_and_keeps_every_poll)
{
    char *rest;
    const char *polls =
        run_ok(RECORD SCENARIOS " spinning", 2, "trace+delay:ns=2000000,only=MPI_Comm_size").out;
    long long tests = strtoll(polls, &rest, 10), probes = strtoll(rest, NULL, 10);
    expect_rows(2, ROWS(INIT_AND_FINALIZE, {0, "Comm_size", 100, 0}, {0, "Send", 2, 8},
                        {1, "Irecv", 1, 0}, {1, "Test", tests, 0}, {1, "Iprobe", probes, 0},
                        {1, "Recv", 1, 0}));
    expect_messages(2, true);
    run_ok(DEFAULT_MPIEXEC " -n 2 " MPITARE " record -o idle -- " SCENARIOS " plain");
    uint64_t size_bytes = folder_size_bytes("out"), least_bytes = folder_size_bytes("idle");
    /* Unfolded, a poll takes 4 bytes or more. Each interruption of the loop takes some too. */
    cr_assert(size_bytes < least_bytes + 8192 + (uint64_t)(tests + probes),
              "%lld polls took %ju bytes, and 12 calls %ju", tests + probes, (uintmax_t)size_bytes,
              (uintmax_t)least_bytes);
}

Test(cases_requests, a_call_with_more_than_the_reader_takes_is_not_called_damage)
{
    run_ok(RECORD SCENARIOS " millions_of_requests", 1, "trace");
    struct run refusal = run(MPITARE " show out");
    cr_assert_eq(refusal.status, 2);
    assert_contains(refusal.err, "the limit is 4194304 requests in one call");
    cr_assert_null(strstr(refusal.err, "damaged"), "%s", refusal.err);
}
