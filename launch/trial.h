/* One launch of the driver under one monitor, in a scratch folder that it removes again. */
#ifndef MPITARE_LAUNCH_TRIAL_H
#define MPITARE_LAUNCH_TRIAL_H

#include "launch/launcher.h"

#include <jansson.h>

struct trial {
    const struct launcher *launcher;
    const char *parent; /* of the scratch folder; every host must see it */
    const json_t *monitor;
    json_t *plan; /* gains the floor's path */
    void (*tick)(void *context);
    void *context;
};

/* A launcher whose MPI suits these monitors' tools. `typed` may be NULL. */
struct launcher *trial_create_launcher(const char *typed, const json_t *monitors,
                                       struct error *error);

/* Whether the monitor's libraries, commands and driver are there, before anything is launched. */
int trial_check(const struct launcher *launcher, const json_t *monitor, struct error *error);

/* What a recorded launch would tell of the monitor. */
enum trial_yield {
    YIELD_NOTHING,
    YIELD_SHARES, /* how our trace's cost divides around the call */
    YIELD_COUNTS, /* the events that a counting probe causes itself */
    YIELD_GAUGED, /* a foreign tool's cost before and after each call */
};

enum trial_yield trial_yield(const json_t *monitor);

/* The launch's document, which only a driver that finished measuring writes; or NULL. */
json_t *trial_run(const struct trial *trial, struct launch_outcome *outcome, struct error *error);

void trial_print(FILE *out, const struct trial *trial);

#endif
