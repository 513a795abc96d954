#include "bench/api.h"

#include "core/base/loaded.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

const char *const api_function_names[FUNCTION_COUNT] = {
#define X(name) "MPI_" #name,
    API_FUNCTIONS(X)
#undef X
};

/* The library is known by a function that tools have no cause to replace. */
#define MPI_LANDMARK ((void *)PMPI_T_init_thread)

int api_fill(struct api arms[ARM_COUNT], const char *floor_path, struct error *error)
{
    void *library = loaded_library(MPI_LANDMARK);
#define X(name)                                                                                    \
    arms[ARM_BARE].name = loaded_symbol(library, "PMPI_" #name, (void *)PMPI_##name);              \
    arms[ARM_MONITORED].name = MPI_##name;
    API_FUNCTIONS(X)
#undef X
    arms[ARM_FLOOR] = arms[ARM_BARE];
    void *floor = dlopen(floor_path, RTLD_NOW | RTLD_LOCAL);
    void (*set_real)(__typeof__(PMPI_Send) *) = floor ? dlsym(floor, "floor_set_real_send") : NULL;
    arms[ARM_FLOOR].Send = set_real ? dlsym(floor, "MPI_Send") : NULL;
    if (!arms[ARM_FLOOR].Send)
        return error_set(error, "cannot load the floor: %s", dlerror());
    set_real(arms[ARM_BARE].Send);
    return 0;
}

void *api_address(const struct api *api, size_t function)
{
    void *address;
    memcpy(&address, (const char *)api + offsetof(struct api, Init) + function * sizeof address,
           sizeof address);
    return address;
}

bool api_tool_is_in_driver(const struct api arms[ARM_COUNT])
{
    return arms[ARM_MONITORED].Send != arms[ARM_BARE].Send &&
           loaded_together((void *)arms[ARM_MONITORED].Send, (void *)api_fill);
}

unsigned api_wrapped_count(const struct api arms[ARM_COUNT])
{
    /* A tool may be linked into the driver, even beside a static MPI. */
    bool is_static = loaded_together(MPI_LANDMARK, (void *)api_fill);
    unsigned count = 0;
    for (size_t function = 0; function < FUNCTION_COUNT; function++) {
        void *monitored = api_address(&arms[ARM_MONITORED], function);
        count += monitored != api_address(&arms[ARM_BARE], function) &&
                 (is_static || !loaded_together(monitored, MPI_LANDMARK));
    }
    return count;
}

/* The gauge defines them too, when one of our strategies stands before a tool. */
static bool is_a_tools(void *named, void *own)
{
    return named != own && !loaded_together(named, dlsym(RTLD_DEFAULT, "mpitare_gauge_inner"));
}

bool api_profiling_names_are_taken(const struct api arms[ARM_COUNT])
{
#define X(name) is_a_tools((void *)PMPI_##name, (void *)arms[ARM_BARE].name) ||
    return API_FUNCTIONS(X) false;
#undef X
}
