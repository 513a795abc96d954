#include "monitor/regions/unweighed.h"

#include "core/base/linkage.h"
#include "core/base/loaded.h"
#include "monitor/engine/loader.h"
#include "monitor/engine/process.h"
#include "monitor/regions/routes.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A tool's library defines all that it can do, so the sign is what the program asks of it. */
static const struct kind {
    const char *imports; /* a pattern for fnmatch, with its extensions */
    const char *what;
} kinds[] = {
    {"@(POMP2_|pomp2_)*", "OpenMP constructs instrumented by OPARI2"},
    {"__wrap_pthread_*", "wrappers of POSIX threads"},
    {"__wrap_@(malloc|_Znwm|read|write|fopen)", "wrappers of memory or I/O functions"},
    {"@(Tau_start*|Tau_lite_start_timer|tau_profile_start_|tau_start_)", "TAU's own timers"},
    {"@(cali_begin*|_ZN4cali*)", "Caliper's annotations"},
    {"@(SCOREP_User_@(Parameter|TriggerMetric)*|scorep_f_@(parameter|metric)*)",
     "Score-P's user metrics and parameters"},
    {"@(__VT_IntelEntry|__func_trace_enter|___instent*|___rouent*|__cyg_profile_func_enter_bare)",
     "the function hooks of another compiler"},
    {"@(mcount|_mcount|__fentry__)", "gprof's counting"},
};

enum {
    KIND_COUNT = sizeof kinds / sizeof *kinds,
};

static void name(const char *what)
{
    process_write(&(struct record){RECORD_UNWEIGHED, .unweighed = text_of(what)});
}

static const void *note_import(const struct reference *reference, const void *context)
{
    bool *found = (bool *)context;
    for (size_t index = 0; index < KIND_COUNT && !reference->is_weak; index++)
        found[index] |= !fnmatch(kinds[index].imports, reference->name, FNM_EXTMATCH);
    return reference->target;
}

static void name_imports(void)
{
    bool found[KIND_COUNT] = {false};
    struct object *objects = linkage_list();
    if (objects && objects->path)
        linkage_rebind(objects, note_import, found);
    free(objects);
    for (size_t index = 0; index < KIND_COUNT; index++)
        if (found[index])
            name(kinds[index].what);
}

static bool is_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && !fnmatch("@(1|true|yes|on)", value, FNM_EXTMATCH | FNM_CASEFOLD);
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

/* LLVM's and Intel's OpenMP have a start of their own, which only looks for a tool's. */
static bool has_openmp_tool(void)
{
    const void *runtime = dlsym(RTLD_DEFAULT, "__kmpc_fork_call");
    const void *start = dlsym(RTLD_DEFAULT, "ompt_start_tool");
    return runtime && ((start && !loaded_together(start, runtime)) || is_set("OMP_TOOL_LIBRARIES"));
}

static bool program_defines_hooks(void)
{
    static const char *const names[] = {"__cyg_profile_func_enter", "scorep_plugin_enter_region"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        const void *hook = dlsym(RTLD_DEFAULT, names[index]);
        if (hook && !loaded_library(hook) && !loaded_together(hook, kinds))
            return true;
    }
    return false;
}

void unweighed_record(void)
{
    name_imports();
    if (has_openmp_tool())
        name("an OpenMP tool's callbacks (OMPT)");
    if (is_set("KOKKOS_TOOLS_LIBS") || is_set("KOKKOS_PROFILE_LIBRARY"))
        name("a Kokkos tool's callbacks");
    if (dlsym(RTLD_DEFAULT, "cuptiSubscribe"))
        name("CUDA's callbacks (CUPTI)");
    if (is_on("TAU_SAMPLING") || is_on("SCOREP_ENABLE_UNWINDING"))
        name("the tool's samples");
    if (program_defines_hooks())
        name("function hooks that are linked statically");
    if (routes_other_tool()) {
        char what[256];
        snprintf(what, sizeof what, "the function hooks of %s",
                 basename(loader_file(routes_other_tool())));
        name(what);
    }
    dlerror();
}
