/*
 * The switching layer stands in front of the monitor. It sends each call through that or straight
 * to MPI, in windows of time that all ranks share. docs/method.md gives the method.
 */
#ifndef MPITARE_MONITOR_SWITCH_SWITCH_H
#define MPITARE_MONITOR_SWITCH_SWITCH_H

#include "core/base/clock.h"
#include "core/base/switching.h"
#include "monitor/engine/dispatch.h"

struct switching {
    enum switch_mode mode; /* 0 unless a plan was given */
    bool is_foreign;       /* the bare arm goes past other tools too */
    bool pauses_monitor;   /* it works between calls, so the bare arm must stop it */
    bool wraps_hooks;
    _Atomic bool is_running;
    _Atomic(enum switch_bar) bar;
    enum clock_source clock;
    uint64_t seed, window_ns;
    uint64_t origin_ticks, window_ticks;
    _Atomic(routine) routes[FUNCTION_COUNT][ARM_COUNT];
};

#pragma GCC visibility push(hidden)
extern struct switching switching;
extern const routine switch_wrappers[FUNCTION_COUNT];
extern const bool switch_controls[FUNCTION_COUNT]; /* the functions that open or close MPI */

/* Before main: reads the plan, if there is one. */
void switch_prepare(const struct spec *spec);

/* Once the monitor knows its MPI. `site` is as for gauge_connect. */
void switch_connect(bool has_joined, uintptr_t site);

/* What the exported name jumps to, given what it would without the layer. */
routine switch_route(enum function function, routine monitored);

/* Around the program's own calls that open and close MPI. */
void switch_opened(bool has_world);
void switch_closing(void);
#pragma GCC visibility pop

INLINE bool switch_wraps(enum function function)
{
    return UNLIKELY(switching.mode) &&
           (switching.mode != SWITCH_WHOLE || switch_controls[function]);
}

#endif
