/* Preloaded outside a tool, this notes when each rank starts and ends, and wraps nothing else. */
#include "core/base/clock.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>

static uint64_t start_ns;

int MPI_Init(int *argc, char ***argv)
{
    int (*next)(int *, char ***);
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Init");
    int result = next(argc, argv);
    start_ns = clock_monotonic_ns();
    return result;
}

int MPI_Finalize(void)
{
    uint64_t stop_ns = clock_monotonic_ns();
    FILE *file = fopen("span.txt", "a");
    if (file) {
        fprintf(file, "%" PRIu64 " %" PRIu64 "\n", start_ns, stop_ns);
        fclose(file);
    }
    int (*next)(void);
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Finalize");
    return next();
}
