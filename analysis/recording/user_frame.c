#include "analysis/recording/user_frame.h"

#include <fnmatch.h>
#include <string.h>

enum owner {
    OWNER_RUNTIME,
    OWNER_LIBRARY,
    OWNER_UNKNOWN, /* a shared library, which may be all of the program, as LAMMPS's is */
    OWNER_USER,
};

/* Each list is one pattern, in the shell's extended form. */
#define C_LIBRARIES "lib@(c|pthread)@(.so|-[0-9])*"
#define RUNTIMES                                                                                   \
    "@(" C_LIBRARIES "|ld-*.so*|python?([23]*)|"                                                   \
    "lib@(mpi|mpi_*|mpich*|mpifort|mpicxx|mpitare*|gomp|omp|iomp5|stdc++|ffi|python[23]*).so*)"
#define KNOWN_LIBRARIES                                                                            \
    "lib@(petsc|slepc|hdf5|netcdf|pnetcdf|adios|HYPRE|?mumps|superlu|scalapack|blacs|mkl_|elpa|"   \
    "fftw3|parmetis|ptscotch|p4est|sundials|trilinos|tpetra|teuchos|epetra|armci|boost_)*.so*"
#define SYSTEM_HEADERS "@(/usr/include/*|*/include/c++/*|*/include/boost/*)"

/* The whole text, or the file's name at the end of a path. */
static bool matches(const char *pattern, const char *text)
{
    return text && (!fnmatch(pattern, text, FNM_EXTMATCH) ||
                    !fnmatch(pattern, basename(text), FNM_EXTMATCH));
}

bool module_is_runtime(const char *path)
{
    return matches(RUNTIMES, basename(path));
}

static enum owner owner_of(const struct source_frame *frame, struct library_patterns libraries)
{
    for (size_t index = libraries.count; index--;) {
        bool own = *libraries.items[index] == '!';
        const char *pattern = libraries.items[index] + own;
        if (matches(pattern, frame->module) || matches(pattern, frame->place.file) ||
            matches(pattern, frame->place.function))
            return own ? OWNER_USER : OWNER_LIBRARY;
    }
    if (module_is_runtime(frame->module))
        return OWNER_RUNTIME;
    const char *name = basename(frame->module);
    if (matches(KNOWN_LIBRARIES, name) || matches(SYSTEM_HEADERS, frame->place.file))
        return OWNER_LIBRARY;
    return matches("*.so?(.*)", name) ? OWNER_UNKNOWN : OWNER_USER;
}

/* Past the C library there is only the code that starts a process or a thread. */
static size_t count_useful(const struct source_stack *stack)
{
    size_t count = 1;
    while (count < stack->count && !matches(C_LIBRARIES, basename(stack->frames[count].module)))
        count++;
    return count;
}

static bool same_function(const struct source_place *one, const struct source_place *other)
{
    return one->function && other->function && !strcmp(one->function, other->function);
}

struct user_frame user_frame_choose(const struct source_stack *stack,
                                    struct library_patterns libraries)
{
    const struct source_frame *frames = stack->frames, *end = frames + count_useful(stack);
    const struct source_frame *library = NULL, *unknown = NULL, *own = NULL;
    for (const struct source_frame *frame = frames; frame < end && !own; frame++) {
        enum owner owner = owner_of(frame, libraries);
        library = owner == OWNER_LIBRARY && !unknown ? frame : library;
        unknown = owner == OWNER_UNKNOWN && !unknown ? frame : unknown;
        own = owner == OWNER_USER ? frame : NULL;
    }
    if (!own && !unknown)
        return (struct user_frame){library ? library : frames,
                                   .too_shallow = library && library == frames + stack->count - 1};
    struct user_frame chosen = {own ? own : unknown, .inside = own && unknown ? unknown : library};
    for (const struct source_frame *frame = chosen.shown + 1;
         frame < end && stack->recorded_depth > 1 && !chosen.inside && !chosen.caller; frame++)
        if (owner_of(frame, libraries) >= OWNER_UNKNOWN &&
            !same_function(&frame->place, &chosen.shown->place))
            chosen.caller = frame;
    return chosen;
}
