/* The parts that use MPI. A prefix holds a build of them for each binary interface. */
#ifndef MPITARE_LAUNCH_BUILDS_H
#define MPITARE_LAUNCH_BUILDS_H

#include "core/base/error.h"
#include "core/base/interfaces.h"

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>

struct build {
    const struct interface *interface;
    char folder[PATH_MAX];
    json_t *document;
    const char *mpi;       /* the one that it was made with, in words */
    const char *library;   /* the name by which its driver and workloads load that */
    const char *launcher;  /* the one that belongs to that */
    const char *functions; /* that it records, as in "MPI_Send/MPI_Recv" */
};

struct builds {
    size_t count;
    struct build items[INTERFACE_COUNT]; /* the default first */
};

/* Fails if there is none. Clear them even so. */
int builds_read(struct builds *builds, struct error *error);
void builds_clear(struct builds *builds);

/* NULL if there is none for that interface, or it is NULL. */
const struct build *builds_find(const struct builds *builds, const struct interface *interface);

/* The absolute path of a library or program of the build, which exists. */
int build_find_part(const struct build *build, const char *name, char path[PATH_MAX],
                    struct error *error);

/* The same for the monitor that `record` preloads. */
int build_find_monitor(const struct build *build, char path[PATH_MAX], struct error *error);

#endif
