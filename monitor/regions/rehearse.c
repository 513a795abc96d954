#include "monitor/regions/rehearse.h"

#include "monitor/regions/hooks.h"
#include "monitor/regions/routes.h"
#include "monitor/regions/sampling.h"

#include <stdlib.h>

enum {
    BLOCKS = 7,
    BLOCK_VISITS = 48,
};

typedef void function_hook(HOOK_PARAMETERS_2);

static void empty_hook(HOOK_PARAMETERS_2)
{
    (void)w0, (void)w1;
}

/* Not routes_nothing, whose call is left out. */
static const _Atomic(routine) empty_tools[HOOK_COUNT] = {
    [HOOK___cyg_profile_func_enter] = (routine)empty_hook,
    [HOOK___cyg_profile_func_exit] = (routine)empty_hook,
};

static const _Atomic(routine) no_tools[HOOK_COUNT] = {
    [HOOK___cyg_profile_func_enter] = routes_nothing,
    [HOOK___cyg_profile_func_exit] = routes_nothing,
};

/* Through volatile pointers, so that both arms run the same machine code. */
static __attribute__((noinline)) double time_block(function_hook *volatile enter,
                                                   function_hook *volatile leave)
{
    clock_settle();
    uint64_t start_ticks = monitor_now();
    for (int visit = 0; visit < BLOCK_VISITS; visit++) {
        enter((uintptr_t)time_block, 0);
        leave((uintptr_t)time_block, 0);
    }
    clock_settle();
    return (double)ticks_between(start_ticks, monitor_now()) / BLOCK_VISITS;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static double median(double values[BLOCKS])
{
    qsort(values, BLOCKS, sizeof *values, compare);
    return values[BLOCKS / 2];
}

/* The rehearsal has no cost to take off, so its sums are plain readings. */
static struct visit_cost measure(struct tracker *rehearsal, struct call_path *path, bool is_timed)
{
    double costs[BLOCKS], tools[BLOCKS], insides[BLOCKS];
    rehearsal->times_all = is_timed;
    path->next_timed = is_timed ? 0 : UINT64_MAX;
    for (size_t block = 0; block < BLOCKS; block++) {
        path->sums = (struct region_counters){0};
        path->exact_ticks = 0;
        path->settled_visits = path->visits;
        costs[block] = time_block(hooks_rehearse_enter, hooks_rehearse_exit) -
                       time_block(empty_hook, empty_hook);
        tools[block] = path->sums.tool_ticks / BLOCK_VISITS;
        insides[block] = (path->sums.inside_ticks + (double)path->exact_ticks) / BLOCK_VISITS;
    }
    return (struct visit_cost){median(costs), 0, median(tools), median(insides)};
}

void rehearse(struct tracker *tracker)
{
    struct tracker *rehearsal = tracker->rehearsal;
    if (!rehearsal &&
        (!(rehearsal = tracker_create()) || !tracker_add_path(rehearsal, (uintptr_t)time_block)))
        return;
    tracker->rehearsal = current_tracker = rehearsal;
    rehearsal->is_exact = tracker->is_exact;
    rehearsal->tools = tracker->is_exact ? no_tools : empty_tools;
    struct visit_cost cost = measure(rehearsal, rehearsal->newest, true);
    if (!tracker->is_exact) {
        double untimed_ticks = measure(rehearsal, rehearsal->newest, false).ticks;
        cost.timed_ticks = cost.ticks - untimed_ticks;
        cost.ticks = untimed_ticks;
    }
    tracker->cost = cost;
    current_tracker = tracker;
}
