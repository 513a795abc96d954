#include "core/base/loaded.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

static const struct link_map *object_holding(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    return address && dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

void *loaded_library(const void *address)
{
    const struct link_map *object = object_holding(address);
    return object && *object->l_name ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

void *loaded_symbol(void *library, const char *name, void *otherwise)
{
    void *found = library ? dlsym(library, name) : NULL;
    return found ? found : otherwise;
}

bool loaded_together(const void *address, const void *other)
{
    return object_holding(address) == object_holding(other);
}
