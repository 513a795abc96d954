#include "monitor/regions/trackers.h"

#include "monitor/engine/deep_stack.h"
#include "monitor/engine/process.h"
#include "monitor/regions/labels.h"
#include "monitor/regions/rehearse.h"
#include "monitor/regions/routes.h"
#include "monitor/regions/rows.h"
#include "monitor/regions/sampling.h"

#include <errno.h>
#include <sched.h>

enum {
    /* Calibrating and updating the rows come this far apart, and take this part of the time. */
    UPKEEP_PERIOD_NS = 20000000,
    UPKEEP_PARTS = 400,
};

static _Atomic(struct tracker *) newest;
static _Atomic uint32_t tracker_count;
static _Atomic uint64_t start_ticks; /* 0 outside the run */
static pthread_key_t exit_key;

static void lock(struct tracker *tracker, sigset_t *former)
{
    monitor_hold_signals(former);
    while (atomic_exchange(&tracker->locked, true))
        sched_yield();
}

static void unlock(struct tracker *tracker, const sigset_t *former)
{
    tracker->locked = false;
    monitor_release_signals(former);
}

static void pass_on(void *ended)
{
    struct tracker *tracker = ended;
    current_tracker = NULL;
    tracker_abandon(tracker, tracker->visits);
    tracker->busy = 0;
    tracker->in_use = false;
}

/* Another thread may have held a lock as the child was forked. */
static void leave_child_alone(void)
{
    if (start_ticks)
        routes_withdraw();
    start_ticks = 0;
}

static void expect_trackers(void)
{
    if (pthread_key_create(&exit_key, pass_on) != 0)
        monitor_fault("no thread-specific key is left");
    pthread_atfork(NULL, NULL, leave_child_alone);
    monitor_expect_hooks();
}

static struct tracker *create_listed(void)
{
    struct tracker *tracker = tracker_create();
    if (!tracker)
        return NULL;
    tracker->number = tracker_count++;
    tracker->tools = routes_tools;
    tracker->times_all = routes_time_all();
    tracker->is_exact = !routes_weigh_tool();
    tracker->in_use = true;
    tracker->due_ticks = 0;
    tracker->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &tracker->older, tracker))
        continue;
    return tracker;
}

struct tracker *trackers_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static THREAD_LOCAL bool is_attaching; /* libc may call an instrumented allocator */
    if (is_attaching)
        return NULL;
    int former_errno = errno;
    is_attaching = true;
    pthread_once(&once, expect_trackers);
    struct tracker *tracker = newest;
    while (tracker && atomic_exchange(&tracker->in_use, true))
        tracker = tracker->older;
    if (monitor_faulted() || (!tracker && !(tracker = create_listed())))
        routes_withdraw();
    else
        pthread_setspecific(exit_key, current_tracker = tracker);
    is_attaching = false;
    errno = former_errno;
    return current_tracker;
}

/* Keeps only the open visits, as if they had begun with the run. */
static void restart(struct tracker *tracker, uint64_t begin_ticks)
{
    for (struct call_path *path = &tracker->root; path; path = path->newer) {
        path->visits = path->settled_visits = path->last_timed = path->next_timed = 0;
        path->sample_count = path->exact_ticks = 0;
        path->tool = path->inside = (struct samples){0};
        path->sums = (struct region_counters){0};
        path->tool_ticks = 0;
    }
    for (struct visit *visit = tracker->top; visit > tracker->visits; visit--) {
        visit->path->last_timed = visit->path->settled_visits = ++visit->path->visits;
        visit->exit_key = visit_is_timed(tracker, visit) ? visit->exit_key : ~visit->exit_key;
        visit->begin_ticks = begin_ticks;
        visit->represents = 0;
    }
    tracker->step_visits = tracker->settled_visits = 0;
    tracker->step_ticks = 0;
    tracker->is_running = true;
}

static void settle_step(struct tracker *tracker)
{
    uint64_t visits = tracker->step_visits;
    tracker->step_ticks += (double)(visits - tracker->settled_visits) * tracker->cost.ticks;
    tracker->settled_visits = visits;
}

static void publish(struct tracker *tracker, uint64_t now_ticks)
{
    if (!tracker->is_running)
        restart(tracker, start_ticks);
    for (struct call_path *path = tracker->root.newer; path; path = path->newer)
        sampling_settle(tracker, path);
    rows_update(tracker, now_ticks);
}

static void keep_up(void *argument)
{
    struct tracker *tracker = argument;
    uint64_t begin_ticks = monitor_now();
    bool is_first = !tracker->rehearsal;
    tracker->due_ticks = UINT64_MAX;
    if (!start_ticks || tracker->is_closed)
        return;
    publish(tracker, begin_ticks);
    settle_step(tracker);
    rehearse(tracker);
    uint64_t end_ticks = monitor_now();
    uint64_t pause_ticks = is_first ? 0 : UPKEEP_PARTS * ticks_between(begin_ticks, end_ticks);
    uint64_t least_ticks = (uint64_t)(UPKEEP_PERIOD_NS * monitor.ticks_per_ns);
    tracker->due_ticks = end_ticks + (pause_ticks > least_ticks ? pause_ticks : least_ticks);
}

static struct call_path *add_path(struct tracker *tracker, uintptr_t key, enum hook_naming naming,
                                  const uintptr_t *words, uintptr_t site)
{
    struct call_path *path = tracker_add_path(tracker, key);
    if (path && key != FURTHER_KEY && naming != NAMING_ADDRESS)
        path->label = label_find(naming, words, site);
    return path;
}

struct call_path *trackers_make_ready(struct tracker *tracker, uintptr_t key,
                                      enum hook_naming naming, const uintptr_t *words,
                                      uintptr_t site)
{
    if (tracker->newest->number >= REGIONS_MAX_PATHS && !tracker_find(tracker, key))
        key = FURTHER_KEY;
    struct call_path *path = tracker_find(tracker, key);
    bool is_due = monitor_now() > tracker->due_ticks;
    if (path && !is_due && tracker->top < tracker->last)
        return path;
    sigset_t former;
    lock(tracker, &former);
    if (is_due)
        deep_stack_call(keep_up, tracker);
    if (tracker->top == tracker->last && !tracker_deepen(tracker))
        path = NULL;
    else if (!path)
        path = add_path(tracker, key, naming, words, site);
    unlock(tracker, &former);
    return path;
}

void trackers_start(void)
{
    sigset_t former;
    start_ticks = monitor_now();
    for (struct tracker *tracker = newest; tracker; tracker = tracker->older)
        tracker->due_ticks = 0;
    struct tracker *own = current_tracker;
    if (!own)
        return;
    lock(own, &former);
    deep_stack_call(keep_up, own);
    restart(own, monitor_now());
    own->calls_mpi = true;
    unlock(own, &former);
}

static void sum_hooks(const struct tracker *tracker, struct hooks_record *sums)
{
    for (const struct call_path *path = tracker->root.newer; path; path = path->newer) {
        sums->tool_ticks += path->sums.tool_ticks;
        sums->own_ticks += path->sums.own_ticks;
        sums->tool_variance += path->sums.tool_variance;
    }
}

void trackers_finish(uint64_t end_ticks)
{
    struct hooks_record sums = {0};
    routes_withdraw();
    for (struct tracker *tracker = newest; start_ticks && tracker; tracker = tracker->older) {
        sigset_t former;
        lock(tracker, &former);
        publish(tracker, end_ticks);
        rows_close(tracker);
        tracker->is_closed = true;
        if (tracker->calls_mpi)
            sum_hooks(tracker, &sums);
        unlock(tracker, &former);
    }
    if (start_ticks && newest)
        process_write(&(struct record){RECORD_HOOKS, .hooks = sums});
    start_ticks = 0;
}

void trackers_take_step(struct step_record *sums, uint64_t end_ticks)
{
    struct tracker *tracker = current_tracker;
    if (!tracker || !tracker->is_running)
        return;
    tracker->step_end_ticks = end_ticks;
    settle_step(tracker);
    /* A reading below the calibration leaves a credit, which the next step uses up. */
    uint64_t ticks = tracker->step_ticks > 0 ? (uint64_t)tracker->step_ticks : 0;
    sums->visits += tracker->step_visits;
    sums->ticks += ticks;
    tracker->step_ticks -= (double)ticks;
    tracker->step_visits = tracker->settled_visits = 0;
}

struct tracker *trackers_open_call(struct step_record *sums, uint64_t begin_ticks, uintptr_t stack)
{
    struct tracker *tracker = current_tracker;
    if (!tracker || tracker->busy)
        return NULL;
    tracker->busy = stack;
    tracker->calls_mpi = true;
    trackers_take_step(sums, begin_ticks);
    struct call_path *path = tracker->top->path;
    if (!path->sums.mpi_calls++ || !visit_is_timed(tracker, tracker->top))
        sampling_time_open_visits(tracker, begin_ticks);
    return tracker;
}

void trackers_close_call(struct tracker *tracker, double call_ticks)
{
    tracker->top->path->sums.mpi_ticks += call_ticks;
    tracker->busy = 0;
}
