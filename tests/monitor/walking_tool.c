/*
 * A plain PMPI tool. With $WALK, it counts a send only if it finds the program right above its
 * wrapper on the stack: by a backtrace of that many further frames, or by the function of libunwind
 * that it names.
 */
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    MOST_FRAMES = 16,
};

static const char *walk;
static long sends;

static bool is_in_program(const void *address)
{
    Dl_info info;
    struct link_map *object;
    return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) && !*object->l_name;
}

/* The frame above the one that holds `here`. A sanitizer's frames may lie below that. */
static void *frame_above(void **frames, int count, const void *here)
{
    for (int index = 0; index + 1 < count; index++)
        if (frames[index] == here)
            return frames[index + 1];
    return NULL;
}

__attribute__((noinline)) static void *find_by_backtrace(__typeof__(backtrace) *trace, int depth)
{
    void *frames[MOST_FRAMES], *here = __builtin_return_address(0);
    int count = trace(frames, MOST_FRAMES), below = 0;
    while (below < count && frames[below] != here)
        below++;
    return frame_above(frames, trace(frames, below + 1 + depth), here);
}

/* By x86-64's names, since libunwind's headers need not be installed. */
__attribute__((noinline)) static void *find_by_libunwind(void)
{
    static long context[512], cursor[512];
    int (*get_context)(void *) = dlsym(RTLD_DEFAULT, "_Ux86_64_getcontext");
    int (*start)(void *, void *) = dlsym(RTLD_DEFAULT, "_ULx86_64_init_local");
    int (*step)(void *) = dlsym(RTLD_DEFAULT, "_ULx86_64_step");
    int (*get_register)(void *, int, void **) = dlsym(RTLD_DEFAULT, "_ULx86_64_get_reg");
    void *frames[MOST_FRAMES];
    int count = 0;
    get_context(context);
    start(cursor, context);
    while (count < MOST_FRAMES && step(cursor) > 0)
        get_register(cursor, 16, &frames[count++]);
    return frame_above(frames, count, __builtin_return_address(0));
}

EXPORTED int MPI_Init(int *argc, char ***argv)
{
    walk = getenv("WALK");
    if (walk && !strncmp(walk, "unw_", 4) && !dlopen("libunwind.so.8", RTLD_NOW | RTLD_GLOBAL))
        abort();
    return PMPI_Init(argc, argv);
}

EXPORTED int MPI_Send(const void *data, int count, MPI_Datatype type, int peer, int tag,
                      MPI_Comm comm)
{
    if (!walk)
        sends++;
    else if (!strcmp(walk, "unw_step"))
        sends += is_in_program(find_by_libunwind());
    else if (!strcmp(walk, "unw_backtrace"))
        sends += is_in_program(find_by_backtrace(dlsym(RTLD_DEFAULT, walk), 1));
    else
        sends += is_in_program(find_by_backtrace(backtrace, (int)strtol(walk, NULL, 10)));
    return PMPI_Send(data, count, type, peer, tag, comm);
}

EXPORTED int MPI_Finalize(void)
{
    fprintf(stderr, "the tool saw %ld sends\n", sends);
    return PMPI_Finalize();
}
