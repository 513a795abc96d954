/*
 * A suite says what to measure (see example.ini). It is held as the JSON object that results store:
 * every setting under its key, and "monitors", a list of {monitor, spec, env, driver}.
 */
#ifndef MPITARE_CORE_FILES_SUITE_H
#define MPITARE_CORE_FILES_SUITE_H

#include "core/base/error.h"

#include <jansson.h>

enum {
    SUITE_MAX_MONITORS = 256,
    SUITE_MAX_VARIABLES = 256, /* of one monitor */
    SUITE_MAX_NUMBERS = 1024,  /* sizes, or rank counts */
    SUITE_MAX_RANKS = 1 << 20,
    SUITE_MAX_BYTES = 1 << 30,
    SUITE_MAX_LAUNCHES = 1000, /* of one monitor on one number of ranks */
    SUITE_MAX_AUTO_LAUNCHES = 30,
    SUITE_MAX_ALL_LAUNCHES = 100000,
    SUITE_MAX_CELLS = 100000, /* operations, times sizes, times numbers of ranks */
};

/* With every default, and no monitor but `none`. */
json_t *suite_create(void);
json_t *suite_read(const char *path, struct error *error);

/* Replaces a setting, from text as a user types it. */
int suite_set(json_t *suite, const char *key, const char *text, struct error *error);

/* The same for a list, which it extends. */
int suite_extend(json_t *suite, const char *key, const char *text, struct error *error);

/*
 * Adds a monitor, or one for each choice in the spec's {a,b} sweeps. `extras` holds "monitor" (a
 * name), "env" and "driver", or is NULL.
 */
int suite_add_monitor(json_t *suite, const char *typed, const json_t *extras, struct error *error);

/* Adds those of the list `defined` that have this name, or else takes it as a spec. */
int suite_add_named(json_t *suite, const char *typed, const json_t *defined, struct error *error);

/* Sets the driver of every monitor that ends in `linked`. Fails if there is none. */
int suite_give_driver(json_t *suite, const char *driver, struct error *error);

/* A monitor with a driver and no other spec is `linked`. Older results say `none`. */
void suite_name_linked_tool(json_t *monitor);

/* Refuses a suite whose lists multiply past the limits. Every change above ends with it. */
int suite_check_size(const json_t *suite, struct error *error);

/* Keeps only `none` and these: specs, or the names of monitors that the suite defines. */
int suite_choose_monitors(json_t *suite, const json_t *typed, struct error *error);

#endif
