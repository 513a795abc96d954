/* Switching the hooks of an instrumented program. A region ends in the arm that it began in. */
#ifndef MPITARE_MONITOR_SWITCH_HOOKS_H
#define MPITARE_MONITOR_SWITCH_HOOKS_H

#include "monitor/engine/symbols.h"
#include "monitor/regions/hooks.h"

#pragma GCC visibility push(hidden)
extern const routine switch_hooks[HOOK_COUNT];

/* What the layer adds to a visit. The thread's stepper is in a bare window that never ends. */
double switch_hooks_calibrate_ticks(void);
#pragma GCC visibility pop

#endif
