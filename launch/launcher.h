/* Starting MPI programs: no shell, always a time limit, and only our own children are killed. */
#ifndef MPITARE_LAUNCH_LAUNCHER_H
#define MPITARE_LAUNCH_LAUNCHER_H

#include "launch/builds.h"

#include <stdio.h>

struct launcher;

/* Either may be NULL. */
struct launcher_tool {
    const char *preloaded; /* as in LD_PRELOAD */
    const char *driver;
};

/*
 * `typed` (from --mpiexec), or if that is NULL: $MPITARE_MPIEXEC, srun inside a Slurm allocation,
 * or the launcher of the chosen MPI. It is split into words with a shell's quoting. The number of
 * ranks replaces {ranks}, or else follows as "-n N". Fails if the command cannot be found.
 *
 * The MPI is chosen to suit `program`, which is NULL where our own are to be launched, and `tools`.
 */
struct launcher *launcher_create(const char *typed, const char *program,
                                 const struct launcher_tool *tools, size_t tool_count,
                                 struct error *error);
void launcher_destroy(struct launcher *launcher);
const char *launcher_text(const struct launcher *launcher);
const struct build *launcher_build(const struct launcher *launcher);

struct launch {
    unsigned ranks;
    const char *const *argv;        /* ends with NULL; give an absolute argv[0] with a folder */
    const char *const *environment; /* NAME=VALUE for the ranks alone, ending with NULL; or NULL */
    const char *folder;             /* where the ranks run, absolute; or NULL for here */
    double limit_s;                 /* `tick` may raise it */
    void (*tick)(void *context);    /* called four times a second while it runs; or NULL */
    void *context;
};

struct launch_outcome {
    int interruption; /* the signal that told mpitare itself to stop, or 0: clean up and leave */
    double elapsed_s;
    char output[4096]; /* the end of its standard output and error */
};

/*
 * 0 if the launcher exited with status 0, which does not prove that the program finished: check
 * what it should have written. Otherwise `error` says how it ended. `outcome` is always filled.
 */
int launcher_run(const struct launcher *launcher, const struct launch *launch,
                 struct launch_outcome *outcome, struct error *error);

/* The command line, quoted so that a shell would run the same, with a newline. */
void launcher_print(FILE *out, const struct launcher *launcher, const struct launch *launch);

#endif
