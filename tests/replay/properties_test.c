/* What must hold for any program, tried on seeded ones whose bare time is known. */
#include "tests/replay/stage.h"

TestSuite(replay_properties, .init = scratch_enter, .fini = stage_forget);

static struct simulation program(uint64_t seed)
{
    return (struct simulation){.seed = seed,
                               .ranks = 2 + (uint32_t)(seed % 7),
                               .calls = 1500,
                               .patterns = WAITING_PATTERNS,
                               .work_ns = 1000 + seed % 3 * 2000,
                               .before_ns = 600,
                               .after_ns = 400,
                               .weighed = seed % 2};
}

static double removed(const struct correction *result, struct simulated_truth truth)
{
    return (truth.gross_s - result->net_s) / (truth.gross_s - truth.bare_s);
}

static void assert_matched(const struct correction *result, struct simulated_truth truth)
{
    cr_assert_eq(result->calls, truth.calls);
    cr_assert_eq(result->messages, truth.messages);
    cr_assert_eq(result->unmatched + result->unmatched_collectives, 0);
    cr_assert_eq(result->unsure_share, 0);
    cr_assert(result->net_low_s <= truth.bare_s && truth.bare_s <= result->net_high_s,
              "%g is not in %g to %g", truth.bare_s, result->net_low_s, result->net_high_s);
}

Test(replay_properties, zero_cost_changes_nothing)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        struct simulation simulation = program(seed);
        simulation.before_ns = simulation.after_ns = simulation.patterns = 0;
        struct simulated_truth truth = simulated("gross", simulation);
        const struct correction *result = corrected("gross");
        assert_ns(result->gross_s, truth.gross_s * 1e9);
        assert_ns(result->tare_s, 0);
        assert_ns(result->net_high_s - result->net_low_s, 0);
        for (size_t index = 0; index < result->function_count; index++)
            if (!result->functions[index].outside_run)
                assert_ns(result->functions[index].net_s, result->functions[index].gross_s * 1e9);
    }
}

Test(replay_properties, the_known_time_comes_back_for_each_pattern)
{
    for (uint32_t pattern = 0; pattern < PATTERN_COUNT; pattern++)
        for (uint64_t seed = 1; seed <= 2; seed++) {
            struct simulation simulation = program(3 * (uint64_t)pattern + seed);
            simulation.patterns = 1U << pattern;
            struct simulated_truth truth = simulated("gross", simulation);
            const struct correction *result = corrected("gross");
            assert_matched(result, truth);
            /* Bare, other tests would have succeeded: only the interval can allow for that. */
            if (pattern == PATTERN_TESTING)
                cr_assert(has_doubt(result, "polling"));
            else
                cr_assert(fabs(removed(result, truth) - 1) < 0.05, "pattern %u: %g", pattern,
                          removed(result, truth));
        }
}

Test(replay_properties, the_known_time_comes_back_for_mixed_programs_with_stalls)
{
    for (uint64_t seed = 0; seed < 16; seed++) {
        struct simulation simulation = program(seed);
        simulation.stall_every = seed % 4 ? 0 : 300;
        simulation.stall_ns = 3000000;
        simulation.patterns = 0;
        simulation.threads = seed % 3 == 1;
        struct simulated_truth truth = simulated("gross", simulation);
        const struct correction *result = corrected("gross");
        assert_matched(result, truth);
        assert_near(removed(result, truth), 1, 0.05);
        cr_assert_eq(result->clock_repairs, 0);
    }
}

Test(replay_properties, a_microsecond_probe_is_removed_at_16_and_at_1024_ranks)
{
    for (uint32_t ranks = 16; ranks <= 1024; ranks *= 64) {
        struct simulation simulation = {
            1, ranks, ranks == 16 ? 3000 : 150, .work_ns = 5000, .before_ns = 600, .after_ns = 400};
        struct simulated_truth truth = simulated("gross", simulation);
        assert_matched(corrected("gross"), truth);
        assert_near(removed(corrected("gross"), truth), 1, 0.05);
    }
}

Test(replay_properties, the_gauges_part_is_what_a_run_with_the_tool_alone_saves)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct simulation simulation = program(seed);
        double alone_s = simulated("alone", simulation).gross_s;
        simulation.before_ns += 150;
        simulation.after_ns += 150;
        double gauged_s = simulated("gross", simulation).gross_s;
        struct error error;
        struct recording *recording = recording_open("gross", &error);
        cr_assert_not_null(recording);
        for (size_t rank = 0; rank < recording->rank_count; rank++)
            recording->ranks[rank].gauge_ns = 300;
        struct correction *result = correction_create(recording, NULL, &error);
        cr_assert_not_null(result);
        assert_near(result->gauge_s.value / (gauged_s - alone_s), 1, 0.1);
        cr_assert(result->gauge_s.low < gauged_s - alone_s &&
                  gauged_s - alone_s < result->gauge_s.high);
        correction_destroy(result);
        recording_close(recording);
    }
}

Test(replay_properties, no_ranks_net_time_is_below_its_own_computation)
{
    static const uint32_t mixes[] = {
        0, 1U << PATTERN_TESTING, 1U << PATTERN_TESTING | 1U << PATTERN_POLLING,
        1U << PATTERN_TESTING | 1U << PATTERN_CANCEL | 1U << PATTERN_FREED};
    for (uint64_t seed = 0; seed < 48; seed++) {
        double work_s[8];
        struct simulation simulation = program(seed);
        simulation.calls = 200;
        simulation.patterns = mixes[seed % 4];
        simulation.before_ns = seed % 5 * 1000;
        simulation.threads = seed % 8 >= 6;
        simulation.stall_every = seed % 3 * 7; /* so that senders are late for those who test */
        simulation.stall_ns = 20000;
        simulation.work_s = work_s;
        simulated("gross", simulation);
        const struct correction *result = corrected("gross");
        for (uint32_t rank = 0; rank < simulation.ranks; rank++)
            cr_assert_geq(result->ranks[rank].net_s, work_s[rank], "seed %ju, rank %u",
                          (uintmax_t)seed, rank);
    }
}

Test(replay_properties, subtracting_each_ranks_probes_would_have_missed)
{
    struct simulation simulation = program(5);
    simulation.patterns = 1U << PATTERN_PIPELINE | 1U << PATTERN_ALLREDUCE;
    struct simulated_truth truth = simulated("gross", simulation);
    const struct correction *result = corrected("gross");
    cr_assert_gt(result->subtracted_net_s, truth.bare_s + (truth.gross_s - truth.bare_s) / 3);
}

struct order {
    double free_ns[16];
    uint64_t calls, messages, faults;
};

static void check_call(void *context, const struct replayed_call *call)
{
    struct order *order = context;
    order->calls += call->call->count;
    order->faults += call->net_enter_ns < order->free_ns[call->step->stream] - 1e-3 ||
                     call->net_leave_ns < call->net_enter_ns ||
                     call->net_leave_ns > call->call->probe_leave_ns + call->step->shift_ns + 1e4;
    order->free_ns[call->step->stream] = call->net_leave_ns;
    for (size_t index = 0; index < replayed_message_count(call); index++) {
        const struct message *message = call->step->messages[index];
        order->messages++;
        order->faults += step_leave_ns(call->step) < message->sent->gross_ns ||
                         call->net_leave_ns < replayed_sent_ns(message) - 1e-3;
    }
}

static void assert_order_and_causality(const char *folder, struct simulated_truth truth)
{
    struct error error;
    struct recording *recording = recording_open(folder, &error);
    cr_assert(recording, "%s", error.text);
    struct order order = {0};
    for (size_t index = 0; index < 16; index++)
        order.free_ns[index] = -INFINITY;
    struct replay_observer observer = {&order, .call = check_call};
    struct correction *correction =
        correction_create(recording, &(struct correction_options){.observer = &observer}, &error);
    cr_assert(correction, "%s", error.text);
    correction_destroy(correction);
    cr_assert_eq(order.calls + 2 * recording->rank_count, truth.calls);
    cr_assert_eq(order.messages, truth.messages);
    cr_assert_eq(order.faults, 0);
    recording_close(recording);
}

Test(replay_properties, order_and_causality_hold)
{
    for (uint64_t seed = 0; seed < 10; seed++)
        assert_order_and_causality("gross", simulated("gross", program(seed)));
}

Test(replay_properties, a_clock_that_is_far_off_and_drifts_is_aligned)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct simulation simulation = program(seed);
        simulation.clock_offset_ns = UINT64_C(1000000000000);
        simulation.clock_drift_ppm = 100;
        simulation.two_hosts = seed % 2;
        /* Several times a message's flight, so that many run backwards. */
        simulation.sync_error_ns = seed % 4 < 2 ? 0 : 2000;
        struct simulated_truth truth = simulated("gross", simulation);
        assert_order_and_causality("gross", truth);
        const struct correction *result = corrected("gross");
        assert_matched(result, truth);
        assert_near(removed(result, truth), 1, 0.05);
        cr_assert_eq(result->clock_repairs > 0, simulation.sync_error_ns > 0);
        cr_assert_leq(result->largest_repair_s, 2.1e-6);
        cr_assert_not(has_doubt(result, "clocks"));
    }
}

Test(replay_properties, the_net_recording_is_the_corrected_run_and_needs_no_correcting)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct simulation simulation = program(seed);
        simulation.clock_offset_ns = seed % 3 * 1000000;
        struct simulated_truth truth = simulated("gross", simulation);
        run_ok("cp -r gross copy && " MPITARE " correct gross -o net --force && diff -r gross copy "
               "&& rm -r copy");
        double net_s = corrected("gross")->net_s;
        const struct correction *again = corrected("net");
        assert_ns(again->gross_s, net_s * 1e9);
        assert_ns(again->tare_s, 0);
        cr_assert_eq(again->clock_repairs + again->unmatched + again->unmatched_collectives, 0);
        assert_order_and_causality("net", truth);
    }
}
