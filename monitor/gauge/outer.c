#include "monitor/gauge/outer.h"

#include "monitor/engine/loader.h"
#include "monitor/engine/monitor.h"
#include "monitor/gauge/slot.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static struct gauge_slot *(*find_slot)(void);

static void refuse(const char *tool, const char *cause)
{
    monitor_say("cannot gauge %s: %s. The program was not started. 'mpitare bench' may still "
                "weigh it",
                *tool ? tool : "the tool", cause);
    _exit(2);
}

static bool is_inner(const void *address)
{
    return !strcmp(loader_file(address), loader_file((const void *)find_slot));
}

bool gauge_connect(void)
{
    find_slot = (struct gauge_slot * (*)(void)) dlsym(RTLD_DEFAULT, GAUGE_SLOT_SYMBOL);
    if (!find_slot)
        return false;
    const void *rewriter = dlsym(RTLD_DEFAULT, "gotcha_wrap");
    if (rewriter)
        refuse("", "it uses GOTCHA to rewrite the program's linkage, and would bypass the gauge");

    bool wraps = false;
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        void *next = dlsym(RTLD_NEXT, function_name(function));
        if (!next)
            continue;
        dispatch_next[function] = (routine)next;
        if (!function_infos[function].recorded)
            continue;
        const void *real = dlsym(RTLD_DEFAULT, function_infos[function].profiling_name);
        if (!is_inner(real))
            refuse(loader_file(real),
                   "it defines PMPI functions itself, which hides the real ones");
        wraps |= !is_inner(next);
    }
    if (!wraps)
        refuse("", "no preloaded library defines an MPI function, so it watches nothing or "
                   "failed to load");
    return true;
}

struct gauge_slot *gauge_slot(void)
{
    return find_slot ? find_slot() : NULL;
}
