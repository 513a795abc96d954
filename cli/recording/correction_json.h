/* A correction as JSON, for correct and report. The caller owns each result. */
#ifndef MPITARE_CLI_RECORDING_CORRECTION_JSON_H
#define MPITARE_CLI_RECORDING_CORRECTION_JSON_H

#include "analysis/correct/correct.h"

#include <jansson.h>

/* What `correct --format json` prints, but for the counters. */
json_t *correction_json(const struct correction *correction, const struct recording *recording);

/* Its two lists. `within_run` leaves out the functions that open and close MPI. */
json_t *correction_json_ranks(const struct correction *correction,
                              const struct recording *recording);
json_t *correction_json_functions(const struct correction *correction, bool within_run);

#endif
