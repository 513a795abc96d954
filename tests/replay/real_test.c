/* Recordings of real runs, for what the simulator takes on trust. */
#include "tests/replay/stage.h"

TestSuite(replay_real, .init = scratch_enter, .fini = stage_forget);

#define ODD_CLOCK SRCDIR "/tests/replay/odd-clock.sh"
#define PINGPONG " -o out -- " TEST_BIN "/long-pingpong "

Test(replay_real, a_rank_with_another_clock_is_aligned_though_its_host_is_the_same)
{
    if (run("PMI_RANK=1 " ODD_CLOCK " true").status)
        cr_skip_test("it takes faketime, and the right to make a time namespace");
    run_ok(DEFAULT_MPIEXEC " -n 2 " ODD_CLOCK " " MPITARE
                           " record -m trace:clock=monotonic" PINGPONG "400000");
    const struct correction *result = corrected("out");
    cr_assert_eq(result->messages, 200000);
    cr_assert_eq(result->unmatched, 0);
    cr_assert_gt(result->clock_error_s, 0);
    cr_assert_lt(result->gross_s, 500, "the offset of 1,000 s is still there");
    cr_assert_not(has_doubt(result, "clocks"));
}

Test(replay_real, ranks_with_one_clock_are_left_as_they_are)
{
    run_ok(DEFAULT_MPIEXEC " -n 2 " MPITARE " record -m trace:to=call" PINGPONG "20000");
    const struct correction *result = corrected("out");
    cr_assert_eq(result->messages, 10000);
    cr_assert_eq(result->clock_error_s, 0);
    cr_assert_eq(result->clock_repairs, 0);
}

Test(replay_real, a_ring_finds_its_pairs_again_and_says_what_it_lost)
{
    run_ok(DEFAULT_MPIEXEC " -n 2 " MPITARE " record -m trace:to=ring,buffer=64k" PINGPONG
                           "200000");
    const struct correction *result = corrected("out");
    cr_assert(has_doubt(result, "ring"));
    cr_assert(result->messages > 1000 && result->messages < 50000);
    cr_assert_eq(result->clock_repairs, 0);
}
