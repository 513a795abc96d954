#include "analysis/recording/user_frame.h"

#include <criterion/criterion.h>
#include <stdio.h>

#define AT(path, source, name)                                                                     \
    {                                                                                              \
        .place = {.file = (source), .function = (name)}, .module = (path)                          \
    }
#define IN(path, name) AT(path, NULL, name)
#define FRAMES(...) ((const struct source_frame[]){__VA_ARGS__, {.module = NULL}})

static const char *name_of(const struct source_frame *frame)
{
    return frame ? frame->place.function : "-";
}

/* As "inside shown caller", and " ..." if the stack is too shallow. */
static void expect_choice(const struct source_frame *frames, const char *pattern,
                          const char *expected)
{
    struct source_stack stack = {0};
    for (; frames->module; frames++)
        stack.frames[stack.count++] = *frames;
    stack.recorded_depth = stack.count;
    struct user_frame user =
        user_frame_choose(&stack, (struct library_patterns){&pattern, pattern != NULL});
    char text[128];
    snprintf(text, sizeof text, "%s %s %s%s", name_of(user.inside), name_of(user.shown),
             name_of(user.caller), user.too_shallow ? " ..." : "");
    cr_expect_str_eq(text, expected);
}

Test(user_frame, a_call_in_a_known_library_is_shown_where_the_program_entered_that)
{
    const char *petsc = "/opt/lib/libpetsc.so.3.24";
    expect_choice(FRAMES(IN(petsc, "VecNorm"), IN(petsc, "KSPSolve"), IN("/a/heat", "step"),
                         IN("/a/heat", "main")),
                  NULL, "KSPSolve step -");
    expect_choice(
        FRAMES(IN("libmpifort.so.12", "mpi_send"), IN("heat", "halo"), IN("heat", "MAIN")), NULL,
        "- halo MAIN");
    expect_choice(FRAMES(AT("heat", "/usr/include/boost/mpi.hpp", "send"), IN("heat", "halo")),
                  NULL, "send halo -");
    expect_choice(FRAMES(IN(petsc, "VecNorm"), IN(petsc, "KSPSolve")), NULL, "- KSPSolve - ...");
    expect_choice(FRAMES(IN("libhdf5_mpich.so.103", "H5Dwrite"), IN("/bin/python3.12", "eval")),
                  NULL, "- H5Dwrite -");
}

Test(user_frame, another_shared_library_keeps_its_own_function)
{
    const struct source_frame *deep =
        FRAMES(IN("liblammps.so.0", "comm"), IN("liblammps.so.0", "run"), IN("lmp", "main"));
    expect_choice(deep, NULL, "comm main -");
    expect_choice(deep, "!liblammps*", "- comm run");
    expect_choice(deep, "liblammps*", "run main -");
    expect_choice(FRAMES(deep[0], deep[1]), NULL, "- comm run");
    expect_choice(FRAMES(deep[0], IN("/lib/libc.so.6", "start"), IN("lmp", "_start")), NULL,
                  "- comm -");
}

Test(user_frame, a_pattern_names_a_source_file_or_a_function_too)
{
    const struct source_frame *frames =
        FRAMES(AT("hpcg", "/src/comm/halo.c", "exchange"), AT("hpcg", "/src/mg.c", "smooth"),
               AT("hpcg", "/src/mg.c", "smooth"), AT("hpcg", "/src/main.c", "main"));
    expect_choice(frames, NULL, "- exchange smooth");
    expect_choice(frames, "halo.c", "exchange smooth -");
    expect_choice(frames, "*/comm/*", "exchange smooth -");
    expect_choice(frames, "exch*", "exchange smooth -");
    expect_choice(frames + 1, NULL, "- smooth main");
}
