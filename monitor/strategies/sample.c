/* The timer is a thread that looks, since a signal would interrupt the program's system calls. */
#include "monitor/strategies/sample.h"

#include "core/base/random.h"

#include <time.h>

static struct timer {
    const struct layer *layer;
    pthread_t thread;
    bool is_started, is_running;
} timers[SPEC_MAX_LAYERS];

/* Held while a timer looks, so that none does once it has been stopped. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t switched = PTHREAD_COND_INITIALIZER;

static void configure(struct layer *layer)
{
    layer->detail = spec_number(layer->options, "hz") ? DETAIL_TIMER : DETAIL_SAMPLED;
    layer->sink = &tally_sink;
}

static void look(const struct layer *layer)
{
    for (const struct thread *thread = thread_newest(); thread; thread = thread->older) {
        const struct sampler *sampler = (const struct sampler *)thread->lanes[layer->place];
        struct tally_counters *row = sampler->running;
        if (thread->in_use)
            (row ? row : sampler->outside)->samples++;
    }
}

/* Random intervals, or a program with the timer's own rhythm would be seen in one phase only. */
static void *run_timer(void *argument)
{
    const struct timer *timer = argument;
    uint64_t random = (uint64_t)monitor.rank, due_ns = 0;
    uint64_t period_ns = 1000000000 / spec_number(timer->layer->options, "hz");
    for (;;) {
        uint64_t now_ns = clock_monotonic_ns();
        due_ns = (due_ns + period_ns < now_ns ? now_ns : due_ns) + period_ns / 2 +
                 random_below(&random, period_ns + 1);
        struct timespec due = {(time_t)(due_ns / 1000000000), (long)(due_ns % 1000000000)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        pthread_mutex_lock(&lock);
        if (timer->is_running && monitor.recording)
            look(timer->layer);
        while (!timer->is_running)
            pthread_cond_wait(&switched, &lock);
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

static void run_background(const struct layer *layer, bool running)
{
    struct timer *timer = &timers[layer->place];
    if (layer->detail != DETAIL_TIMER)
        return;
    pthread_mutex_lock(&lock);
    timer->is_running = running;
    if (running && !timer->is_started) {
        timer->layer = layer;
        timer->is_started = monitor_spawn(&timer->thread, run_timer, timer);
    }
    pthread_cond_broadcast(&switched);
    pthread_mutex_unlock(&lock);
}

/* Gaps of random length, for the same reason. */
static void draw_gap(struct sampler *sampler)
{
    sampler->tallier.lane.calls_to_skip = random_below(&sampler->random, 2 * sampler->period - 1);
}

static void attach(struct lane *lane)
{
    struct sampler *sampler = (struct sampler *)lane;
    if (lane->layer->detail == DETAIL_TIMER) {
        sampler->outside = tally_function_row(&sampler->tallier, TALLY_OUTSIDE_MPI);
        lane->calls_to_skip = UINT64_MAX;
        return;
    }
    sampler->period = spec_number(lane->layer->options, "every");
    sampler->random = (uint64_t)monitor.rank << 32 | lane->stream.next_header.thread;
    draw_gap(sampler);
}

/* The stall ends here: left open, it would take in the real call that follows. */
static struct tally_counters *add_row(struct sampler *sampler, enum function function)
{
    struct thread *thread = sampler->tallier.lane.thread;
    struct tally_counters *row = tally_function_row(&sampler->tallier, function);
    if (!monitor.weighed) {
        row->probe_ticks += ticks_between(thread->stalled_ticks, monitor_now());
        thread->stalled_ticks = 0;
    }
    return row;
}

static void enter(struct lane *lane, const struct call *call)
{
    struct sampler *sampler = (struct sampler *)lane;
    struct tally_counters *row = sampler->tallier.by_function[call->operation.function];
    if (UNLIKELY(!row))
        row = add_row(sampler, call->operation.function);
    atomic_store_explicit(&sampler->running, row, memory_order_release);
    sampler->is_timing = !lane_skips(lane);
    if (sampler->is_timing)
        sampler->enter_ticks = monitor_now();
}

static void leave(struct lane *lane, const struct call *call)
{
    struct sampler *sampler = (struct sampler *)lane;
    struct tally_counters *row = sampler->tallier.by_function[call->operation.function];
    if (sampler->is_timing) {
        uint64_t ticks = call->needs & NEEDS_TIMES
                             ? ticks_between(call->enter_ticks, call->leave_ticks)
                             : ticks_between(sampler->enter_ticks, monitor_now());
        tally_time(&sampler->tallier, row, ticks, call->before_ticks);
        row->squared_ticks += (double)ticks * (double)ticks;
        row->samples++;
        draw_gap(sampler);
    }
    sample_leave(sampler);
    tally_count(&sampler->tallier, row, call);
}

const struct strategy sample_strategy = {
    .state_bytes = sizeof(struct sampler),
    .hot_path = PATH_SAMPLE,
    .configure = configure,
    .run_background = run_background,
    .attach = attach,
    .enter = enter,
    .leave = leave,
    .settle = tally_settle,
};
