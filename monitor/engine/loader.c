#include "monitor/engine/loader.h"

#include "monitor/engine/monitor.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* Neither a tool nor the gauge defines it, so it shows where an MPI library is. */
#define MPI_LANDMARK "PMPI_Get_library_version"

/* Searches the object that holds `address` and then its dependencies. */
static void *find_from(const void *address, const char *name)
{
    Dl_info info;
    struct link_map *object = NULL;
    if (!address || !dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP))
        return NULL;
    void *handle = dlopen(*object->l_name ? object->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return NULL;
    void *found = dlsym(handle, name);
    dlclose(handle);
    return found;
}

void *loader_find(const char *name, uintptr_t site)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    return found ? found : find_from((const void *)site, name);
}

const char *loader_file(const void *address)
{
    Dl_info info;
    return address && dladdr(address, &info) && info.dli_fname ? info.dli_fname : "";
}

routine loader_next(const char *name, uintptr_t site)
{
    void *found = dlsym(RTLD_NEXT, name);
    if (!found)
        found = find_from((const void *)site, name);
    return strcmp(loader_file(found), loader_file(&monitor)) ? (routine)found : NULL;
}

static void describe_library(const void *landmark, char *text, size_t size)
{
    /* The largest MPI_MAX_LIBRARY_VERSION_STRING of any MPI. */
    static char version[8192];
    int length = 0;
    ((int (*)(char *, int *))landmark)(version, &length);
    size_t used = 0;
    for (const char *at = version; *at && !strchr(",\n", *at) && used + 1 < size; at++)
        text[used++] = (char)(*at == '\t' ? ' ' : *at);
    text[used] = '\0';
}

bool loader_step_aside(uintptr_t site)
{
    const void *ours = find_from(&monitor, MPI_LANDMARK);
    const void *theirs = dlsym(RTLD_DEFAULT, MPI_LANDMARK);
    if (theirs == ours)
        theirs = find_from((const void *)site, MPI_LANDMARK);
    if (!ours || !theirs || theirs == ours)
        return false;

    char our_name[80], their_name[80];
    describe_library(ours, our_name, sizeof our_name);
    describe_library(theirs, their_name, sizeof their_name);
    monitor_say("warning: nothing is recorded: the program uses %s (%s), but mpitare was built for "
                "%s (%s); configure mpitare with the program's MPICC",
                their_name, loader_file(theirs), our_name, loader_file(ours));
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        routine own = (routine)find_from(theirs, function_infos[function].profiling_name);
        if (own)
            dispatch_next[function] = own;
    }
    return true;
}
