/* Monitor specs: `[NAME=]strategy[:key=value,...][+strategy...][+preload:X|+wrap:X|+linked]`. */
#ifndef MPITARE_CORE_BASE_SPEC_H
#define MPITARE_CORE_BASE_SPEC_H

#include "core/base/error.h"
#include "core/base/strategies.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    SPEC_MAX_LAYERS = 8,
    SPEC_MAX_LENGTH = 4000,
};

struct spec_layer {
    enum strategy_id strategy;
    const char *values[STRATEGY_MAX_OPTIONS]; /* as given, or NULL */
};

enum spec_foreign {
    SPEC_FOREIGN_NONE,
    SPEC_FOREIGN_PRELOAD,
    SPEC_FOREIGN_WRAP,
    SPEC_FOREIGN_LINKED, /* whatever tool the program was linked with */
};

/* `none` has no layers and no foreign tool. */
struct spec {
    const char *label; /* NAME, or else the text */
    const char *text;  /* as typed, without NAME= */
    size_t layer_count;
    struct spec_layer layers[SPEC_MAX_LAYERS]; /* outermost first */
    enum spec_foreign foreign;                 /* always innermost */
    const char *foreign_text;                  /* the libraries or the command; "" if linked */
    char storage[];
};

/* Checks every name and value. On failure the message lists the valid choices. */
struct spec *spec_create(const char *typed, struct error *error);
void spec_destroy(struct spec *spec);

bool spec_has_strategy(const struct spec *spec, enum strategy_id strategy);

/* An option's value or its default; NULL or 0 for a key that the strategy does not have. */
const char *spec_text(const struct spec_layer *layer, const char *key);
uint64_t spec_number(const struct spec_layer *layer, const char *key);

/* Whether a choice is `word`, or a list holds it. */
bool spec_has(const struct spec_layer *layer, const char *key, const char *word);

/* Whether a list of ranks holds `rank`. One that was not given holds all. */
bool spec_has_rank(const struct spec_layer *layer, const char *key, uint64_t rank);

#endif
