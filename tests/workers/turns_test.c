/* Ranks that run freely, as they do among workers, against the same in the order of gross time. */
#include "tests/workers/agreement.h"

#include "analysis/workers/total.h"

TestSuite(free_turns, .init = scratch_enter, .fini = stage_forget);

/* Gives why they could not, or NULL once the two corrections are seen to be the same. */
static const char *correct_both_ways(const char *folder)
{
    struct error error;
    const struct correction *ordered = corrected(folder);
    struct recording *recording = recording_open(folder, &error);
    recording->runs_freely = true;
    struct correction *correction = correction_create(recording, NULL, &error);
    const char *refusal = recording->needs_order;
    cr_assert(!correction == !!refusal, "%s", error.text);
    if (correction) {
        const struct match_counts *counts = &correction->replay->counts;
        const struct match_counts *expected = &ordered->replay->counts;
        cr_assert_arr_eq(counts, expected, offsetof(struct match_counts, calls_missing));
        cr_assert_eq(correction->unobserved_transfers, ordered->unobserved_transfers);
        cr_assert_arr_eq(correction->replay->net_ends_ns, ordered->replay->net_ends_ns,
                         recording->rank_count * LINE_COUNT * sizeof(double));
        cr_assert_eq(correction->net_low_s, ordered->net_low_s);
    }
    correction_destroy(correction);
    recording_close(recording);
    return refusal;
}

Test(free_turns, give_the_same_bits_on_seeded_programs)
{
    uint64_t repairs = 0;
    for (uint64_t seed = 1; seed <= 24; seed++) {
        simulated("run", varied_simulation(seed, 2 + (uint32_t)seed * 5 % 37, 400));
        cr_assert_null(correct_both_ways("run"), "seed %d", (int)seed);
        repairs += corrected("run")->clock_repairs;
    }
    cr_assert_gt(repairs, 0);
}

Test(free_turns, give_the_same_where_a_rank_is_cut_short_or_missing)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        struct simulation simulation = varied_simulation(seed, 5, 200);
        simulation.chunk_bytes = 256;
        simulation.threads = false;
        simulated("run", simulation);
        run_ok(seed % 2 ? "truncate -s 1500 run/rank-3.mpitare" : "rm run/rank-3.mpitare");
        cr_assert_null(correct_both_ways("run"), "seed %d", (int)seed);
        cr_assert_gt(corrected("run")->unmatched, 0);
    }
}

/* The receiver is far ahead by the time that the sender asks how it stood. */
Test(free_turns, a_flood_waits_for_its_receiver_as_it_did)
{
    stage_begin(2);
    for (uint64_t index = 0; index < 20; index++)
        stage_call(0, 500, (100 + 10 * index) * US, (101 + 10 * index) * US, RECEIVE(1));
    for (uint64_t index = 0; index < 10; index++)
        stage_call(1, 0, (1 + index) * US, (1 + index) * US + 100, SEND(0));
    for (uint64_t index = 0; index < 10; index++)
        stage_call(1, 0, (95 + 10 * index) * US, (102 + 10 * index) * US, SEND(0));
    stage_end();
    cr_assert_null(correct_both_ways(STAGED));
    cr_assert_gt(staged_tare_ns(1), 0, "it has no probes, so it gains only by waiting");
}

Test(free_turns, are_refused_where_a_later_send_was_taken_for_a_missing_one)
{
    stage_begin(2);
    stage_call(0, 10, 900 * US, 901 * US, SEND(1));
    stage_call(1, 10, 1 * US, 2 * US, RECEIVE(0));
    stage_call(1, 10, 800 * US, 902 * US, RECEIVE(0));
    stage_end();
    const char *refusal = correct_both_ways(STAGED);
    cr_assert_not_null(refusal);
    assert_contains(refusal, "next send");
}

Test(free_turns, a_wide_run_that_cannot_have_them_is_corrected_in_order_without_a_word)
{
    struct simulation simulation = varied_simulation(1, 40, 50);
    simulation.patterns = 1U << PATTERN_FREED;
    simulated("run", simulation);
    cr_assert_not_null(correct_both_ways("run"));
    struct run result = run_ok(MPITARE " correct run -o net --format json");
    json_t *answer = json_loads(result.out, 0, NULL);
    cr_assert_str_empty(result.err);
    assert_near(json_real_value(json_object_get(answer, "net_s")), corrected("run")->net_s, 1e-12);
    cr_assert_str_eq(run_ok("ls").out, "net\nrun\n");
    json_decref(answer);
}

Test(free_turns, a_total_does_not_turn_on_the_order_of_its_times)
{
    struct total forwards = {0}, backwards = {0};
    const double times_ns[] = {9e14, 0.3, 0.3, 0.3, -9e14};
    for (size_t index = 0; index < 5; index++) {
        total_add(&forwards, times_ns[index]);
        total_add(&backwards, times_ns[(index + 4) % 5]);
    }
    cr_assert_eq(total_ns(&forwards), total_ns(&backwards));
    assert_near(total_ns(&forwards), 0.9, 1e-3);
}
