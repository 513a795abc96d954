/* Predictions for programs whose time under the other monitor is known. */
#include "core/files/document.h"
#include "tests/replay/stage.h"

static json_t *monitors, *answer;

static void begin(void)
{
    scratch_enter();
    monitors = json_array();
}

static void end(void)
{
    json_decref(monitors);
    json_decref(answer);
    stage_forget();
}

TestSuite(predict, .init = begin, .fini = end);

/* Its one cost, for MPI_Send, stands for every function. */
static json_t *add_monitor(const char *spec, double before_ns, double after_ns, double call_bytes)
{
    json_t *cost =
        json_pack("{ss si si sf sf sf}", "function", "MPI_Send", "ranks", 2, "bytes", 8, "cost_ns",
                  before_ns + after_ns, "before_ns", before_ns, "after_ns", after_ns);
    json_array_append_new(monitors, json_pack("{ss ss s[o] s[{si sf}]}", "monitor", spec, "spec",
                                              spec, "costs", cost, "burdens", "ranks", 2,
                                              "disk_per_call_bytes", call_bytes));
    return cost;
}

static void write_table(void)
{
    struct error error;
    json_t *table = document_create("mpitare-table");
    json_object_set(table, "monitors", monitors);
    json_object_set_new(table, "conditions", json_pack("{sf}", "floor_ns", 20.0));
    cr_assert_eq(document_write(table, "table.json", 0, &error), 0);
    json_decref(table);
}

#define PREDICT MPITARE " predict " STAGED " --table table.json "

static void predict(const char *options)
{
    write_table();
    json_decref(answer);
    answer = run_json(PREDICT "--format json %s", options);
}

static double figure(const char *monitor, const char *key)
{
    const json_t *row;
    size_t index;
    json_array_foreach (json_object_get(answer, "monitors"), index, row)
        if (!strcmp(document_text(row, "monitor"), monitor))
            return document_number(row, key);
    cr_assert_fail("no monitor %s", monitor);
    return NAN;
}

static const char *first_doubt(void)
{
    return document_text(json_array_get(json_object_get(answer, "doubts"), 0), "kind");
}

Test(predict, a_light_recording_foretells_the_simulated_run_under_a_heavy_monitor)
{
    add_monitor("preload:heavy.so", 600, 400, 0);
    add_monitor("none", 0, 0, 0);
    for (uint32_t pattern = 0; pattern <= PATTERN_COUNT; pattern++) {
        struct simulation simulation = {
            .seed = pattern,
            .ranks = 2 + pattern % 5,
            .calls = 1500,
            .patterns = pattern < PATTERN_COUNT ? 1U << pattern
                                                : ~(~0U << PATTERN_COUNT | 1U << PATTERN_TESTING),
            .work_ns = (uint64_t)(pattern % 3) * 2000,
            .before_ns = 20,
            .after_ns = 10};
        struct simulated_truth light = simulated(STAGED, simulation);
        simulation.before_ns = 600;
        simulation.after_ns = 400;
        struct simulated_truth heavy = simulated("heavy", simulation);
        cr_assert_eq(light.bare_s, heavy.bare_s);
        predict("");
        double true_s = heavy.gross_s - heavy.bare_s;
        double ratio = figure("preload:heavy.so", "overhead_s") / true_s;
        cr_expect(pattern == PATTERN_TESTING || fabs(ratio - 1) < 0.04,
                  "pattern %u: %g of the truth", pattern, ratio);
        cr_expect(figure("preload:heavy.so", "overhead_low_s") < true_s &&
                  true_s < figure("preload:heavy.so", "overhead_high_s"));
        assert_ns(figure("none", "overhead_s"), 0);
    }
}

/* Rank 1 makes 10 local calls, and then waits 100 us for rank 0 in a barrier. */
static void stage_slack(void)
{
    stage_begin(2);
    for (uint64_t call = 0; call < 10; call++)
        stage_call(1, 0, call * 10, call * 10 + 1,
                   staged("MPI_Comm_rank", ACTION_LOCAL, PEER_NONE, 0));
    stage_call(1, 0, 100, 100 * US + 100, staged("MPI_Barrier", ACTION_ALL_TO_ALL, PEER_NONE, 0));
    stage_call(0, 0, 100 * US, 100 * US + 100,
               staged("MPI_Barrier", ACTION_ALL_TO_ALL, PEER_NONE, 0));
    stage_end();
}

Test(predict, probes_vanish_in_slack_until_they_have_used_it_up)
{
    stage_slack();
    add_monitor("delay:ns=1000", 1000, 0, 0);
    add_monitor("delay:ns=20000", 20000, 0, 0);
    predict("");
    assert_ns(figure("delay:ns=1000", "overhead_s"), 1000);
    assert_near(figure("delay:ns=20000", "overhead_s"), 11 * 20e-6 - 100e-6, 0.2e-6);
    assert_near(figure("delay:ns=1000", "slowdown_percent"), 1, 0.01);
    assert_near(figure("delay:ns=1000", "extrapolated_percent"), 100, 1e-6);
}

Test(predict, a_call_after_a_long_gap_is_cold)
{
    stage_begin(1);
    stage_call(0, 0, 0, 100, staged("MPI_Send", ACTION_SEND, PEER_NULL, 0));
    stage_call(0, 0, 100, 200, staged("MPI_Send", ACTION_SEND, PEER_NULL, 0));
    stage_call(0, 0, 1000 * US, 1001 * US, staged("MPI_Send", ACTION_SEND, PEER_NULL, 0));
    stage_end();
    json_object_set_new(add_monitor("count", 50, 50, 0), "cold", json_pack("{si}", "cost_ns", 900));
    predict("");
    assert_ns(figure("count", "overhead_s"), 100 + 100 + 900);
    cr_assert_leq(figure("count", "overhead_low_s"), 300e-9);
}

Test(predict, each_further_request_of_a_call_adds_to_its_cost)
{
    stage_begin(1);
    struct operation done = staged("MPI_Waitall", ACTION_COMPLETION, PEER_NONE, 0);
    stage_call(0, 0, 0, US, staged("MPI_Waitall", ACTION_WAIT, PEER_NONE, 0), done, done, done,
               done, done);
    stage_end();
    json_t *cost = add_monitor("count", 0, 100, 0);
    document_set_text(cost, "function", "MPI_Waitall");
    json_t *many = json_deep_copy(cost);
    document_set_text(many, "variant", "many_requests");
    document_set_number(many, "cost_ns", 100 + 254 * 30);
    json_array_append_new(json_object_get(json_array_get(monitors, 0), "costs"), many);
    predict("");
    assert_ns(figure("count", "overhead_s"), 100 + 3 * 30);
}

Test(predict, persistent_requests_have_costs_of_their_own)
{
    stage_begin(1);
    struct operation start = staged("MPI_Startall", ACTION_SEND, PEER_NULL, 0);
    struct operation done = staged("MPI_Waitall", ACTION_COMPLETION, PEER_NONE, 0);
    start.flags |= OPERATION_NONBLOCKING;
    stage_call(0, 0, 0, US, staged("MPI_Startall", ACTION_LOCAL, PEER_NONE, 0), start, start,
               start);
    stage_call(0, 0, US, 2 * US, staged("MPI_Waitall", ACTION_WAIT, PEER_NONE, 0), done, done,
               done);
    stage_end();
    static const struct {
        const char *function, *variant;
        double cost_ns;
    } rows[] = {
        {"MPI_Startall", "", 200},
        {"MPI_Startall", "many_requests", 200 + 254 * 20},
        {"MPI_Waitall", "", 7},
        {"MPI_Waitall", "persistent_requests", 4000},
        {"MPI_Waitall", "many_persistent_requests", 4000 + 254 * 400},
    };
    json_t *send = add_monitor("count", 0, 100, 0);
    for (size_t index = 0; index < sizeof rows / sizeof *rows; index++) {
        json_t *row = json_deep_copy(send);
        document_set_text(row, "function", rows[index].function);
        document_set_text(row, "variant", rows[index].variant);
        document_set_number(row, "cost_ns", rows[index].cost_ns);
        json_array_append_new(json_object_get(json_array_get(monitors, 0), "costs"), row);
    }
    predict("");
    assert_ns(figure("count", "overhead_s"), 200 + 20 + 4000 + 400);
}

Test(predict, probes_cost_as_much_more_as_the_tables_whole_operations_did)
{
    stage_slack();
    add_monitor("count", 1000, 0, 0);
    json_object_set_new(json_array_get(monitors, 0), "overheads",
                        json_pack("[{ss si si si} {ss si si si} {ss si si si}]", "op", "pingpong",
                                  "ranks", 2, "bytes", 4096, "overhead_ns", 1400, "op", "pingpong",
                                  "ranks", 2, "bytes", 8, "overhead_ns", 1200, "op", "pingpong",
                                  "ranks", 64, "bytes", 0, "overhead_ns", 1300));
    predict("");
    assert_ns(figure("count", "overhead_s"), 1200);
}

Test(predict, polls_cost_their_probes_as_work_but_not_as_a_wait)
{
    add_monitor("count", 600, 400, 0);
    for (int waits = 0; waits < 2; waits++) {
        stage_begin(2);
        struct operation poll = staged("MPI_Iprobe", ACTION_PROBE, 0, 0);
        for (uint64_t call = 0; call < 100; call++)
            stage_call(1, 0, call * US, call * US + 950,
                       with(poll, OPERATION_POLL | OPERATION_EMPTY, 0));
        stage_call(0, 0, 99 * US, 99 * US + 100,
                   staged("MPI_Send", ACTION_SEND, waits ? 1 : PEER_NULL, 0));
        if (waits)
            stage_call(1, 0, 100 * US, 100 * US + 100, with(poll, OPERATION_POLL, 0));
        stage_end();
        predict("");
        assert_ns(figure("count", "overhead_s"), waits ? 600 + 500 + 400 : 100 * 1000);
    }
}

Test(predict, sums_give_bounds)
{
    stage_begin(2)->detail = DETAIL_PROFILE;
    for (uint32_t rank = 0; rank < 2; rank++) {
        stage_record(rank, (struct record){RECORD_FUNCTION,
                                           .function = {1, CLASS_P2P, text_of("MPI_Send")}});
        stage_record(
            rank, (struct record){RECORD_TALLY, .tally = {.function = 1,
                                                          .counters = {.calls = rank ? 3000 : 1000,
                                                                       .ticks = 1000000}}});
    }
    stage_end();
    add_monitor("trace", 500, 500, 5);
    predict("");
    cr_assert_str_eq(document_text(answer, "method"), "bounds");
    cr_assert_str_eq(first_doubt(), "bounds");
    assert_ns(figure("trace", "overhead_s"), 3e6);
    cr_assert(figure("trace", "overhead_low_s") > 1.5e-3 &&
              figure("trace", "overhead_low_s") <= 2e-3);
    cr_assert_geq(figure("trace", "overhead_high_s"), 4e-3);
}

/* One rank, for 1 ms: 1,000 short calls of two functions, and a long one. */
static void stage_chatter(const char *monitor, uint64_t begin_flags)
{
    struct stage_setting *setting = stage_begin(1);
    setting->monitor = monitor;
    setting->begin_flags = begin_flags;
    for (uint64_t call = 0; call < 1000; call++)
        stage_call(0, 0, call * 100, call * 100 + (call % 10 ? 10 : 20),
                   staged(call % 10 ? "MPI_Comm_rank" : "MPI_Pack", ACTION_LOCAL, PEER_NONE, 0));
    stage_call(0, 0, 100 * US, 1000 * US, staged("MPI_Send", ACTION_SEND, PEER_NULL, 0));
    stage_end();
}

Test(predict, trace_size_follows_the_calls_that_a_monitor_keeps)
{
    stage_chatter("trace:to=end", 0);
    add_monitor("trace", 10, 10, 5);
    add_monitor("trace:to=ring,buffer=64k", 10, 10, 100);
    add_monitor("trace:only=collective", 10, 10, 1);
    add_monitor("profile", 10, 10, 5);
    add_monitor("preload:profiler.so", 10, 10, 0.5);
    add_monitor("preload:tracer.so", 100, 100, 40);
    json_array_append_new(json_object_get(json_array_get(monitors, 5), "costs"),
                          json_pack("{ss si si si}", "function", "MPI_Comm_rank", "ranks", 2,
                                    "bytes", 0, "cost_ns", 0));
    predict("");
    cr_assert_eq(figure("trace", "trace_bytes"), 5 * 1001);
    cr_assert_eq(figure("trace:to=ring,buffer=64k", "trace_bytes"), 64 << 10);
    cr_assert(isnan(figure("trace:only=collective", "trace_bytes")));
    cr_assert_eq(figure("profile", "trace_bytes") + figure("preload:profiler.so", "trace_bytes"),
                 0);
    cr_assert_eq(figure("preload:tracer.so", "trace_bytes"), 40);
}

Test(predict, a_tighter_budget_gives_up_detail_step_by_step)
{
    stage_chatter("trace", 0);
    add_monitor("delay:ns=0", 0, 0, 0);
    add_monitor("none", 0, 0, 0);
    add_monitor("count", 1, 1, 0);
    add_monitor("trace:to=end", 5000, 5000, 5);
    add_monitor("preload:/my tools/it's.so", 100, 100, 0);
    static const char *const steps[][2] = {
        {"2000%", "trace:to=end"},
        {"200%", "trace:to=end,skip=MPI_Comm_rank"},
        {"5%", "trace:to=end,skip=MPI_Comm_rank/MPI_Pack"},
        {"1%", "count"},
        {"0.1%", "count:skip=MPI_Comm_rank"},
    };
    for (size_t step = 0; step < sizeof steps / sizeof *steps; step++) {
        char options[40];
        snprintf(options, sizeof options, "--budget %s", steps[step][0]);
        predict(options);
        const json_t *advice = json_object_get(answer, "advice");
        cr_expect_str_eq(document_text(advice, "spec"), steps[step][1]);
        cr_expect_leq(document_number(advice, "slowdown_high_percent"),
                      document_number(answer, "budget_percent"));
    }
    assert_contains(run_ok(PREDICT "--budget 200%% --format csv").out,
                    "\"trace:to=end,skip=MPI_Comm_rank\",true\n");
    struct run nothing = run(PREDICT "--budget 0.0001%%");
    cr_assert_eq(nothing.status, 1);
    assert_contains(nothing.out, "No monitor in the table");
    json_array_remove(monitors, 3);
    write_table();
    assert_contains(run_ok(PREDICT "--budget 50%%").out, "-m 'preload:/my tools/it'\\''s.so'\n");
}

Test(predict, what_is_missing_is_told_and_never_taken_as_zero)
{
    stage_chatter("trace", BEGIN_FILTERED);
    json_array_append_new(monitors,
                          json_pack("{ss ss s[]}", "monitor", "count", "spec", "count", "costs"));
    predict("");
    cr_assert_str_eq(first_doubt(), "missing");
    cr_assert(isnan(figure("count", "slowdown_percent")));
    struct run result = run(PREDICT "--budget 5%%");
    assert_contains(result.out, "The table has no costs for count");
    assert_contains(result.out, "not measured");
    cr_assert_eq(result.status, 1);
}

Test(predict, a_tool_that_ignores_all_that_was_measured_is_not_taken_for_free_on_the_rest)
{
    run_ok("cp -r " SRCDIR "/tests/stored/1/recordings/trace-collectives " STAGED);
    add_monitor("preload:io.so", 0.2, 0.1, 0);
    add_monitor("preload:all.so", 60, 40, 0);
    add_monitor("count", 0.2, 0.1, 0);
    predict("");
    cr_assert(isnan(figure("preload:io.so", "slowdown_percent")));
    cr_assert(figure("preload:all.so", "slowdown_percent") > 0 &&
              figure("count", "slowdown_percent") > 0);
    const char *text = run_ok(PREDICT).out;
    assert_contains(text, "not measured");
    assert_contains(text, "or its like, for preload:io.so");
}

Test(predict, bad_input_is_refused_with_its_cause)
{
    stage_begin(1)->monitor = "null";
    stage_end();
    write_table();
    static const char *const cases[][2] = {
        {PREDICT, "no calls to predict from"},
        {PREDICT "--budget 5", "such as 5%"},
        {PREDICT "--budget 50ns", "such as 5%"},
        {MPITARE " predict " STAGED, "--table"},
        {MPITARE " predict absent --table table.json", "absent"},
        {MPITARE " predict " STAGED " --table " STAGED, "it is a folder"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct run result = run("%s", cases[index][0]);
        cr_assert_eq(result.status, 2, "%s", cases[index][0]);
        assert_contains(result.err, cases[index][1]);
    }
}
