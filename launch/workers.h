/* Runs a command that analyses a recording again, as several MPI processes that share its ranks. */
#ifndef MPITARE_LAUNCH_WORKERS_H
#define MPITARE_LAUNCH_WORKERS_H

#include "analysis/recording/sharing.h"

#include <jansson.h>
#include <stdio.h>

struct workers_launch {
    unsigned count;
    const char *mpiexec;      /* as for launcher_create */
    const char *const *words; /* the command and its arguments, ending with NULL */
    const char *near;         /* a path on a file system that all workers see */
    FILE *out, *err;          /* get what the command prints, if it gets to its end */
    void (*progress)(void *context, double done);
    void *context;
};

struct workers_outcome {
    enum {
        WORKERS_DONE,
        WORKERS_NEED_ORDER,  /* one alone can do it; the error is only the reason */
        WORKERS_BAD_INPUT,   /* as one alone would have found */
        WORKERS_NOT_BUILT,   /* there is no MPI */
        WORKERS_NOT_STARTED, /* none began its work */
        WORKERS_FAILED,
    } kind;
    int status;    /* the command's, if it is done */
    json_t *usage; /* ... and each worker's work, traffic and memory; the caller's */
};

/* Unless it is done, `error` tells why not, and nothing is left of any output. */
struct workers_outcome workers_run(const struct workers_launch *launch, struct error *error);

/* One for a small recording; for a large one, as many as this host has free cores. */
unsigned workers_choose_count(const struct recording_extent *extent);

#endif
