#include "monitor/engine/loader.h"

#include "core/base/linkage.h"
#include "monitor/engine/monitor.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *loader_find_in(const char *object, const char *name)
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
               ? loader_find_in(object->l_name, name)
               : NULL;
}

/* The site may be of no help, as when a call comes through a library that links no MPI. */
static void *find_private(const char *name, uintptr_t site)
{
    void *found = find_from((const void *)site, name);
    struct object *objects = found || !site ? NULL : linkage_list();
    for (const struct object *object = objects; !found && object && object->path; object++)
        if (strstr(object->path, "/libmpi") && !strstr(object->path, "/libmpitare-"))
            found = loader_find_in(object->path, name);
    free(objects);
    return found;
}

void *loader_find(const char *name, uintptr_t site)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    return found ? found : find_private(name, site);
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
        found = find_private(name, site);
    return strcmp(loader_file(found), loader_file(&monitor)) ? (routine)found : NULL;
}
