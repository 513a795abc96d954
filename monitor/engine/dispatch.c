#include "monitor/engine/dispatch.h"

#include "monitor/engine/entry.h"
#include "monitor/engine/library.h"
#include "monitor/engine/monitor.h"
#include "monitor/gauge/outer.h"
#include "monitor/regions/routes.h"
#include "monitor/switch/switch.h"

#include <dlfcn.h>
#include <unistd.h>

static _Atomic bool is_connected;

_Atomic(routine) dispatch_fortran_behind[FUNCTION_COUNT], dispatch_guarded[FUNCTION_COUNT];

/* Open MPI needs none. Where a guard could not jump, it would become the call site. */
#if defined(OPEN_MPI) || defined(ASSEMBLE_ENTRY)
#define HAS_GUARDS false
#else
#define HAS_GUARDS true
#endif

static routine choose(enum function function, const routine *const wrappers[], routine next)
{
    routine general = wrappers[PATH_ANY][function], hot = wrappers[monitor.path][function];
    if (monitor.phase == PHASE_OVER)
        return next;
    if (dispatch_controls[function])
        return general;
    if (monitor.phase == PHASE_WAITING || !monitor.has_probes)
        return next;
    bool records = monitor.recording && monitor.watches[function] && !monitor.has_errand;
    return hot && (records || function == FUNCTION_Calibration) ? hot : general;
}

static void update_c(enum function function)
{
#define X(path, name) [path] = name##_wrappers,
    static const routine *const wrappers[] = {PATHS(X)};
#undef X
    routine chosen = choose(function, wrappers, dispatch_next[function]);
    if (HAS_GUARDS && monitor.has_fortran && guard_wrappers[function] &&
        chosen != dispatch_next[function]) {
        dispatch_guarded[function] = chosen;
        chosen = guard_wrappers[function];
    }
    atomic_store_explicit(&dispatch_table[function], switch_route(function, chosen),
                          memory_order_release);
}

static void update_fortran(enum function function)
{
#define X(path, name) [path] = name##_fortran_wrappers,
    static const routine *const wrappers[] = {PATHS(X)};
#undef X
    routine chosen = choose(function, wrappers, null_fortran_wrappers[function]);
    bool is_switched = switch_wraps(function) && function != FUNCTION_Calibration;
    dispatch_fortran_behind[function] = chosen;
    dispatch_fortran[function] = is_switched ? outer_fortran_wrappers[function] : chosen;
}

void dispatch_update(void)
{
    for (enum function function = 0; is_connected && function < FUNCTION_COUNT; function++) {
        update_c(function);
        if (outer_fortran_wrappers[function])
            update_fortran(function);
    }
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
