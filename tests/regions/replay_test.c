/* The hooks of a step of work, on a few calls whose answer can be worked out on paper. */
#include "tests/replay/stage.h"

TestSuite(hooks_replay, .init = scratch_enter, .fini = stage_forget);

static void stage_hooks(uint32_t rank, uint64_t tare_ns)
{
    stage_record(rank, (struct record){RECORD_STEP, .step = {100, tare_ns}});
}

Test(hooks_replay, hooks_pass_to_a_waiting_receiver_and_vanish_in_its_own_wait)
{
    stage_begin(2);
    stage_hooks(0, 10 * US);
    stage_call(0, 0, 50 * US, 51 * US, SEND(1));
    stage_hooks(1, 25 * US);
    stage_call(1, 0, 30 * US, 52 * US, RECEIVE(0));
    stage_end();
    assert_near(staged_tare_ns(1), 10 * US, 1);
    const struct correction *correction = corrected(STAGED);
    assert_ns(correction->ranks[1].probes_s, 25 * US);
    cr_assert(correction->net_low_s < correction->net_s &&
              correction->net_s < correction->net_high_s);
}

Test(hooks_replay, what_does_not_fit_in_a_step_goes_to_the_next)
{
    stage_begin(1);
    stage_hooks(0, 15 * US);
    stage_call(0, 0, 10 * US, 11 * US, LOCAL);
    stage_call(0, 0, 30 * US, 31 * US, LOCAL);
    stage_hooks(0, 7 * US);
    stage_end();
    assert_near(staged_tare_ns(0), 22 * US, 1);
}

Test(hooks_replay, hooks_between_polls_do_not_turn_a_wait_into_work)
{
    stage_begin(2);
    stage_hooks(0, 40 * US);
    stage_call(0, 0, 100 * US, 100 * US + 100, SEND(1));
    struct operation poll =
        with(staged("MPI_Iprobe", ACTION_LOCAL, PEER_NONE, 0), OPERATION_POLL | OPERATION_EMPTY, 0);
    for (uint64_t at = 0; at <= 100 * US; at += 5 * US) {
        stage_hooks(1, at ? 2 * US : 0);
        stage_call(1, 0, at, at + 3 * US, poll);
    }
    stage_hooks(1, 2 * US);
    stage_call(1, 0, 105 * US, 106 * US,
               with(staged("MPI_Iprobe", ACTION_PROBE, 0, 8), OPERATION_POLL, 0));
    stage_call(1, 0, 106 * US, 107 * US, RECEIVE(0));
    stage_end();
    assert_near(staged_tare_ns(1), 42 * US, 3 * US);
}

static struct record path(uint64_t parent, uint64_t home, double inside_ticks)
{
    return (struct record){RECORD_REGION,
                           .region = {parent, home, .name = text_of("f"),
                                      .counters = {1, .inside_ticks = inside_ticks}}};
}

Test(hooks_replay, an_impossible_call_path_is_damage)
{
    const struct record damaged[] = {path(1, 1, 0), path(0, 0, 0), path(0, 2, 0), path(0, 1, NAN)};
    for (size_t index = 0; index < sizeof damaged / sizeof *damaged; index++) {
        stage_begin(1)->detail = DETAIL_REGIONS;
        stage_record(0, damaged[index]);
        stage_end();
        struct run result = run(MPITARE " show " STAGED);
        cr_assert_eq(result.status, 2);
        assert_contains(result.err, "call path 1 is impossible");
    }
}
