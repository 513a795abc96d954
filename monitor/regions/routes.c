#include "monitor/regions/routes.h"

#include "core/base/environment.h"
#include "core/base/loaded.h"
#include "monitor/engine/loader.h"
#include "monitor/gauge/outer.h"
#include "monitor/switch/hooks.h"
#include "monitor/switch/switch.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>

_Atomic(routine) routes_direct[HOOK_COUNT], routes_tools[HOOK_COUNT], routes_behind[HOOK_COUNT];
static _Atomic(routine) *untracked = routes_direct;

static const char *const names[] = {
#define HOOK(name, ...) #name,
#include "core/base/hooks.def"
#undef HOOK
};

static _Atomic bool is_prepared, is_withdrawn, weighs_tool;
static bool has_regions;
static enum spec_foreign foreign;
static const void *_Atomic other_tool;

void routes_nothing(void)
{
}

/* The C library has empty hooks of its own. */
static void *find_tool(enum hook hook, uintptr_t site)
{
    void *found = loaded_next(names[hook]);
    if (!found || loaded_together(found, (void *)gnu_get_libc_version()))
        found = loaded_symbol(loaded_library((const void *)site), names[hook], NULL);
    dlerror();
    bool is_tool = found && !loaded_together(found, (void *)gnu_get_libc_version()) &&
                   !loaded_together(found, &is_prepared);
    return is_tool ? found : NULL;
}

static bool is_weighed(enum hook hook, const void *tool)
{
    return tool && foreign && (foreign == SPEC_FOREIGN_LINKED || gauge_encloses(names[hook], tool));
}

void routes_prepare(const struct spec *spec)
{
    has_regions = spec && spec_has_strategy(spec, STRATEGY_regions);
    foreign = spec ? spec->foreign : SPEC_FOREIGN_NONE;
    for (enum hook hook = 0; foreign && hook < HOOK_COUNT; hook++)
        weighs_tool = weighs_tool || is_weighed(hook, find_tool(hook, 0));
    for (enum hook hook = 0; switching.wraps_hooks && hook < HOOK_COUNT; hook++)
        routes_direct[hook] = switch_hooks[hook];
    untracked = switching.wraps_hooks ? routes_behind : routes_direct;
    is_prepared = true;
}

routine routes_find(enum hook hook, uintptr_t site, bool *is_tracked)
{
    /* The loader allocates, and the program's allocator may be instrumented. */
    static THREAD_LOCAL bool is_looking;
    *is_tracked = !is_withdrawn && routes_tools[hook];
    if (routes_tools[hook] || is_looking)
        return routes_tools[hook] ? routes_tools[hook] : routes_nothing;
    int former_errno = errno;
    is_looking = true;
    void *tool = find_tool(hook, site);
    bool weighed = is_weighed(hook, tool);
    if (!weighed && getenv(ENVIRONMENT_BYPASS))
        tool = NULL;
    is_looking = false;
    errno = former_errno;
    routine next = tool ? (routine)tool : routes_nothing;
    if (!is_prepared)
        return next;
    weighs_tool = weighs_tool || weighed;
    other_tool = tool && !weighs_tool ? tool : other_tool;
    *is_tracked = !is_withdrawn && (weighs_tool || has_regions);
    *(*is_tracked ? &routes_tools[hook] : &untracked[hook]) = next;
    return next;
}

void routes_withdraw(void)
{
    is_withdrawn = true;
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        if (routes_tools[hook])
            untracked[hook] = routes_tools[hook];
}

bool routes_weigh_tool(void)
{
    return weighs_tool;
}

bool routes_time_all(void)
{
    return has_regions;
}

const void *routes_other_tool(void)
{
    return other_tool;
}
