/* MPI's binary interfaces. Each needs its own build of the parts that use MPI. */
#ifndef MPITARE_CORE_BASE_INTERFACES_H
#define MPITARE_CORE_BASE_INTERFACES_H

#include <stddef.h>

enum {
    INTERFACE_COUNT = 4,
};

struct interface {
    const char *name;     /* as m4/mpitare_mpi.m4 gives it; also that of its folder */
    const char *files;    /* an extended pattern for the usual names of its C library */
    const char *landmark; /* a symbol that all its libraries define and no other does, or NULL */
};

/* The last stands for any other MPI, and so for only one. */
extern const struct interface interfaces[INTERFACE_COUNT];

const struct interface *interface_named(const char *name);

/* By the library's file name alone; NULL if that does not tell. */
const struct interface *interface_of_file(const char *path);

/* The monitor that `record` preloads: this, the interface's name, and ".so". */
#define INTERFACE_MONITOR_STEM "libmpitare-preload-"

#endif
