#include "monitor/engine/loader.h"

#include "monitor/engine/monitor.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Neither a tool nor the gauge defines it, so it shows where an MPI library is. */
#define MPI_LANDMARK "PMPI_Get_library_version"

enum {
    MAX_OBJECTS = 64,
};

/* Searches a loaded object, and then its dependencies. */
static void *find_in(const char *object, const char *name)
{
    void *handle = dlopen(*object ? object : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return NULL;
    void *found = dlsym(handle, name);
    dlclose(handle);
    return found;
}

static void *find_from(const void *address, const char *name)
{
    Dl_info info;
    struct link_map *object = NULL;
    return address && dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP)
               ? find_in(object->l_name, name)
               : NULL;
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

struct search {
    const char *names[MAX_OBJECTS];
    size_t count;
};

static int note_object(struct dl_phdr_info *object, size_t size, void *context)
{
    struct search *search = context;
    (void)size;
    if (strstr(object->dlpi_name, "libmpi") && search->count < MAX_OBJECTS)
        search->names[search->count++] = object->dlpi_name;
    return 0;
}

static const void *find_other_mpi(const void *ours)
{
    const void *theirs = dlsym(RTLD_DEFAULT, MPI_LANDMARK);
    struct search search = {.count = 0};
    dl_iterate_phdr(note_object, &search);
    for (size_t index = 0; (!theirs || theirs == ours) && index < search.count; index++)
        theirs = find_in(search.names[index], MPI_LANDMARK);
    return ours && theirs != ours ? theirs : NULL;
}

/* Returns only if we were not preloaded. */
static void start_again_without_us(char **arguments)
{
    char *rest = getenv("LD_PRELOAD"), kept[8192] = "", program[PATH_MAX];
    if (!rest || !strstr(rest, "libmpitare-") || !realpath("/proc/self/exe", program))
        return;
    for (char *library; (library = strsep(&rest, ": "));)
        if (!strstr(library, "libmpitare-"))
            snprintf(kept + strlen(kept), sizeof kept - strlen(kept), "%s%s", *kept ? ":" : "",
                     library);
    setenv("LD_PRELOAD", kept, 1);
    execv(program, arguments);
}

bool loader_step_aside(char **arguments)
{
    const void *ours = find_from(&monitor, MPI_LANDMARK), *theirs = find_other_mpi(ours);
    if (!theirs)
        return false;
    char our_name[80], their_name[80];
    describe_library(ours, our_name, sizeof our_name);
    describe_library(theirs, their_name, sizeof their_name);
    monitor_say("warning: nothing is recorded: the program uses %s (%s), but mpitare was built for "
                "%s (%s); configure mpitare with the program's MPICC",
                their_name, loader_file(theirs), our_name, loader_file(ours));
    if (arguments)
        start_again_without_us(arguments);

    /* Our MPI library now stands in front of theirs. Only a relative of it can cope with that. */
    if (strncmp(our_name, their_name, strcspn(our_name, " ")) != 0) {
        monitor_say("the program would crash with both libraries loaded, and is stopped");
        _exit(2);
    }
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        routine own = (routine)find_from(theirs, function_infos[function].profiling_name);
        if (own)
            dispatch_next[function] = own;
    }
    return true;
}
