/* Which frame of a call's stack is the one that the program's author can change. */
#ifndef MPITARE_ANALYSIS_RECORDING_USER_FRAME_H
#define MPITARE_ANALYSIS_RECORDING_USER_FRAME_H

#include "analysis/recording/source_lines.h"

/*
 * Shell patterns for the modules, source files or functions that count as libraries, beside the
 * well-known ones. After a '!' they are the user's own. The last that matches decides.
 */
struct library_patterns {
    const char *const *items;
    size_t count;
};

/* Each points into the stack. */
struct user_frame {
    const struct source_frame *shown;
    const struct source_frame *inside; /* the library's function that it called, or NULL */
    const struct source_frame *caller; /* of its function; NULL if not recorded, or with `inside` */
    bool too_shallow;                  /* the stack ends in a library, so `shown` is in that */
};

/* The stack has at least one frame. */
struct user_frame user_frame_choose(const struct source_stack *stack,
                                    struct library_patterns libraries);

/* Whether a module is MPI, the C library or an interpreter, whose frames tell a user nothing. */
bool module_is_runtime(const char *path);

#endif
