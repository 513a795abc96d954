#include "bench/api.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

const char *const api_function_names[FUNCTION_COUNT] = {
#define X(name) "MPI_" #name,
    API_FUNCTIONS(X)
#undef X
};

int api_fill(struct api arms[ARM_COUNT], const char *floor_path, struct error *error)
{
#define X(name)                                                                                    \
    arms[ARM_BARE].name = PMPI_##name;                                                             \
    arms[ARM_MONITORED].name = MPI_##name;
    API_FUNCTIONS(X)
#undef X
    arms[ARM_FLOOR] = arms[ARM_BARE];
    void *floor = dlopen(floor_path, RTLD_NOW | RTLD_LOCAL);
    arms[ARM_FLOOR].Send = floor ? dlsym(floor, "MPI_Send") : NULL;
    return arms[ARM_FLOOR].Send ? 0 : error_set(error, "cannot load the floor: %s", dlerror());
}

static void *address_of(const struct api *api, size_t function)
{
    void *address;
    memcpy(&address, (const char *)api + offsetof(struct api, Init) + function * sizeof address,
           sizeof address);
    return address;
}

static void *object_of(void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fbase : NULL;
}

unsigned api_wrapped_count(const struct api arms[ARM_COUNT])
{
    /* A tool may be linked into the driver, even beside a static MPI. */
    void *library = object_of((void *)PMPI_T_init_thread), *driver = object_of((void *)api_fill);
    unsigned count = 0;
    for (size_t function = 0; function < FUNCTION_COUNT; function++) {
        void *monitored = address_of(&arms[ARM_MONITORED], function);
        count += monitored != address_of(&arms[ARM_BARE], function) &&
                 (library == driver || object_of(monitored) != library);
    }
    return count;
}

/* The library is known by a function that tools have no cause to replace. */
bool api_bare_is_bare(const struct api arms[ARM_COUNT])
{
    void *library = object_of((void *)PMPI_T_init_thread);
    for (size_t function = FUNCTION_Comm_rank; function < FUNCTION_File_open; function++)
        if (object_of(address_of(&arms[ARM_BARE], function)) != library)
            return false;
    return true;
}
