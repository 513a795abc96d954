#include "monitor/gauge/inner.h"

#include <dlfcn.h>

THREAD_LOCAL struct gauge_slot inner_slot;
_Atomic(routine) inner_routines[FUNCTION_COUNT];

routine inner_look_up(enum function function)
{
    routine real = (routine)dlsym(RTLD_NEXT, function_infos[function].profiling_name);
    atomic_store(&inner_routines[function], real);
    return real;
}

EXPORTED struct gauge_slot *mpitare_gauge_slot(void)
{
    return &inner_slot;
}
