/* The functions of the MPI that this build is for. The numbers hold only within one build. */
#ifndef MPITARE_CORE_BASE_FUNCTIONS_H
#define MPITARE_CORE_BASE_FUNCTIONS_H

#include "core/base/operations.h"
#include "core/base/spec.h"

enum function {
#define FUNCTION(name, function_class) FUNCTION_##name,
#include "generated/functions.def"
#undef FUNCTION
    FUNCTION_COUNT
};

struct known_function {
    const char *profiling_name; /* PMPI_Send */
    enum function_class function_class;
};

extern const struct known_function function_infos[FUNCTION_COUNT];

static inline const char *function_name(enum function function)
{
    return function_infos[function].profiling_name + 1;
}

/* Applies a layer's `only` and `skip`. Fails on a name that is no function or class. */
int functions_select(const struct spec_layer *layer, bool selected[FUNCTION_COUNT],
                     struct error *error);

/* Only checks the names, and also accepts `others`, as in "MPI_Send_c/MPI_Recv_c". */
int functions_check(const struct spec_layer *layer, const char *others, struct error *error);

#endif
