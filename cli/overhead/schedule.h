/* All the launches that a manifest asks for. These report as they go, and return an enum status. */
#ifndef MPITARE_CLI_OVERHEAD_SCHEDULE_H
#define MPITARE_CLI_OVERHEAD_SCHEDULE_H

#include "cli/launch/launcher.h"

#include <jansson.h>
#include <stdbool.h>

/* Runs those that `folder` still lacks, in rounds, with the monitors in a new order each time. */
int schedule_run(json_t *manifest, const char *folder, const struct launcher *launcher);

/* Prints them, and the time that they would take. */
int schedule_rehearse(json_t *manifest, const char *folder, const struct launcher *launcher,
                      bool resuming);

/* Times nothing: runs each cell once under each monitor, and checks the data that it moves. */
int schedule_verify(json_t *manifest, const struct launcher *launcher);

#endif
