/* The part of show and correct that tells of a recording's counters, if it has any. */
#ifndef MPITARE_CLI_COUNTERS_COUNTERS_VIEW_H
#define MPITARE_CLI_COUNTERS_COUNTERS_VIEW_H

#include "analysis/counters/counters.h"

#include <argp.h>
#include <jansson.h>

/* Zero is a default. */
struct counters_view {
    struct counters counters;
    bool characterises; /* set by the parser */
    double instructions_per_s, speedup, share_percent;
};

/* A child parser for show's --speed, --speedup and --share. Its input is a counters_view. */
extern const struct argp counters_view_parser;

void counters_view_print(const struct counters_view *view);

/* Adds `counters`, and `character` if the view characterises. */
void counters_view_add_fields(const struct counters_view *view, json_t *document);

#endif
