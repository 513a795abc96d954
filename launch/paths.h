/* Where mpitare's other parts are: in its build tree, or wherever its prefix now stands. */
#ifndef MPITARE_LAUNCH_PATHS_H
#define MPITARE_LAUNCH_PATHS_H

#include "core/base/error.h"

#include <limits.h>

enum paths_part {
    PATHS_COMMAND, /* "mpitare" itself */
    PATHS_BUILDS,  /* the parts that use MPI: see builds.h */
    PATHS_DATA,    /* a file or folder under data/ */
};

/* The absolute path of a part that exists. */
int paths_find(enum paths_part part, const char *name, char path[PATH_MAX], struct error *error);

/* Says what to do about a part that is not at `path`, and is -1. */
int paths_explain_absence(enum paths_part part, const char *path, struct error *error);

/* The file that execvp would run for `name`. */
int paths_find_executable(const char *name, char path[PATH_MAX], struct error *error);

/* The same, absolute. Links are not followed: a program may act on the name it was started by. */
int paths_find_program(const char *name, char path[PATH_MAX], struct error *error);

#endif
