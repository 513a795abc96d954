/* The estimator, on programs that are played out step by step on a machine that misbehaves. */
#include "analysis/weigh/weighing.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_NS = 2000000,
    MOST_WINDOWS = 1024,
    GROUPS = 3,
    STEPS = 20000,
};

struct program {
    double probe_ns[GROUPS];
    double slowing;     /* of the work, for a while after each monitored call */
    bool has_phases;    /* the last group's steps become a hundred times as long */
    bool has_noise;     /* the machine changes speed, and other processes interrupt */
    bool has_idle_rank; /* which waits for the whole run in one step */
    bool strays;        /* the second group always goes through the tool */
};

struct launch {
    struct windows windows;
    struct thread_steps threads[2];
    struct switch_cell cells[GROUPS * MOST_WINDOWS], idle_cell;
    double true_percent;
};

static struct switch_group groups[GROUPS] = {{"MPI_Send"}, {"MPI_Type_free"}, {"MPI_Recv"}};

static void play(const struct program *program, uint64_t seed, struct launch *launch)
{
    static struct switch_cell cells[GROUPS][MOST_WINDOWS];
    memset(cells, 0, sizeof cells);
    uint64_t random = seed;
    double now_ns = 0, speed = 1, bare_ns = 0, overhead_ns = 0, polluted_until_ns = 0;
    for (size_t step = 0; step < STEPS; step++) {
        uint32_t group = (uint32_t)(step % GROUPS), window = (uint32_t)(now_ns / WINDOW_NS);
        cr_assert(window < MOST_WINDOWS);
        bool in_monitored = switch_arm(seed, window) == ARM_MONITORED;
        bool is_stray = program->strays && group == 1 && !in_monitored;
        double work_ns = (group == 2 ? 20000 : 2000) * (0.5 + random_unit(&random)), waited_ns = 0;
        if (program->has_phases && group == 2)
            work_ns *= step < STEPS * 9 / 10 ? 0.1 : 10;
        if (program->has_noise && random_unit(&random) < 3e-4)
            speed = 1 + random_unit(&random);
        if (program->has_noise &&
            random_unit(&random) < (work_ns + (in_monitored ? program->probe_ns[group] : 0)) / 40e6)
            waited_ns = 3e6 * random_exponential(&random);
        if (in_monitored)
            polluted_until_ns = now_ns + 100e3;
        double length_ns =
            speed * (work_ns * (1 + (now_ns < polluted_until_ns ? program->slowing : 0)) +
                     (in_monitored || is_stray ? program->probe_ns[group] : 0));
        bare_ns += speed * work_ns;
        overhead_ns += speed * (work_ns * program->slowing + program->probe_ns[group]);
        struct switch_cell *cell = &cells[group][window];
        enum step_kind kind = is_stray ? STEP_STRAY
                              : now_ns - (double)window * WINDOW_NS < WINDOW_NS / 8.0
                                  ? STEP_IN_MARGIN
                                  : STEP_CLEAN;
        cell->group = group;
        cell->window = window;
        cell->steps[kind]++;
        cell->ticks[kind] += (uint64_t)(length_ns + waited_ns);
        cell->lost_ns += (uint64_t)waited_ns;
        now_ns += length_ns + waited_ns;
    }
    size_t count = 0;
    for (size_t group = 0; group < GROUPS; group++)
        for (size_t window = 0; window < MOST_WINDOWS; window++)
            if (cells[group][window].steps[0] + cells[group][window].steps[1] +
                cells[group][window].steps[2])
                launch->cells[count++] = cells[group][window];
    launch->idle_cell = (struct switch_cell){.steps = {1}, .ticks = {(uint64_t)now_ns}};
    launch->threads[0] = (struct thread_steps){
        {GROUPS, count, .calls = STEPS}, groups, launch->cells, .tick_s = 1e-9};
    launch->threads[1] =
        (struct thread_steps){{1, 1, .calls = 1}, groups, &launch->idle_cell, .tick_s = 1e-9};
    launch->windows = (struct windows){.whole.run_s = now_ns * 1e-9,
                                       .seed = seed,
                                       .thread_count = 1 + program->has_idle_rank,
                                       .threads = launch->threads};
    launch->true_percent = 100 * overhead_ns / bare_ns;
}

static struct launch launch;

static void expect_near_truth(struct program program, double share)
{
    double found = 0, truth = 0;
    for (uint64_t seed = 1; seed <= 50; seed++) {
        play(&program, seed, &launch);
        found += contrast_arms(&launch.windows, WINDOW_NS, false, NULL).percent.mean / 50;
        truth += launch.true_percent / 50;
    }
    cr_assert_float_eq(found, truth, share * truth, "%.2f%%, not %.2f%%", found, truth);
}

Test(contrast, it_finds_probes_and_the_slowing_that_outlasts_them)
{
    expect_near_truth((struct program){.probe_ns = {1000, 1000, 1000}}, 0.02);
    expect_near_truth((struct program){.slowing = 0.2}, 0.02);
}

Test(contrast, an_abrupt_change_of_phase_biases_it_little)
{
    expect_near_truth((struct program){{5000, 5000, 5000}, .has_phases = true}, 0.05);
}

Test(contrast, a_rank_that_waits_throughout_does_not_halve_it)
{
    expect_near_truth((struct program){{1000, 1000, 1000}, .has_idle_rank = true}, 0.02);
}

Test(contrast, calls_that_always_go_through_the_tool_cost_what_the_others_do)
{
    expect_near_truth((struct program){{1000, 1000, 1000}, .strays = true}, 0.02);
}

Test(contrast, the_overhead_is_put_down_to_the_function_that_has_it)
{
    play(&(struct program){.probe_ns = {6000}}, 1, &launch);
    json_t *functions = json_object();
    contrast_arms(&launch.windows, WINDOW_NS, false, functions);
    cr_assert_float_eq(json_number_value(json_object_get(functions, "MPI_Send")),
                       launch.true_percent, 0.5);
    cr_assert_float_eq(json_number_value(json_object_get(functions, "MPI_Recv")), 0, 1.5);
    json_decref(functions);
}

Test(contrast, the_interval_holds_the_truth_on_a_noisy_machine_and_is_of_use)
{
    for (size_t launches = 1; launches <= 4; launches += 3) {
        int held = 0;
        double width = 0;
        for (uint64_t trial = 0; trial < 60; trial++) {
            struct weighing *weighing = weighing_create();
            *weighing = (struct weighing){.is_switched = true, .window_ns = WINDOW_NS};
            double truth = 0;
            for (size_t index = 0; index < launches; index++) {
                play(&(struct program){{trial % 2 ? 1000 : 0}, .has_noise = true},
                     10 * trial + index, &launch);
                weighing_add_switched(weighing, &launch.windows, NAN);
                truth += launch.true_percent / (double)launches;
            }
            struct estimate percent = weighing_percent(weighing, 0.95);
            held += percent.low <= truth && truth <= percent.high;
            width += (percent.high - percent.low) / 60;
            weighing_destroy(weighing);
        }
        cr_assert(held >= 54 && width < 10, "%d of 60, %.1f points wide", held, width);
    }
}

Test(contrast, the_window_spans_several_steps_and_leaves_many_pairs)
{
    struct switch_cell cell = {.steps = {1000}, .ticks = {1000000000}};
    struct thread_steps thread = {{1, 1, .calls = 1000}, groups, &cell, .tick_s = 1e-9};
    struct windows pilot = {.whole.run_s = 1, .thread_count = 1, .threads = &thread};
    uint64_t window_ns = contrast_choose_window_ns(&pilot);
    cr_assert(window_ns >= 4000000 && window_ns <= 8000000, "%ju", (uintmax_t)window_ns);
    cell.steps[0] = 10;
    cr_assert(contrast_choose_window_ns(&pilot) <= 1000000000 / 24);
}
