/* Where each hook goes: straight on to a tool, to nothing, or through a tracker. */
#ifndef MPITARE_MONITOR_REGIONS_ROUTES_H
#define MPITARE_MONITOR_REGIONS_ROUTES_H

#include "core/base/hooks.h"
#include "core/base/spec.h"
#include "monitor/engine/symbols.h"

#include <stdatomic.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)
extern _Atomic(routine) routes_direct[HOOK_COUNT]; /* NULL if it is tracked, or not yet known */
extern _Atomic(routine) routes_tools[HOOK_COUNT];  /* NULL until a tracker has asked */
extern _Atomic(routine) routes_behind[HOOK_COUNT]; /* for the first, if that leads to the switch */
void routes_nothing(void);
#pragma GCC visibility pop

/* Before main. `spec` is NULL if it could not be read. */
void routes_prepare(const struct spec *spec);

/* What the hook would reach without us, for code at `site`; and whether it is to be tracked. */
routine routes_find(enum hook hook, uintptr_t site, bool *is_tracked);

/* From now on no hook is tracked. */
void routes_withdraw(void);

bool routes_weigh_tool(void);
bool routes_time_all(void); /* the monitor has `regions` */

/* An address in a tool that got hooks which were not weighed, or NULL. */
const void *routes_other_tool(void);

#endif
