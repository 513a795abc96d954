#include "monitor/gauge/outer.h"

#include "core/base/environment.h"
#include "core/base/loaded.h"
#include "monitor/engine/loader.h"
#include "monitor/engine/monitor.h"
#include "monitor/gauge/gotcha.h"
#include "monitor/regions/routes.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool watches, weighs_linked, bypasses_linked;
static char **program_arguments;
static struct gauge_inner *loaded_inner, *inner; /* the second is NULL unless a tool is weighed */
static void *mpi_library, *calling_library;
static uintptr_t user_site, own_start;

/* An address in each, or NULL. */
static const void *weighed_tool, *other_tool, *enclosed_gotcha;

static _Noreturn void refuse(const char *tool, const char *cause)
{
    monitor_say("cannot gauge %s: %s. The program was stopped before MPI started",
                *tool ? tool : "the tool", cause);
    _exit(2);
}

static void *mpi_own(enum function function)
{
    return loaded_symbol(mpi_library, function_infos[function].profiling_name, NULL);
}

/* `definition`, if it is neither MPI's nor ours. MPI's two names are mostly one address. */
static void *if_tools(void *definition, enum function function)
{
    const void *own = mpi_own(function);
    if (!definition || !own || definition == own || loaded_together(definition, own))
        return NULL;
    const char *file = basename(loader_file(definition));
    bool is_ours = strstr(file, "libmpitare-") == file && !strstr(file, "-bystander");
    return is_ours ? NULL : definition;
}

/* A tool that the program was linked with was loaded privately, or lies behind all of ours. */
static void *find_linked(const char *name, enum function function)
{
    void *tool = if_tools(loaded_symbol(calling_library, name, NULL), function);
    return tool || !loaded_inner ? tool : if_tools(loaded_inner->find_behind(name), function);
}

/* A library's code lies between its start and its variables. */
static bool is_own_code(const void *address)
{
    return (uintptr_t)address >= own_start && (uintptr_t)address < (uintptr_t)&monitor;
}

bool gauge_program_defines(enum function function)
{
    Dl_info info;
    const ElfW(Sym) *symbol = NULL;
    void *found = dlsym(RTLD_DEFAULT, function_name(function));
    return found && !is_own_code(found) && !loaded_library(found) &&
           dladdr1(found, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}

/* The program's calls to a function of its own never pass the loader, nor us. */
static void check_program(void)
{
    if (weighs_linked && gauge_program_defines(FUNCTION_Init))
        refuse("", "it is linked statically, so nothing can come between it and the program. "
                   "Link its shared libraries, or weigh it with 'mpitare bench --driver'");
    if (!environment_is_first_rank())
        return;
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        if (gauge_program_defines(function)) {
            monitor_say(
                "warning: the program defines %s itself, as when a tool is linked "
                "statically; the functions that it defines are not recorded",
                function_name(gauge_program_defines(FUNCTION_Init) ? FUNCTION_Init : function));
            return;
        }
}

static void pass_through_tools(void)
{
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        void *tool = if_tools(loaded_next(function_name(function)), function);
        tool = tool ? tool : find_linked(function_name(function), function);
        if (tool) {
            dispatch_next[function] = (routine)tool;
            other_tool = tool;
        }
    }
}

static void bypass_tools(void)
{
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        if (mpi_own(function))
            dispatch_next[function] = (routine)mpi_own(function);
    if (gotcha_find(user_site))
        gotcha_enclose(NULL, user_site);
}

/*
 * A tool that defines PMPI_X goes on to the next one, so the inner library must come after it. If
 * it was linked, only preloading it too can put it there.
 */
static _Noreturn void start_again_with(const char *tool)
{
    const char *preloaded = getenv("LD_PRELOAD");
    const char *last = preloaded ? strrchr(preloaded, ':') : NULL;
    char *list, program[PATH_MAX];
    if (!user_site && last && !strstr(preloaded, tool) && !strpbrk(tool, ": ") &&
        realpath("/proc/self/exe", program) &&
        asprintf(&list, "%.*s:%s%s", (int)(last - preloaded), preloaded, tool, last) > 0) {
        setenv("LD_PRELOAD", list, 1);
        execv(program, program_arguments);
    }
    refuse(tool, "it defines PMPI functions too; name it with -m preload:LIBRARY");
}

/*
 * A preloaded tool is weighed, and a linked one beneath it takes MPI's place. Under `linked`, the
 * linked one is weighed.
 */
static void route_through_gauge(enum function function)
{
    const char *name = function_name(function),
               *other_name = function_infos[function].profiling_name;
    void *next = loaded_next(name), *real = inner->find_behind(other_name);
    if (!next || !real)
        return;
    void *preloaded = if_tools(next, function),
         *linked = bypasses_linked ? NULL : find_linked(name, function);
    if (weighs_linked && find_linked(other_name, function))
        start_again_with(loader_file(find_linked(other_name, function)));
    void *weighed = weighs_linked && linked ? linked : preloaded;
    dispatch_next[function] = (routine)(weighed ? weighed : next);
    inner->real[function] = (routine)(linked && !weighs_linked ? linked : real);
    weighed_tool = weighed ? weighed : weighed_tool;
    other_tool = linked && !weighs_linked ? linked : other_tool;
}

static void connect_gauge(void)
{
    inner->monitor_start = own_start;
    inner->monitor_end = (uintptr_t)&monitor;
    for (enum function function = 0; function < FUNCTION_COUNT; function++)
        route_through_gauge(function);
    inner->real[FUNCTION_Calibration] = (routine)PMPI_Calibration;
    dispatch_next[FUNCTION_Calibration] = inner->calibration;

    const void *gotcha = gotcha_find(user_site);
    if (gotcha && (weighs_linked || !weighed_tool)) {
        if (!gotcha_enclose(inner, user_site))
            refuse(loader_file(gotcha), "its GOTCHA did not let the gauge enclose it");
        enclosed_gotcha = gotcha;
    } else if (!weighed_tool && !weighs_linked && !routes_weigh_tool()) {
        refuse("",
               "no preloaded library defines an MPI function or a hook, so it watches nothing or "
               "failed to load");
    }
}

void gauge_prepare(const struct spec *spec, char **arguments)
{
    watches = spec && (spec->layer_count || spec->foreign);
    weighs_linked = spec && spec->foreign == SPEC_FOREIGN_LINKED;
    bypasses_linked = getenv(ENVIRONMENT_BYPASS) && !weighs_linked;
    program_arguments = arguments;
}

static struct gauge_inner *find_inner(void)
{
    struct gauge_inner *(*ask)(void) = dlsym(RTLD_DEFAULT, GAUGE_INNER_SYMBOL);
    return ask ? ask() : NULL;
}

bool gauge_encloses(const char *name, const void *definition)
{
    const struct gauge_inner *found = find_inner();
    return found && definition == loaded_next(name) && definition != found->find_behind(name);
}

bool gauge_connect(uintptr_t site)
{
    loaded_inner = find_inner();
    user_site = site;
    calling_library = loaded_library((const void *)site);
    mpi_library = loaded_library(loader_find("PMPI_Get_library_version", site));
    Dl_info own;
    own_start = dladdr(&monitor, &own) ? (uintptr_t)own.dli_fbase : (uintptr_t)&monitor;
    if (watches)
        check_program();
    /* A program that the recorded one starts has our libraries too, and no spec. */
    inner = watches ? loaded_inner : NULL;
    if (inner)
        connect_gauge();
    else if (bypasses_linked)
        bypass_tools();
    else
        pass_through_tools();
    if (!other_tool && !enclosed_gotcha && (inner || !bypasses_linked))
        other_tool = gotcha_find(site);
    dlerror(); /* our failed look-ups are not the program's */
    return inner != NULL;
}

void gauge_require_tool(void)
{
    if (inner && !weighed_tool && !enclosed_gotcha && !routes_weigh_tool())
        refuse("", "no library that the program is linked with defines an MPI function or a hook");
}

void gauge_tell_of_other_tools(void)
{
    if (other_tool == gotcha_find(user_site) && other_tool)
        monitor_say("warning: the program has %s, which may rewrite its MPI calls. It keeps "
                    "running, and its cost and call sites count as the program's; -m linked "
                    "weighs it",
                    loader_file(other_tool));
    else if (other_tool)
        monitor_say("warning: the program has a tool of its own, %s. It keeps running, and its "
                    "cost counts as MPI's time; -m linked weighs it",
                    loader_file(other_tool));
}

/* mpiP keeps call sites unless its stack depth is 0. */
static bool mpip_lost_sites(void)
{
    const char *options = getenv("MPIP"), *depth = options ? strstr(options, "-k") : NULL;
    return !inner->hid_frames && loader_find("mpiP_record_traceback", user_site) &&
           (!depth || strtol(depth + strlen("-k"), NULL, 10) == 1);
}

void gauge_tell_of_misses(void)
{
    if (enclosed_gotcha && !weighed_tool && !gotcha_encloses_tool(inner))
        monitor_say("warning: %s wrapped no MPI function, so only the gauge was weighed; switch "
                    "its MPI service on",
                    loader_file(enclosed_gotcha));
    if (!monitor.has_hooks && (routes_time_all() || (inner && !weighed_tool && !enclosed_gotcha)))
        monitor_say("warning: the program called no hook, so there are no regions; build it with "
                    "-finstrument-functions");
    if (inner && mpip_lost_sites())
        monitor_say("warning: this mpiP walks the stack by itself, so the call sites in its report "
                    "are the gauge's; with MPIP=-k2, the second frame of each is the program's");
}

routine gauge_past_tools(enum function function)
{
    return (routine)mpi_own(function);
}

bool gauge_found_tool(void)
{
    return weighed_tool || other_tool || enclosed_gotcha;
}

struct gauge_slot *gauge_slot(void)
{
    return inner ? inner->slot() : NULL;
}
