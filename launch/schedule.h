/* All the launches that a manifest asks for. */
#ifndef MPITARE_LAUNCH_SCHEDULE_H
#define MPITARE_LAUNCH_SCHEDULE_H

#include "launch/launcher.h"
#include "launch/observer.h"

#include <jansson.h>
#include <stdbool.h>

/* Runs those that `folder` still lacks, in rounds, with the monitors in a new order each time. */
enum launch_status schedule_run(json_t *manifest, const char *folder,
                                const struct launcher *launcher, const struct observer *observer);

/* Writes their command lines to `script`, and the time that they would take. */
enum launch_status schedule_rehearse(json_t *manifest, const char *folder,
                                     const struct launcher *launcher, bool resuming, FILE *script,
                                     const struct observer *observer);

/* Times nothing: runs each cell once under each monitor, and checks the data that it moves. */
enum launch_status schedule_verify(json_t *manifest, const struct launcher *launcher,
                                   const struct observer *observer);

#endif
