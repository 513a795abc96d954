#include "launch/builds.h"

#include "core/files/document.h"
#include "core/files/folder.h"
#include "launch/paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUILD_FILE "build.json"

static int add_build(struct builds *builds, const char *parent, const char *name,
                     struct error *error)
{
    char folder[PATH_MAX], path[PATH_MAX];
    if (folder_join(parent, name, folder, error) < 0 ||
        folder_join(folder, BUILD_FILE, path, error) < 0)
        return -1;
    if (access(path, F_OK) != 0)
        return 0;
    json_t *document = document_read(path, "mpitare-build", error);
    if (!document)
        return -1;
    const struct interface *interface = interface_named(document_text(document, "interface"));
    if (!interface || builds_find(builds, interface)) {
        json_decref(document);
        return interface ? 0 : error_set(error, "%s: no such interface is known", path);
    }
    struct build *build = &builds->items[builds->count++];
    *build = (struct build){
        .interface = interface,
        .document = document,
        .mpi = document_text(document, "mpi"),
        .library = document_text(document, "library"),
        .launcher = document_text(document, "launcher"),
        .functions = document_text(document, "functions"),
    };
    memcpy(build->folder, folder, sizeof folder);
    return 0;
}

int builds_read(struct builds *builds, struct error *error)
{
    char parent[PATH_MAX];
    builds->count = 0;
    /* A build tree has its one build at the top. */
    if (paths_find(PATHS_BUILDS, ".", parent, error) < 0 ||
        add_build(builds, parent, ".", error) < 0 ||
        add_build(builds, parent, "default", error) < 0)
        return -1;
    for (size_t index = 0; index < INTERFACE_COUNT; index++)
        if (add_build(builds, parent, interfaces[index].name, error) < 0)
            return -1;
    return builds->count ? 0 : paths_explain_absence(PATHS_BUILDS, parent, error);
}

void builds_clear(struct builds *builds)
{
    while (builds->count)
        json_decref(builds->items[--builds->count].document);
}

const struct build *builds_find(const struct builds *builds, const struct interface *interface)
{
    for (size_t index = 0; index < builds->count; index++)
        if (builds->items[index].interface == interface)
            return &builds->items[index];
    return NULL;
}

int build_find_part(const struct build *build, const char *name, char path[PATH_MAX],
                    struct error *error)
{
    char wanted[2 * PATH_MAX];
    /* Until it is installed, libtool keeps a library in a folder of its own. */
    snprintf(wanted, sizeof wanted, "%s/.libs/%s", build->folder, name);
    if (!strstr(name, ".so") || access(wanted, F_OK) != 0)
        snprintf(wanted, sizeof wanted, "%s/%s", build->folder, name);
    if (realpath(wanted, path))
        return 0;
    return error_set(error, "%s: %s; build or install mpitare again", wanted, strerror(errno));
}

int build_find_monitor(const struct build *build, char path[PATH_MAX], struct error *error)
{
    char name[64];
    snprintf(name, sizeof name, INTERFACE_MONITOR_STEM "%s.so", build->interface->name);
    return build_find_part(build, name, path, error);
}
