#include "monitor/engine/dispatch.h"

#include "monitor/engine/library.h"
#include "monitor/engine/monitor.h"
#include "monitor/gauge/outer.h"
#include "monitor/regions/routes.h"
#include "monitor/switch/switch.h"

#include <dlfcn.h>
#include <unistd.h>

static _Atomic bool is_connected;

static routine choose(enum function function)
{
    static const routine *const wrappers[] = {
        [PATH_ANY] = any_wrappers,         [PATH_COUNT] = count_wrappers,
        [PATH_PROFILE] = profile_wrappers, [PATH_TRACE] = trace_wrappers,
        [PATH_STACKS] = stacks_wrappers,   [PATH_GAUGED] = gauged_wrappers,
        [PATH_SKIP] = skip_wrappers};
    routine general = any_wrappers[function], hot = wrappers[monitor.path][function];
    if (monitor.phase == PHASE_OVER)
        return dispatch_next[function];
    if (dispatch_controls[function])
        return general;
    if (monitor.phase == PHASE_WAITING || !monitor.has_probes)
        return dispatch_next[function];
    bool records = monitor.recording && monitor.watches[function] && !monitor.has_errand;
    return hot && (records || function == FUNCTION_Calibration) ? hot : general;
}

void dispatch_update(void)
{
    if (!is_connected)
        return;
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        atomic_store_explicit(&dispatch_table[function], switch_route(function, choose(function)),
                              memory_order_relaxed);
}

/* But for our name, the dynamic loader would have stopped the program in the same way. */
static void stop_for_lack(void)
{
    monitor_say("the program called an MPI function that none of its libraries defines");
    _exit(127);
}

static void connect_to(enum library_fit fit, uintptr_t site)
{
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        if (fit == LIBRARY_LEFT)
            dispatch_next[function] = (routine)dlsym(RTLD_NEXT, function_name(function));
        if (!dispatch_next[function])
            dispatch_next[function] = stop_for_lack;
    }
    if (fit == LIBRARY_LEFT) {
        monitor_set_phase(PHASE_OVER);
        routes_withdraw();
    } else {
        monitor.gauged = gauge_connect(site);
    }
    switch_connect(fit == LIBRARY_JOINED, site);
    is_connected = true;
}

void dispatch_connect(uintptr_t site)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!is_connected) {
        enum library_fit fit = library_join(site, monitor.phase != PHASE_OVER);
        if (fit != LIBRARY_ABSENT)
            connect_to(fit, site);
        else if (site)
            stop_for_lack();
        dispatch_update();
    }
    pthread_mutex_unlock(&lock);
}
