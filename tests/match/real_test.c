/* Real runs of programs that are hard to match, as recorded and as net recordings. */
#include "tests/replay/stage.h"

TestSuite(match_real, .init = scratch_enter, .fini = stage_forget);

#define MATCHING TEST_BIN "/matching"

static void record(const char *scenario, const char *monitor)
{
    run_ok(DEFAULT_MPIEXEC " -n 2 " MPITARE " record --force -m %s -o gross -- " MATCHING " %s",
           monitor, scenario);
}

static void assert_matched(const char *scenario, uint64_t messages)
{
    record(scenario, "trace");
    run_ok(MPITARE " correct gross --force -o net");
    for (int net = 0; net < 2; net++) {
        const struct correction *result = corrected(net ? "net" : "gross");
        cr_assert_eq(result->messages, messages, "%s: %ju", scenario, (uintmax_t)result->messages);
        cr_assert_eq(result->unmatched + result->unmatched_collectives, 0, "%s", scenario);
        cr_assert_eq(result->unsure_share, 0, "%s: %s", scenario, result->doubts.items->text);
    }
}

Test(match_real, freed_cancelled_overtaken_and_truncated_receives_take_their_messages)
{
    assert_matched("late_cancel", 22);
    assert_matched("freed_wildcard", 21);
    assert_matched("overtaken_wildcard", 21);
    assert_matched("truncated", 22);
}

Test(match_real, persistent_collectives_may_start_in_any_order)
{
    if (!strstr(run_ok(MATCHING).out, "<persistent_order>"))
        cr_skip_test("it takes MPI 4");
    assert_matched("persistent_order", 0);
}

Test(match_real, threads_may_share_a_tag)
{
    assert_matched("shared_tag", 400);
}

/* The bound holds by the program's construction, however slow the machine is. */
Test(match_real, short_pieces_of_work_between_bursts_of_polls_stay_in_the_net_time)
{
    record("testing_between_work", "trace+delay:ns=8000000,only=MPI_Comm_rank");
    cr_assert_geq(corrected("gross")->ranks[0].net_s, 0.9 * 2e-3);
}
