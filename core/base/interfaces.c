#include "core/base/interfaces.h"

#include <fnmatch.h>
#include <string.h>

const struct interface interfaces[INTERFACE_COUNT] = {
    {"mpich", "libmpi?(ch|_!(abi)).so.12?(.*)", "MPIR_Dup_fn"},
    {"openmpi", "libmpi.so.[2-9]0?(.*)", "ompi_mpi_comm_world"},
    {"abi", "libmpi_abi.so?(.*)", NULL},
    {"other", "/", NULL},
};

const struct interface *interface_named(const char *name)
{
    for (size_t index = 0; index < INTERFACE_COUNT; index++)
        if (!strcmp(interfaces[index].name, name))
            return &interfaces[index];
    return NULL;
}

const struct interface *interface_of_file(const char *path)
{
    for (size_t index = 0; index < INTERFACE_COUNT; index++)
        if (fnmatch(interfaces[index].files, basename(path), FNM_EXTMATCH) == 0)
            return &interfaces[index];
    return NULL;
}
