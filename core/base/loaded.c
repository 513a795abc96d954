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

typedef void *symbol_finder(void *library, const char *name);

/*
 * GOTCHA replaces dlsym in every object, and answers with its tools' wrappers. These are the
 * versions of glibc's own: since 2.34, and before on x86-64 and on the other 64-bit processors.
 */
static symbol_finder *own_dlsym(void)
{
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
    static _Atomic(symbol_finder *) found;
    for (size_t index = 0; !found && index < sizeof versions / sizeof *versions; index++)
        found = (symbol_finder *)dlvsym(RTLD_DEFAULT, "dlsym", versions[index]);
    return found ? found : dlsym;
}

void *loaded_symbol(void *library, const char *name, void *otherwise)
{
    void *found = library ? own_dlsym()(library, name) : NULL;
    return found ? found : otherwise;
}

/* Not a tail call: the loader takes "next" to mean after the object that it returns to. */
void *loaded_next(const char *name)
{
    void *volatile found = own_dlsym()(RTLD_NEXT, name);
    return found;
}

bool loaded_together(const void *address, const void *other)
{
    return object_holding(address) == object_holding(other);
}
