#include "monitor/engine/monitor.h"

#include "monitor/handles/walk.h"
#include "monitor/output/output.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct monitor monitor = {.epoch = 1};

static const struct strategy *const strategies[] = {
#define STRATEGY(name, ...) &name##_strategy,
#include "core/base/strategies.def"
};

static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t debt_ticks;
static bool paused, closed, warning_held = true;
static _Atomic bool faulted;
static char fault[1024];

static int add_layer(const struct spec_layer *options, struct error *error)
{
    const struct strategy *strategy = strategies[options->strategy];
    bool has_probe = strategy->enter || strategy->leave || strategy->mark;
    if (!strategy->state_bytes)
        monitor.laneless = (struct layer){.strategy = strategy, .options = options};
    if (!has_probe && !strategy->configure)
        return 0;
    monitor.has_probes |= has_probe;
    struct layer *layer = &monitor.layers[monitor.layer_count];
    *layer = (struct layer){.strategy = strategy, .options = options};
    if (functions_select(options, layer->watches, error) < 0)
        return -1;
    layer->watches[FUNCTION_Calibration] = true;
    if (memchr(layer->watches, false, sizeof layer->watches))
        layer->begin_flags |= BEGIN_FILTERED;
    layer->stack_depth = (unsigned)spec_number(options, "stack");
    layer->place = (unsigned)monitor.layer_count++;
    if (strategy->configure)
        strategy->configure(layer);

    for (size_t function = 0; function < FUNCTION_COUNT; function++)
        monitor.watches[function] |= has_probe && layer->watches[function];
    monitor.needs |=
        layer->needs | (layer->stack_depth > 1 && !WALK_CAN_CHECK ? NEEDS_WEIGHING : 0);
    if (spec_has(options, "clock", "monotonic"))
        monitor.clock = CLOCK_SOURCE_MONOTONIC;
    const char *stage = spec_text(options, "stage");
    if (stage && *stage)
        monitor.stage = stage;
    return 0;
}

/* For a lone layer. Only a plain trace has wrappers that weigh a tool. */
static enum path choose_path(const struct layer *layer)
{
    enum path own = layer->strategy->hot_path;
    if (layer->stack_depth > 1)
        return own == PATH_TRACE && !monitor.weighed ? PATH_STACKS : PATH_ANY;
    if (!monitor.weighed)
        return own;
    return own == PATH_TRACE && !(monitor.needs & NEEDS_WEIGHING) ? PATH_GAUGED : PATH_ANY;
}

int monitor_configure(const struct spec *spec, struct error *error)
{
    static const struct spec_layer plain_trace = {.strategy = STRATEGY_trace};
    static const struct spec_layer plain_profile = {.strategy = STRATEGY_profile};
    monitor.spec = spec;
    monitor.clock = clock_best_source();
    bool records = false, marks = false;
    for (size_t index = 0; index < spec->layer_count; index++)
        if (add_layer(&spec->layers[index], error) < 0)
            return -1;
    for (size_t index = 0; index < monitor.layer_count; index++) {
        records |= layer_times_calls(&monitor.layers[index]);
        marks |= monitor.layers[index].strategy->mark ||
                 monitor.layers[index].strategy == &regions_strategy;
    }
    /* The gauge, counters and regions say little without the calls. */
    if (!records && (monitor.gauged || marks) && monitor.layer_count < SPEC_MAX_LAYERS)
        records = add_layer(monitor.gauged ? &plain_trace : &plain_profile, error) == 0;

    monitor.weighed =
        records && (monitor.layer_count > 1 || monitor.gauged || monitor.needs & NEEDS_WEIGHING);
    if (monitor.weighed)
        monitor.needs |= NEEDS_TIMES;
    if (monitor.layer_count == 1 && monitor.clock == CLOCK_SOURCE_COUNTER && !monitor.has_hooks)
        monitor.path = choose_path(monitor.layers);
    return 0;
}

static void apply_state(void)
{
    monitor.recording = monitor.phase == PHASE_RUNNING && !paused && !closed && !faulted;
    dispatch_update();
    for (const struct layer *layer = monitor.layers; layer < monitor.layers + monitor.layer_count;
         layer++)
        if (layer->strategy->run_background)
            layer->strategy->run_background(layer, monitor.recording);
    if (monitor.laneless.strategy)
        monitor.laneless.strategy->run_background(&monitor.laneless, monitor.recording);
}

static void lock_state(sigset_t *former)
{
    monitor_hold_signals(former);
    pthread_mutex_lock(&state_lock);
}

static void unlock_state(const sigset_t *former)
{
    pthread_mutex_unlock(&state_lock);
    monitor_release_signals(former);
}

void monitor_set_phase(enum phase phase)
{
    sigset_t former;
    lock_state(&former);
    monitor.phase = phase;
    apply_state();
    unlock_state(&former);
}

static void set_switch(bool *state, bool is_on)
{
    sigset_t former;
    lock_state(&former);
    if (*state != is_on) {
        *state = is_on;
        apply_state();
    }
    unlock_state(&former);
}

void monitor_set_paused(bool now_paused)
{
    set_switch(&paused, now_paused);
}

void monitor_set_closed(bool now_closed)
{
    set_switch(&closed, now_closed);
}

void monitor_owe(uint64_t ticks)
{
    sigset_t former;
    lock_state(&former);
    debt_ticks += ticks;
    if (!atomic_exchange(&monitor.has_errand, true))
        dispatch_update();
    unlock_state(&former);
}

void monitor_expect_hooks(void)
{
    sigset_t former;
    lock_state(&former);
    monitor.has_hooks = true;
    monitor.path = PATH_ANY;
    dispatch_update();
    unlock_state(&former);
}

void monitor_expect_fortran(void)
{
    sigset_t former;
    lock_state(&former);
    monitor.has_fortran = true;
    dispatch_update();
    unlock_state(&former);
}

uint64_t monitor_take_debt(void)
{
    sigset_t former;
    lock_state(&former);
    uint64_t ticks = debt_ticks;
    debt_ticks = 0;
    monitor.has_errand = false;
    dispatch_update();
    unlock_state(&former);
    return ticks;
}

/* One write, so that ranks' lines do not mix. fprintf to stderr would take 8 KiB more of stack. */
void monitor_say(const char *format, ...)
{
    char text[4096] = "mpitare: ";
    size_t lead = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + lead, sizeof text - lead - 1, format, arguments);
    va_end(arguments);
    memcpy(text + strlen(text), "\n", 2);
    fputs(text, stderr);
}

static void print_warning(void)
{
    monitor_say("warning: rank %d: %s; the program runs on, and its recording is incomplete",
                monitor.rank, fault);
}

/* Takes no lock, since it may be called with any of them held. */
void monitor_fault(const char *format, ...)
{
    if (atomic_exchange(&faulted, true))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    monitor.recording = false;
    dispatch_update();
    output_note_fault(fault);
    if (!warning_held)
        print_warning();
}

bool monitor_faulted(void)
{
    return faulted;
}

void monitor_release_warning(bool print)
{
    warning_held = false;
    if (print && faulted)
        print_warning();
}

void *monitor_allocate(size_t size_bytes)
{
    void *memory = calloc(1, size_bytes ? size_bytes : 1);
    if (!memory)
        monitor_fault("out of memory for %zu bytes", size_bytes);
    return memory;
}

void monitor_hold_signals(sigset_t *former)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, former);
}

void monitor_release_signals(const sigset_t *former)
{
    pthread_sigmask(SIG_SETMASK, former, NULL);
}

bool monitor_spawn(pthread_t *thread, void *(*work)(void *), void *argument)
{
    sigset_t former;
    monitor_hold_signals(&former);
    int code = pthread_create(thread, NULL, work, argument);
    monitor_release_signals(&former);
    if (code)
        monitor_fault("cannot start a thread: %s", strerror(code));
    else
        pthread_setname_np(*thread, MONITOR_THREAD_NAME);
    return !code;
}
