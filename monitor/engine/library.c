#include "monitor/engine/library.h"

#include "config.h"
#include "core/base/environment.h"
#include "core/base/interfaces.h"
#include "core/base/linkage.h"
#include "monitor/engine/loader.h"
#include "monitor/engine/monitor.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No tool has cause to define it, so it shows where an MPI library is. */
#define MPI_LANDMARK "PMPI_Get_library_version"

static void *library;

static bool is_named(const struct object *object, const char *stem)
{
    return !strncmp(basename(object->path), stem, strlen(stem));
}

static bool is_monitor(const struct object *object)
{
    return is_named(object, INTERFACE_MONITOR_STEM) || is_named(object, "libmpitare-monitor.") ||
           linkage_holds(object, &monitor);
}

static bool is_gauge(const struct object *object)
{
    return is_named(object, "libmpitare-gauge.");
}

/* The standard ABI has no landmark, but the standard gives its library's name. */
static const char *find_interface(const char *path)
{
    const struct interface *by_name = interface_of_file(path);
    if (by_name && !by_name->landmark)
        return by_name->name;
    for (size_t index = 0; index < INTERFACE_COUNT; index++)
        if (interfaces[index].landmark && dlsym(library, interfaces[index].landmark))
            return interfaces[index].name;
    return strcmp(basename(path), basename(MPI_LIBRARY)) ? "" : MPI_INTERFACE;
}

/* The one that `record` preloaded for the interface, or else this one if it suits; or NULL. */
static const struct object *choose_monitor(const struct object *objects, const char *interface)
{
    char name[64];
    snprintf(name, sizeof name, INTERFACE_MONITOR_STEM "%s.", interface);
    const struct object *self = NULL;
    for (const struct object *object = objects; object->path; object++) {
        if (is_named(object, name))
            return object;
        if (linkage_holds(object, &monitor))
            self = object;
    }
    return strcmp(interface, MPI_INTERFACE) ? NULL : self;
}

static const void *find_in_mpi(const struct reference *reference, const void *unused)
{
    (void)unused;
    bool is_mpis = reference->is_weak && strcasestr(reference->name, "mpi");
    return is_mpis ? dlsym(RTLD_DEFAULT, reference->name) : reference->target;
}

static const void *find_beyond(const struct reference *reference, const void *withdrawn)
{
    if (!linkage_holds(withdrawn, reference->target))
        return reference->target;
    const void *next = dlsym(RTLD_DEFAULT, reference->name);
    if (!next)
        next = loader_find_in(reference->from->path, reference->name);
    /* A program that is not position-independent may offer its own stub for the name. */
    if (linkage_holds(reference->from, next))
        return reference->target;
    return next || reference->is_weak ? next : reference->target;
}

/* Leaves the process linked as if `ours` had never defined those names. */
static void withdraw(const struct object *objects, const struct object *ours,
                     bool (*goes)(const char *name))
{
    if (!*ours->path || !linkage_hide(ours, goes))
        return;
    for (const struct object *object = objects; object->path; object++) {
        /* This waits for another thread that is still loading it. */
        void *held = dlopen(*object->path ? object->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
        if (held && object != ours)
            linkage_rebind(object, find_beyond, ours);
        if (held)
            dlclose(held);
    }
}

static bool is_any(const char *name)
{
    (void)name;
    return true;
}

/* mpi4py, for one, calls the functions of a newer MPI wherever it finds their names. */
static bool is_lacking(const char *name)
{
    char profiling_name[128];
    name += *name == 'P';
    snprintf(profiling_name, sizeof profiling_name, "P%s", name);
    return !strncmp(name, "MPI_", 4) && !dlsym(library, profiling_name);
}

static void warn_of_interface(const void *landmark)
{
    /* The largest MPI_MAX_LIBRARY_VERSION_STRING of any MPI. */
    static char version[8192];
    int length = 0;
    ((int (*)(char *, int *))landmark)(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (char *tab; (tab = strchr(version, '\t'));)
        *tab = ' ';
    monitor_say("warning: nothing is recorded: the program uses %.80s (%s), but this monitor was "
                "built for " MPI_DESCRIPTION
                ". Install a build made with the program's MPICC into the same prefix; if 'mpitare "
                "--version' lists one, set " ENVIRONMENT_MPI,
                version, loader_file(landmark));
}

static const void *note_large_count(const struct reference *reference, const void *found)
{
    if (fnmatch("MPI_*_c", reference->name, 0) == 0)
        *(const char **)found = reference->from->path;
    return reference->target;
}

/* MPI 4 has a second name for every call that communicates, and mpi4py prefers those. */
static void warn_of_newer_calls(const struct object *objects, const struct object *self)
{
    const char *user = NULL;
    if (!dlsym(library, "PMPI_Send_c") || loader_find_in(self->path, "MPI_Send_c"))
        return;
    for (const struct object *object = objects; object->path && !user; object++)
        if (!is_named(object, "libmpi"))
            linkage_rebind(object, note_large_count, (const void *)&user);
    if (user)
        monitor_say("warning: %s may call MPI 4's functions, such as MPI_Send_c, which go "
                    "unrecorded: this monitor was built for " MPI_DESCRIPTION
                    ". Build mpitare with the newer MPI, which serves the older too",
                    *user ? user : "the program");
}

static enum library_fit settle(const struct object *objects, const void *landmark, bool is_late,
                               bool warns)
{
    const struct object *chosen = choose_monitor(objects, find_interface(loader_file(landmark)));
    bool joins = chosen && linkage_holds(chosen, &monitor), is_first = true;
    if (joins && is_late)
        linkage_rebind(chosen, find_in_mpi, NULL);
    for (const struct object *object = objects; object->path; object++) {
        bool is_self = linkage_holds(object, &monitor);
        if (is_self && is_first && !chosen && warns)
            warn_of_interface(landmark);
        is_first &= !is_monitor(object);
        if (joins && (is_self || is_gauge(object)))
            withdraw(objects, object, is_lacking);
        else if (joins ? is_monitor(object) : is_self || (!chosen && is_gauge(object)))
            withdraw(objects, object, is_any);
    }
    if (joins && warns)
        warn_of_newer_calls(objects, chosen);
    return joins ? LIBRARY_JOINED : LIBRARY_LEFT;
}

/* Apart, since a compiler takes a function's address for a constant. */
__attribute__((noinline)) static bool is_bound(void)
{
    __typeof__(&PMPI_Get_library_version) volatile landmark = PMPI_Get_library_version;
    return landmark != NULL;
}

enum library_fit library_join(uintptr_t site, bool warns)
{
    const void *landmark = loader_find(MPI_LANDMARK, site);
    /* With no landmark to look up, MPI may still be linked statically beside us. */
    if (!landmark)
        return is_bound() ? LIBRARY_JOINED : LIBRARY_ABSENT;
    /* A tool behind us must find it too. It stays open, as our references will lead into it. */
    library = dlopen(loader_file(landmark), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    if (!library)
        return is_bound() ? LIBRARY_JOINED : LIBRARY_LEFT;
    struct object *objects = linkage_list();
    enum library_fit fit = objects ? settle(objects, landmark, !is_bound(), warns) : LIBRARY_LEFT;
    free(objects);
    dlerror();
    if (fit == LIBRARY_LEFT || is_bound())
        return fit;
    monitor_say("warning: nothing is recorded: this system does not let the monitor link itself "
                "to %s, which the program loaded late; put that library in LD_PRELOAD",
                loader_file(landmark));
    return LIBRARY_LEFT;
}
