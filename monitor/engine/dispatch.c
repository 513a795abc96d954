#include "monitor/engine/dispatch.h"

#include "monitor/engine/monitor.h"

static routine choose(enum function function)
{
    static const routine *const wrappers[] = {[PATH_ANY] = any_wrappers,
                                              [PATH_COUNT] = count_wrappers,
                                              [PATH_PROFILE] = profile_wrappers,
                                              [PATH_TRACE] = trace_wrappers,
                                              [PATH_SKIP] = skip_wrappers};
    routine general = any_wrappers[function], hot = wrappers[monitor.path][function];
    if (!general || monitor.phase == PHASE_OVER)
        return dispatch_next[function];
    if (dispatch_controls[function])
        return general;
    if (monitor.phase == PHASE_WAITING || !monitor.has_probes)
        return dispatch_next[function];
    bool records = monitor.recording && monitor.watches[function];
    return hot && (records || function == FUNCTION_Calibration) ? hot : general;
}

void dispatch_update(void)
{
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        atomic_store_explicit(&dispatch_table[function], choose(function), memory_order_relaxed);
}
