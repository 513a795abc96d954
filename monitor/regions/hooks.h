/* The hooks that the library exports. */
#ifndef MPITARE_MONITOR_REGIONS_HOOKS_H
#define MPITARE_MONITOR_REGIONS_HOOKS_H

#include "core/base/hooks.h"

/* The code of a function's two hooks, which here always goes to the thread's tracker. */
__attribute__((visibility("hidden"))) void hooks_rehearse_enter(HOOK_PARAMETERS_2);
__attribute__((visibility("hidden"))) void hooks_rehearse_exit(HOOK_PARAMETERS_2);

/* What each hook does behind the switching layer. */
#define HOOK(name, role, naming, count)                                                            \
    __attribute__((visibility("hidden"))) void hook_behind_##name(HOOK_PARAMETERS_##count);
#include "core/base/hooks.def"
#undef HOOK

#endif
