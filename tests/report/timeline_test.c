#include "analysis/report/detail.h"
#include "analysis/report/timeline.h"
#include "core/files/document.h"
#include "tests/replay/stage.h"

static json_t *part;
static struct error failure;

static void forget(void)
{
    json_decref(part);
    stage_forget();
}

TestSuite(timeline, .init = scratch_enter, .fini = forget);

static struct selection choose(double from_ns, double to_ns, const char *ranks)
{
    struct selection selection = {.from_ns = from_ns, .to_ns = to_ns};
    cr_assert(!ranks || selection_parse_ranks(&selection, ranks, &failure) == 0);
    return selection;
}

/* The timeline, or NULL. It lasts until the next is drawn. */
static const json_t *draw(const char *folder, struct selection selection)
{
    bool has_wildcards;
    struct recording *recording = recording_open(folder, &failure);
    cr_assert(recording, "%s", failure.text);
    json_decref(part);
    part = json_object();
    explanation_destroy(timeline_add(part, recording, &(struct explanation_options){0}, &selection,
                                     &has_wildcards, &failure));
    recording_close(recording);
    return json_object_get(part, "timeline");
}

static const json_t *get(const json_t *object, const char *first, const char *second)
{
    return json_object_get(json_object_get(object, first), second);
}

static void assert_json(const json_t *value, const char *expected)
{
    char *text = json_dumps(value, JSON_COMPACT);
    cr_assert_str_eq(text, expected);
    free(text);
}

/* Of every `stride`th number from `first`. */
static double sum(const json_t *list, size_t first, size_t stride)
{
    double total = 0;
    for (size_t index = first; index < json_array_size(list); index += stride)
        total += json_number_value(json_array_get(list, index));
    return total;
}

static double count_messages(void)
{
    double total = 0;
    size_t index;
    const json_t *pair;
    json_array_foreach (get(part, "matrix", "pairs"), index, pair)
        total += json_number_value(json_array_get(pair, 2));
    return total;
}

/* A probe of 4 us delays the send, and so lengthens the receive's wait from 5 to 9 us. */
static void stage_late_sender(void)
{
    stage_begin(2);
    stage_call(0, 4 * US, 10 * US, 11 * US,
               with(staged("MPI_Send", ACTION_SEND, 1, 64), OPERATION_SENDS, 0));
    stage_call(1, 0, 1 * US, 12 * US,
               with(staged("MPI_Recv", ACTION_RECEIVE, 0, 64), OPERATION_RECEIVES, 0));
    stage_end();
}

Test(timeline, a_call_has_its_probe_and_its_wait_in_both_times)
{
    stage_late_sender();
    const json_t *timeline = draw(STAGED, SELECTION_ALL);
    assert_json(get(timeline, "detail", "calls"),
                "[[0,0,6000,4000,0,1000,0,6000,0,1000],[1,0,1000,0,9000,2000,0,1000,5000,2000]]");
    assert_json(get(timeline, "detail", "messages"), "[0,1,64,10000,2000,6000,2000]");
    assert_json(get(part, "matrix", "pairs"), "[[0,1,1,64]]");
}

Test(timeline, a_chosen_time_is_gross_and_cuts_each_lane_at_the_same_point_in_net_time)
{
    stage_late_sender();
    const json_t *lanes = json_object_get(draw(STAGED, choose(8000, 10500, "0")), "lanes");
    cr_assert_eq(json_array_size(lanes), 1);
    assert_json(json_object_get(json_array_get(lanes, 0), "gross"), "[8000,10500]");
    assert_json(json_object_get(json_array_get(lanes, 0), "net"), "[6000,6500]");
    cr_assert_eq(count_messages(), 0);
    cr_assert_null(draw(STAGED, choose(1e6, INFINITY, NULL)));
    assert_contains(failure.text, "nothing was recorded in the chosen time");
}

static double summed_s(const json_t *timeline, const char *scale, size_t first, size_t stride)
{
    double bins = 0;
    size_t index;
    const json_t *shares;
    json_array_foreach (get(timeline, "summary", scale), index, shares)
        bins +=
            sum(shares, first, stride) / 1000 *
            document_number(json_array_get(json_object_get(timeline, "lanes"), index), "threads");
    return bins * json_number_value(get(timeline, "summary", "bin_ns")) * 1e-9;
}

/* The summary must hold the times that `correct` gives, but for its rounding. */
static void assert_summarised(uint32_t ranks, uint64_t calls)
{
    struct simulated_truth truth = simulated(
        "run", (struct simulation){3, ranks, calls, 1U << PATTERN_HALO | 1U << PATTERN_ALLREDUCE,
                                   .work_ns = 3000, .before_ns = 600, .after_ns = 400});
    const struct correction *correction = corrected("run");
    const json_t *timeline = draw("run", SELECTION_ALL);
    double probes_s = 0, gross_s = 0, net_s = 0;
    for (size_t rank = 0; rank < ranks; rank++)
        probes_s += correction->ranks[rank].probes_s;
    for (size_t index = 0; index < correction->function_count; index++)
        if (!correction->functions[index].outside_run) {
            gross_s += correction->functions[index].gross_s;
            net_s += correction->functions[index].net_s;
        }
    assert_near(summed_s(timeline, "gross", 3, 4), probes_s, probes_s / 200);
    assert_near(summed_s(timeline, "gross", 0, 1), gross_s, gross_s / 200);
    assert_near(summed_s(timeline, "net", 0, 1), net_s, net_s / 200);
    assert_near(sum(get(timeline, "summary", "calls"), 0, 1), truth.calls - 2 * (uint64_t)ranks, 0);
    assert_near(count_messages(), truth.messages, 0);
}

Test(timeline, a_long_run_is_summarised_without_losing_time_calls_or_messages)
{
    assert_summarised(2, DETAIL_MAX_CALLS / 2 + 100);
    cr_assert(json_object_get(draw("run", choose(1e6, 2e6, NULL)), "detail"));
}

Test(timeline, many_ranks_share_lanes_until_some_are_chosen)
{
    assert_summarised(130, 20);
    cr_assert_eq(json_array_size(get(part, "timeline", "lanes")), 44);
    assert_json(json_array_get(get(part, "matrix", "groups"), 43), "[129,129]");
    const json_t *timeline = draw("run", choose(-INFINITY, INFINITY, "100, 3..4,7-7"));
    cr_assert_eq(json_array_size(get(timeline, "detail", "calls")), 4);
    assert_json(get(part, "matrix", "groups"), "[[3,3],[4,4],[7,7],[100,100]]");
}

Test(timeline, times_take_a_unit_and_are_else_seconds)
{
    static const struct {
        const char *text;
        double ns;
    } times[] = {{"1.5", 1.5e9}, {"250ms", 2.5e8}, {"40 US", 4e4}, {"2µs", 2e3}, {"-7ns", -7}};
    double time_ns;
    for (size_t index = 0; index < sizeof times / sizeof *times; index++) {
        cr_assert_eq(selection_parse_time(times[index].text, &time_ns, &failure), 0);
        assert_near(time_ns, times[index].ns, 0);
    }
    for (const char *const *text = (const char *[]){"", "ms", "1,5", "nan", "1e999", "3 min", NULL};
         *text; text++)
        cr_assert_eq(selection_parse_time(*text, &time_ns, &failure), -1, "%s", *text);
}

Test(timeline, ranks_that_are_no_list_of_rising_ranges_are_refused)
{
    for (const char *const *text =
             (const char *[]){"", "3-1", "1,", "-1", "1-", "1 2", "a", "4294967296", NULL};
         *text; text++) {
        struct selection selection = SELECTION_ALL;
        cr_assert_eq(selection_parse_ranks(&selection, *text, &failure), -1, "%s", *text);
    }
}
