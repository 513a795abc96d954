/* The folder that `bench` writes (docs/formats.md): a manifest, and a file per launch. */
#ifndef MPITARE_CORE_FILES_RESULTS_H
#define MPITARE_CORE_FILES_RESULTS_H

#include "core/base/error.h"

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>

#define RESULTS_FORMAT "mpitare-results"
#define RESULTS_LAUNCH_FORMAT "mpitare-launch"
#define RESULTS_JSON_FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(9))

/* Between the command and the driver, in a launch's scratch folder. */
#define RESULTS_PLAN_FORMAT "mpitare-plan"
#define RESULTS_DRIVER_PLAN "plan.json"
#define RESULTS_DRIVER_OUTPUT "launch.json"
#define RESULTS_DRIVER_HEARTBEAT "heartbeat"

/* In a gauged launch, sends to MPI_PROC_NULL with these tags part the recording into segments. */
enum {
    RESULTS_SEGMENT_END_TAG = 1,
    RESULTS_FIRST_SEGMENT_TAG = 2,
    RESULTS_MAX_SEGMENTS = 32000,
};

/* Names one launch: indices into the manifest's groups and monitors, and its repetition. */
struct launch_id {
    size_t group, monitor, round;
    bool gauged;
};

/* Lays out a suite's cells in groups, each of which can share a launch. */
json_t *results_plan(const json_t *suite, const char *launcher, unsigned seed);

/* Adds a size to an operation of a group, in order, unless it is there. */
void results_add_size(json_t *group, const char *op, size_t size_bytes);

/* What a group's launch would like to measure for, in seconds. */
double results_group_demand_s(const json_t *group);

/* Whether any of its operations is timed call by call. */
bool results_group_is_costed(const json_t *group);

json_t *results_read_manifest(const char *folder, struct error *error);
int results_write_manifest(const char *folder, const json_t *manifest, struct error *error);
bool results_exist(const char *folder);

const json_t *results_monitors(const json_t *manifest);

/* Whether a monitor of the suite leaves the driver as it is. */
bool results_is_bare(const json_t *monitor);

int results_launch_path(const char *folder, struct launch_id id, char path[PATH_MAX],
                        struct error *error);

/* `*launch` is NULL if it has not been run, or on failure. The caller owns it. */
int results_read_launch(const char *folder, struct launch_id id, json_t **launch,
                        struct error *error);
int results_write_launch(const char *folder, struct launch_id id, const json_t *launch,
                         struct error *error);

/* Removes what launches that were killed left behind; with `everything`, the results too. */
void results_clear(const char *folder, bool everything);

#endif
