/* An output that all workers write, and the first puts in place. With no workers, it is as any. */
#ifndef MPITARE_ANALYSIS_WORKERS_SHARED_OUTPUT_H
#define MPITARE_ANALYSIS_WORKERS_SHARED_OUTPUT_H

#include "analysis/workers/workers.h"
#include "core/files/output.h"

/* Every worker gets the same `scratch` and `staged`. */
int shared_output_begin(struct output *output, struct workers *workers, struct error *error);

/* For a file: where this worker writes its part. NULL with errno set if it cannot be opened. */
FILE *shared_output_open(const struct output *output, const struct workers *workers);

/* Each copies its part behind those before it. The first may then go on writing, at the end. */
int shared_output_join(const struct output *output, FILE *part, struct workers *workers,
                       struct error *error);

/* If `result` is 0, it waits until all have written their parts. */
int shared_output_end(struct output *output, struct workers *workers, int result,
                      struct error *error);

#endif
