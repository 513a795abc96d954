#include "monitor/gauge/inner.h"

#include "core/base/loaded.h"

THREAD_LOCAL struct gauge_slot inner_slot;
_Atomic(routine) inner_routines[FUNCTION_COUNT];

void *inner_find_hidden(const char *name, const void *caller)
{
    void *found = loaded_next(name);
    return found ? found : loaded_symbol(loaded_library(caller), name, NULL);
}

routine inner_look_up(enum function function, const void *caller)
{
    void *real = inner_find_hidden(function_infos[function].profiling_name, caller);
    atomic_store(&inner_routines[function], (routine)real);
    return (routine)real;
}

static struct gauge_slot *own_slot(void)
{
    return &inner_slot;
}

struct gauge_inner inner = {
    .slot = own_slot,
    .find_behind = loaded_next,
    .calibration = (routine)inner_calibration,
    .relays = inner_relays,
};

EXPORTED struct gauge_inner *mpitare_gauge_inner(void)
{
    return &inner;
}
