#include "monitor/switch/steps.h"

#include "core/base/array.h"
#include "monitor/engine/monitor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

THREAD_LOCAL struct stepper stepper;

static struct step_log *_Atomic logs[SWITCH_MAX_THREADS];
static _Atomic size_t log_count;

static struct step_slot *probe(struct step_log *log, uint64_t key)
{
    for (uint64_t at = key >> 40;; at++) {
        struct step_slot *slot = &log->slots[at % STEPS_SLOTS];
        if (!slot->key || slot->key == key)
            return slot;
    }
}

/* When the groups run out, those that are kept back hold the rest, one for each function. */
struct step_slot *steps_find_slot(struct step_log *log, uint64_t key)
{
    struct step_slot *slot = probe(log, key);
    if (!slot->key && log->totals.group_count >= SWITCH_MAX_GROUPS - STEP_OF_HOOKS - 1)
        slot = probe(log, key = random_mix(stepper.function + 1U) | 1);
    if (!slot->key) {
        slot->key = key;
        slot->group = (uint32_t)log->totals.group_count;
        log->functions[log->totals.group_count++] = stepper.function;
    }
    if (!slot->is_touched)
        log->touched[log->touched_count++] = slot;
    slot->is_touched = true;
    return slot;
}

/* Time off the core since the last call. If the thread slept, that may be the tool's doing. */
static uint64_t take_lost_ns(struct step_log *log)
{
    struct rusage usage = {0};
    struct timespec on_core = {0};
    getrusage(RUSAGE_THREAD, &usage);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &on_core);
    uint64_t off_core_ns =
        clock_monotonic_ns() - (uint64_t)on_core.tv_sec * 1000000000U - (uint64_t)on_core.tv_nsec;
    uint64_t lost_ns =
        (uint64_t)usage.ru_nvcsw == log->sleeps ? ticks_between(log->off_core_ns, off_core_ns) : 0;
    log->off_core_ns = off_core_ns;
    log->sleeps = (uint64_t)usage.ru_nvcsw;
    return lost_ns;
}

static void close_window(struct step_log *log)
{
    uint64_t lost_ns = take_lost_ns(log);
    pthread_mutex_lock(&log->lock);
    log->is_lost |= !array_reserve(&log->cells, &log->cell_capacity,
                                   log->totals.cell_count + log->touched_count, sizeof *log->cells);
    for (size_t index = 0; index < log->touched_count; index++) {
        struct step_slot *slot = log->touched[index];
        struct switch_cell cell = {slot->group, stepper.window, .lost_ns = lost_ns};
        memcpy(cell.steps, slot->steps, sizeof cell.steps);
        memcpy(cell.ticks, slot->ticks, sizeof cell.ticks);
        if (!log->is_lost)
            log->cells[log->totals.cell_count++] = cell;
        *slot = (struct step_slot){.key = slot->key, .group = slot->group};
    }
    log->touched_count = 0;
    log->totals.visits += stepper.visits;
    pthread_mutex_unlock(&log->lock);
}

static struct step_log *create_log(void)
{
    size_t index = log_count++;
    struct step_log *log = index < SWITCH_MAX_THREADS ? calloc(1, sizeof *log) : NULL;
    if (log) {
        pthread_mutex_init(&log->lock, NULL);
        take_lost_ns(log);
        logs[index] = log;
    }
    return log;
}

/* The first thread to see a new window acts for all. */
static void pause_monitor_to_match(uint32_t window, enum arm arm)
{
    static _Atomic uint32_t next_window;
    uint32_t expected = next_window;
    if (window >= expected && atomic_compare_exchange_strong(&next_window, &expected, window + 1))
        monitor_set_paused(arm == ARM_BARE);
}

static void enter_window(uint32_t window)
{
    int program_errno = errno;
    if (stepper.log)
        close_window(stepper.log);
    else if (!stepper.has_asked)
        stepper.log = create_log();
    enum arm arm = switching.mode == SWITCH_WINDOWS && !switching.bar
                       ? switch_arm(switching.seed, window)
                       : ARM_MONITORED;
    if (switching.pauses_monitor)
        pause_monitor_to_match(window, arm);
    stepper.has_asked = true;
    stepper.window = window;
    stepper.is_bare = arm == ARM_BARE;
    stepper.visits = 0;
    errno = program_errno;
    /* All this belongs to neither arm. */
    stepper.begin_ticks = clock_ticks(switching.clock);
}

void steps_cross_edge(uint64_t now_ticks)
{
    uint64_t window = ticks_between(switching.origin_ticks, now_ticks) / switching.window_ticks;
    uint64_t start_ticks = switching.origin_ticks + window * switching.window_ticks;
    uint64_t clean_ticks = start_ticks + switching.window_ticks / STEPS_MARGIN_PARTS;
    /* A hook in a signal handler, or in the program's own malloc, must not come here again. */
    stepper.edge_ticks = UINT64_MAX;
    if (window != stepper.window || !stepper.has_asked)
        enter_window((uint32_t)window);
    stepper.next_kind = now_ticks < clean_ticks ? STEP_IN_MARGIN : STEP_CLEAN;
    stepper.edge_ticks =
        now_ticks < clean_ticks ? clean_ticks : start_ticks + switching.window_ticks;
}

void steps_finish(void)
{
    if (stepper.log)
        close_window(stepper.log);
    stepper.is_bare = false;
    if (switching.pauses_monitor)
        monitor_set_paused(false);
}

struct step_log *steps_log_at(size_t index)
{
    return index < SWITCH_MAX_THREADS ? logs[index] : NULL;
}
