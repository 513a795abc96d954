#include "analysis/weigh/contrast.h"

#include "analysis/model/constants.h"
#include "core/files/document.h"

#include <string.h>

enum {
    BLOCK_WINDOWS = 4, /* of each arm: in fewer, one stall would count many times over */
    LEAST_WINDOWS = 2,
    PHASE_FACTOR = 3,
    JACKKNIFE_PARTS = 12,
    NONE_LEFT_OUT = JACKKNIFE_PARTS,

    STEPS_A_WINDOW = 4,
    FEWEST_WINDOWS = 24,
    MOST_WINDOWS = 1024, /* the machine changes speed within milliseconds, so more are better */
    MOST_DISTURBED_PAIRS = 8 * MOST_WINDOWS, /* for a launch that outlasts its pilot */
};

#define LEAST_WINDOW_S 2e-3 /* its margin outlasts the refilling of a core's caches */
#define SHORTEST_WINDOW_S 1e-4
#define DISTURBING_SHARE 0.1 /* of a window */
#define WARM_GUESS_ERROR 0.3
#define COLD_GUESS_FACTOR                                                                          \
    3 /* after a long step the probe is cold, and costs up to so many warm ones */
#define TYPICAL_TIME_SHARE 0.8

struct method {
    const struct windows *windows;
    double window_s;
    bool pauses;
    unsigned left_out;
    bool is_disturbed[MOST_DISTURBED_PAIRS];
};

/* Cells in a row, of one group. */
struct block {
    double clean_steps[ARM_COUNT], clean_s[ARM_COUNT], time_s;
    double steps[ARM_COUNT]; /* by the way that their calls went */
    size_t windows[ARM_COUNT];
};

/* Of a group or a thread. `incurred_s` is what the monitored windows did cost. */
struct sums {
    double overhead_s, incurred_s, steps, time_s;
    double expected_s; /* their time, had all been like the clean ones */
};

static void add_cell(const struct method *method, const struct thread_steps *thread,
                     const struct switch_cell *cell, struct block *block)
{
    enum arm arm = switch_arm(method->windows->seed, cell->window);
    uint32_t pair = cell->window / 2;
    for (enum step_kind kind = 0; kind < STEP_KIND_COUNT; kind++) {
        block->steps[kind == STEP_STRAY ? !arm : arm] += (double)cell->steps[kind];
        block->time_s += (double)cell->ticks[kind] * thread->tick_s;
    }
    if (!cell->steps[STEP_CLEAN] || pair % JACKKNIFE_PARTS == method->left_out ||
        (pair < MOST_DISTURBED_PAIRS && method->is_disturbed[pair]))
        return;
    block->clean_steps[arm] += (double)cell->steps[STEP_CLEAN];
    block->clean_s[arm] += (double)cell->ticks[STEP_CLEAN] * thread->tick_s;
    block->windows[arm]++;
}

static double steps_of(const struct block *block)
{
    return block->steps[ARM_BARE] + block->steps[ARM_MONITORED];
}

static bool has_windows(const size_t *windows, size_t least)
{
    return windows[ARM_BARE] >= least && windows[ARM_MONITORED] >= least;
}

static double mean_step_s(const struct block *block, enum arm arm)
{
    return block->clean_s[arm] / block->clean_steps[arm];
}

static void add_block(struct sums *sums, const struct block *block)
{
    double step_s = mean_step_s(block, ARM_MONITORED) - mean_step_s(block, ARM_BARE);
    for (enum arm arm = 0; arm < ARM_COUNT; arm++)
        sums->expected_s += block->steps[arm] * mean_step_s(block, arm);
    sums->overhead_s += step_s * steps_of(block);
    sums->incurred_s += step_s * block->steps[ARM_MONITORED];
}

struct group {
    const char *function;
    const struct switch_cell *first, *end;
    struct block whole;
};

/* Moves on to the next group, which is the first if `end` is the thread's first cell. */
static bool next_group(const struct method *method, const struct thread_steps *thread,
                       struct group *group)
{
    const struct switch_cell *last = thread->cells + thread->totals.cell_count;
    if (group->end == last)
        return false;
    *group = (struct group){thread->groups[group->end->group].function, group->end, group->end,
                            .whole.time_s = 0};
    for (; group->end < last && group->end->group == group->first->group; group->end++)
        add_cell(method, thread, group->end, &group->whole);
    return true;
}

/* While one thread takes a long step, the others go through both arms. */
static bool is_compared(const struct method *method, const struct group *group)
{
    return has_windows(group->whole.windows, LEAST_WINDOWS) &&
           group->whole.time_s <= steps_of(&group->whole) * method->window_s / 2;
}

/* A stall lengthens the steps of one window, and a new phase those of both. */
static bool opens_phase(const struct block *pair, const struct block *block)
{
    if (!has_windows(pair->windows, 1) || !has_windows(block->windows, 1))
        return false;
    double bare = mean_step_s(pair, ARM_BARE) / mean_step_s(block, ARM_BARE);
    double monitored = mean_step_s(pair, ARM_MONITORED) / mean_step_s(block, ARM_MONITORED);
    return fmin(bare, monitored) > PHASE_FACTOR || fmax(bare, monitored) < 1.0 / PHASE_FACTOR;
}

static struct sums compare_group(const struct method *method, const struct thread_steps *thread,
                                 const struct group *group)
{
    struct sums sums = {.steps = steps_of(&group->whole), .time_s = group->whole.time_s};
    struct block block = {0};
    size_t left[ARM_COUNT];
    memcpy(left, group->whole.windows, sizeof left);
    for (const struct switch_cell *cell = group->first, *end; cell < group->end; cell = end) {
        struct block pair = {0};
        for (end = cell; end < group->end && end->window / 2 == cell->window / 2; end++)
            add_cell(method, thread, end, &pair);
        if ((has_windows(block.windows, BLOCK_WINDOWS) && has_windows(left, BLOCK_WINDOWS)) ||
            opens_phase(&pair, &block)) {
            add_block(&sums, &block);
            block = (struct block){0};
        }
        for (; cell < end; cell++)
            add_cell(method, thread, cell, &block);
        for (enum arm arm = 0; arm < ARM_COUNT; arm++)
            left[arm] -= pair.windows[arm];
    }
    add_block(&sums, &block);
    return sums;
}

static bool is_of_hooks(const struct group *group)
{
    return !strcmp(group->function, SWITCH_HOOKS_NAME);
}

static bool is_poll(const struct group *group)
{
    const char *name = group->function + strlen("MPI_");
    return !strncmp(name, "Test", 4) || !strcmp(name, "Iprobe") || !strcmp(name, "Improbe") ||
           !strcmp(name, "Win_test") || !strcmp(name, "Parrived") || strstr(name, "get_status");
}

static void add_to_function(json_t *functions, const char *name, double seconds)
{
    if (functions)
        document_set_number(functions, name,
                            json_number_value(json_object_get(functions, name)) + seconds);
}

struct thread_sums {
    struct sums compared[2]; /* calls, then hooks */
    double steps, guessed_s, cold_guessed_s, guessed_incurred_s, layer_s, polling_s;
};

/* A step that cannot be compared is taken to cost what the thread's others of its kind do. */
static struct thread_sums sum_thread(const struct method *method, const struct thread_steps *thread,
                                     json_t *functions)
{
    struct thread_sums all = {.layer_s = (double)thread->totals.visits * thread->visit_s};
    for (struct group group = {.end = thread->cells}; next_group(method, thread, &group);) {
        all.steps += steps_of(&group.whole);
        all.layer_s += steps_of(&group.whole) * thread->layer_s;
        if (!is_compared(method, &group))
            continue;
        struct sums own = compare_group(method, thread, &group);
        struct sums *kind = &all.compared[is_of_hooks(&group)];
        *kind = (struct sums){kind->overhead_s + own.overhead_s, kind->incurred_s + own.incurred_s,
                              kind->steps + own.steps, kind->time_s + own.time_s,
                              kind->expected_s + own.expected_s};
        add_to_function(functions, group.function, own.overhead_s);
    }
    for (struct group group = {.end = thread->cells}; next_group(method, thread, &group);) {
        const struct sums *kind = &all.compared[is_of_hooks(&group)];
        if (is_compared(method, &group) || kind->steps == 0)
            continue;
        double steps = steps_of(&group.whole);
        double guess_s = kind->overhead_s *
                         (method->pauses ? group.whole.time_s / kind->time_s : steps / kind->steps);
        all.guessed_s += guess_s;
        if (!method->pauses && group.whole.time_s > steps * FASTEST_COOLING_NS * 1e-9)
            all.cold_guessed_s += guess_s;
        all.guessed_incurred_s += guess_s * group.whole.steps[ARM_MONITORED] / steps;
        all.polling_s += is_poll(&group) ? group.whole.time_s : 0;
        add_to_function(functions, group.function, guess_s);
    }
    return all;
}

/*
 * Threads that wait for one another all see the whole program's overhead. One that sat out a phase
 * in a long step did not see that phase's, so each counts by the time that it compared.
 */
static struct contrast estimate(const struct method *method, json_t *functions)
{
    const struct windows *windows = method->windows;
    struct contrast contrast = {0};
    double guessed_s = 0, cold_guessed_s = 0, expected_s = 0, most_s = 0, incurred_s = 0,
           layer_s = 0, run_s = windows->whole.run_s;
    for (size_t index = 0; index < windows->thread_count; index++) {
        struct thread_sums sums = sum_thread(method, &windows->threads[index], functions);
        const struct sums *calls = &sums.compared[0], *hooks = &sums.compared[1];
        double compared_s = calls->time_s + hooks->time_s;
        contrast.overhead_s += calls->overhead_s + hooks->overhead_s + sums.guessed_s;
        guessed_s += sums.guessed_s;
        cold_guessed_s += sums.cold_guessed_s;
        incurred_s += calls->incurred_s + hooks->incurred_s + sums.guessed_incurred_s;
        layer_s += sums.layer_s;
        expected_s += calls->expected_s + hooks->expected_s;
        if (compared_s > most_s) {
            contrast.polling_share = sums.polling_s / run_s;
            contrast.compared_share =
                method->pauses ? compared_s / run_s : (calls->steps + hooks->steps) / sums.steps;
        }
        most_s = fmax(most_s, compared_s);
    }
    /* Against the expected time, as a longer run is also interrupted for longer. */
    double weight = most_s / expected_s;
    contrast.overhead_s *= weight;
    contrast.incurred_s = weight * incurred_s;
    contrast.bare_s = run_s - contrast.incurred_s - weight * layer_s;
    contrast.percent.mean = 100 * contrast.overhead_s / contrast.bare_s;
    double points = 100 * weight / contrast.bare_s;
    contrast.points_below = points * WARM_GUESS_ERROR * fabs(guessed_s);
    contrast.points_above =
        contrast.points_below + points * (COLD_GUESS_FACTOR - 1) * fabs(cold_guessed_s);
    const char *name;
    json_t *seconds;
    json_object_foreach (functions, name, seconds)
        json_real_set(seconds, points * json_number_value(seconds));
    return contrast;
}

static double stray_share(const struct windows *windows)
{
    double strays = 0, all = 0;
    for (size_t index = 0; index < windows->thread_count; index++) {
        const struct thread_steps *thread = &windows->threads[index];
        for (size_t at = 0; at < thread->totals.cell_count; at++)
            strays += (double)thread->cells[at].steps[STEP_STRAY];
        all += (double)(thread->totals.calls + thread->totals.visits);
    }
    return all > 0 ? strays / all : 0;
}

/*
 * Which arm another process interrupts is luck, so no thread's steps count in that pair of windows.
 * If most are such, it is how the program runs there.
 */
static void find_disturbed_windows(struct method *method)
{
    const struct windows *windows = method->windows;
    double count = 0;
    for (size_t index = 0; index < windows->thread_count; index++) {
        const struct thread_steps *thread = &windows->threads[index];
        for (const struct switch_cell *cell = thread->cells;
             cell < thread->cells + thread->totals.cell_count; cell++)
            if ((double)cell->lost_ns * 1e-9 > DISTURBING_SHARE * method->window_s &&
                cell->window / 2 < MOST_DISTURBED_PAIRS &&
                !method->is_disturbed[cell->window / 2]) {
                method->is_disturbed[cell->window / 2] = true;
                count++;
            }
    }
    if (2 * count * method->window_s > windows->whole.run_s / 2)
        memset(method->is_disturbed, 0, sizeof method->is_disturbed);
}

struct contrast contrast_arms(const struct windows *windows, uint64_t window_ns, bool pauses,
                              json_t *functions)
{
    struct method method = {windows, (double)window_ns * 1e-9, pauses, .left_out = NONE_LEFT_OUT};
    find_disturbed_windows(&method);
    struct contrast contrast = estimate(&method, functions);
    double percents[JACKKNIFE_PARTS], pairs = windows->whole.run_s / method.window_s / 2;
    size_t count = pairs < JACKKNIFE_PARTS ? (size_t)pairs + 1 : JACKKNIFE_PARTS;
    for (method.left_out = 0; method.left_out < count; method.left_out++)
        percents[method.left_out] = estimate(&method, NULL).percent.mean;
    struct stats_summary scatter = stats_summarize(percents, count);
    contrast.percent.standard_error = scatter.standard_error * scatter.freedom;
    contrast.percent.freedom = scatter.freedom;
    contrast.stray_share = stray_share(windows);
    return contrast;
}

/* The least length, doubling from `least_s`, that most of the thread's time has steps below. */
static double typical_step_s(const struct windows *pilot, const struct thread_steps *thread,
                             double least_s, double most_s)
{
    struct method method = {pilot, .left_out = NONE_LEFT_OUT};
    double step_s = least_s;
    while (step_s < most_s) {
        double short_s = 0, recurring_s = 0;
        for (struct group group = {.end = thread->cells}; next_group(&method, thread, &group);) {
            double steps = steps_of(&group.whole);
            recurring_s += steps >= 4 * LEAST_WINDOWS ? group.whole.time_s : 0;
            short_s += steps >= 4 * LEAST_WINDOWS && group.whole.time_s <= steps * step_s
                           ? group.whole.time_s
                           : 0;
        }
        if (short_s > TYPICAL_TIME_SHARE * recurring_s)
            break;
        step_s *= 2;
    }
    return step_s;
}

uint64_t contrast_choose_window_ns(const struct windows *pilot)
{
    double most_s = fmax(pilot->whole.run_s / FEWEST_WINDOWS, SHORTEST_WINDOW_S);
    double least_s = fmax(pilot->whole.run_s / MOST_WINDOWS, LEAST_WINDOW_S), window_s = most_s;
    for (size_t index = 0; index < pilot->thread_count; index++)
        window_s =
            fmin(window_s, STEPS_A_WINDOW * typical_step_s(pilot, &pilot->threads[index],
                                                           least_s / STEPS_A_WINDOW, most_s));
    return (uint64_t)(window_s * 1e9);
}
