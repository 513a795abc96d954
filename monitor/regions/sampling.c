#include "monitor/regions/sampling.h"

#include "core/base/random.h"

enum {
    LONGEST_PERIOD = 256, /* visits from one sample to the next, on average */
    VISITS_A_PERIOD = 16, /* a path has had this many times its period */
    MEAN_SAMPLES = 64,
    CHEAP_SAMPLES = 4,
    CHEAP_FACTOR = 3,
    SPACING_NS = 16000, /* of a path's own time between samples, which then add under 1% to it */
    LONG_NS = 10000,    /* a sample that may be the system's doing, and stands only for itself */
    QUIET_NS = 200000,  /* the system does that less often than this */
};

/*
 * Reads the clock once all earlier work is done. While it waits, the processor would already fetch
 * the tool's code, which hid a tenth of Score-P's cost, so that is made to start afresh.
 */
INLINE uint64_t ticks_before_hook(void)
{
    clock_settle();
    uint64_t ticks = monitor_now();
    clock_refetch();
    return ticks;
}

INLINE uint64_t ticks_after_hook(void)
{
    clock_settle();
    return monitor_now();
}

void sampling_charge(struct tracker *tracker, struct call_path *path, double ticks)
{
    path->sums.own_ticks += ticks;
    tracker->step_ticks += ticks;
}

static double inside_each(const struct tracker *tracker, const struct call_path *path)
{
    return tracker->is_exact || path->sample_count > 1
               ? path->inside.mean_ticks - tracker->cost.inside_ticks
               : 0;
}

void sampling_settle(const struct tracker *tracker, struct call_path *path)
{
    uint64_t visits = path->visits;
    double fresh = (double)(int64_t)(visits - path->settled_visits);
    path->settled_visits = visits;
    path->sums.own_ticks += fresh * tracker->cost.ticks;
    path->sums.tool_ticks += fresh * path->tool_ticks;
    path->sums.inside_ticks += fresh * inside_each(tracker, path);
}

/* One hook of a timed visit. */
static void charge_hook(struct tracker *tracker, struct call_path *path, uint64_t read_ticks)
{
    double tool_ticks = (double)read_ticks - tracker->cost.tool_ticks / 2;
    path->sums.tool_ticks += tool_ticks;
    tracker->step_ticks += tool_ticks;
    sampling_charge(tracker, path, tracker->cost.timed_ticks / 2);
}

void sampling_enter(struct tracker *tracker, routine tool, const uintptr_t *words)
{
    struct visit *visit = tracker->top;
    struct call_path *path = visit->path;
    path->settled_visits++;
    path->sums.own_ticks += tracker->cost.ticks;
    visit->begin_ticks = UINT64_MAX; /* for a thread that publishes it meanwhile */
    visit->exit_key = ~visit->exit_key;
    visit->represents = path->visits - path->last_timed;
    path->last_timed = path->visits;
    uint64_t start_ticks = ticks_before_hook();
    hook_call(tool, words);
    visit->begin_ticks = ticks_after_hook();
    tracker->latest_ticks = visit->begin_ticks;
    visit->tool_ticks = ticks_between(start_ticks, visit->begin_ticks);
    charge_hook(tracker, path, visit->tool_ticks);
}

/* Returns whether long samples come too often to be the system's. */
static bool add_sample(struct samples *samples, double *variance, uint64_t read_ticks,
                       const struct visit *visit)
{
    double ticks = (double)read_ticks, long_ticks = LONG_NS * monitor.ticks_per_ns;
    double miss_ticks = (ticks - samples->mean_ticks) * (double)(visit->represents - 1);
    *variance += miss_ticks * miss_ticks;
    if (ticks > long_ticks)
        samples->long_count++;
    else
        samples->short_ticks += ticks;
    if (ticks <= long_ticks || visit->represents == 1) {
        samples->count += samples->count < MEAN_SAMPLES;
        samples->mean_ticks +=
            ((ticks < long_ticks ? ticks : long_ticks) - samples->mean_ticks) / samples->count;
    }
    /* An underflow would show in the program's floating-point flags. */
    if (samples->mean_ticks < 0x1p-20)
        samples->mean_ticks = 0;
    return samples->long_count > 1 &&
           (double)samples->long_count * QUIET_NS * monitor.ticks_per_ns > samples->short_ticks;
}

static uint64_t draw_period(struct tracker *tracker, const struct call_path *path)
{
    double fitting = SPACING_NS * monitor.ticks_per_ns / (path->inside.mean_ticks + 1);
    uint64_t period =
        tracker->is_running && fitting < LONGEST_PERIOD ? (uint64_t)fitting : LONGEST_PERIOD;
    if (period > path->visits / VISITS_A_PERIOD)
        period = path->visits / VISITS_A_PERIOD;
    return period > 1 ? 1 + ((random_next(&tracker->random) >> 32) * (2 * period - 1) >> 32) : 1;
}

/* A path's first visit is no sample: the tool looks its name up then, and nothing is warm. */
static void learn(struct tracker *tracker, const struct visit *visit, uint64_t inside_ticks)
{
    struct call_path *path = visit->path;
    sampling_settle(tracker, path);
    if (!path->sample_count++)
        return;
    /* A tool may turn cheap at once, as TAU does when it throttles a function. */
    bool is_cheap = CHEAP_FACTOR * (double)visit->tool_ticks < path->tool.mean_ticks;
    path->cheap_count = is_cheap ? path->cheap_count + 1 : 0;
    if (path->cheap_count == CHEAP_SAMPLES)
        path->tool.count = 0;
    bool is_uneven = add_sample(&path->tool, &path->sums.tool_variance, visit->tool_ticks, visit);
    is_uneven |= add_sample(&path->inside, &path->sums.inside_variance, inside_ticks, visit);
    path->tool_ticks = path->tool.mean_ticks - tracker->cost.tool_ticks;
    uint64_t period = draw_period(tracker, path);
    path->next_timed =
        tracker->times_all || path->is_always_timed || is_uneven ? 0 : path->visits + period - 1;
}

void sampling_exit(struct tracker *tracker, routine tool, const uintptr_t *words)
{
    uint64_t start_ticks = ticks_before_hook();
    hook_call(tool, words);
    uint64_t read_ticks = ticks_between(start_ticks, ticks_after_hook());
    struct visit *visit = tracker->top--;
    uint64_t inside_ticks = ticks_between(visit->begin_ticks, start_ticks);
    visit->tool_ticks += read_ticks;
    visit->path->sums.inside_ticks += (double)inside_ticks - tracker->cost.inside_ticks;
    charge_hook(tracker, visit->path, read_ticks);
    if (visit->represents)
        learn(tracker, visit, inside_ticks);
}

void sampling_time_open_visits(struct tracker *tracker, uint64_t now_ticks)
{
    for (struct visit *visit = tracker->top; visit > tracker->visits; visit--) {
        visit->path->is_always_timed = true;
        visit->path->next_timed = 0;
        if (visit_is_timed(tracker, visit))
            continue;
        visit->exit_key = ~visit->exit_key;
        visit->begin_ticks = now_ticks;
        visit->represents = 0;
    }
}
