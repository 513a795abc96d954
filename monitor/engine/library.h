/*
 * The program's MPI library. The monitor that `record` preloads names none: all its references to
 * MPI are weak, and lead to whichever library the program brings, at its start or later.
 */
#ifndef MPITARE_MONITOR_ENGINE_LIBRARY_H
#define MPITARE_MONITOR_ENGINE_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

enum library_fit {
    LIBRARY_ABSENT, /* so far */
    LIBRARY_JOINED, /* PMPI names may be called, and dlsym finds them */
    LIBRARY_LEFT,   /* it has another interface, or another monitor: ours has withdrawn its names */
};

/*
 * `site` is in the code that calls MPI, or 0 before main. With `warns`, it says so if no monitor in
 * the process suits the library.
 */
enum library_fit library_join(uintptr_t site, bool warns);

#endif
