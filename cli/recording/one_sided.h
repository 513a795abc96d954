/* The part of `show` for one-sided programs. */
#ifndef MPITARE_CLI_RECORDING_ONE_SIDED_H
#define MPITARE_CLI_RECORDING_ONE_SIDED_H

#include "analysis/recording/one_sided.h"

#include <jansson.h>

/* {by_line, by_target}, summed over ranks: as much of the two as the monitor kept. */
json_t *one_sided_summarize(struct recording *recording, struct source_lines *lines,
                            struct error *error);
void one_sided_print(const json_t *summary, size_t most_rows);

#endif
