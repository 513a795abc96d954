/* A table's network model as LogGOPSim's options. docs/other-tools.md gives the mapping. */
#ifndef MPITARE_ANALYSIS_PREDICT_LOGGOPSIM_H
#define MPITARE_ANALYSIS_PREDICT_LOGGOPSIM_H

#include "core/base/error.h"

#include <jansson.h>

struct loggopsim_options {
    char text[120];
    char caution[240]; /* "" if the options say what the table does */
};

/*
 * `link` is an item of the table's "network". LogGOPSim takes whole numbers of any one unit of
 * time: `units_per_ns` is 1 for its usual nanoseconds, and 1000 for picoseconds.
 */
int loggopsim_describe(const json_t *link, double units_per_ns, struct loggopsim_options *options,
                       struct error *error);

#endif
