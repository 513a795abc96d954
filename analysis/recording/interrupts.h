/* Puts the cost of a thread's samples on its calls, as they are read. */
#ifndef MPITARE_ANALYSIS_RECORDING_INTERRUPTS_H
#define MPITARE_ANALYSIS_RECORDING_INTERRUPTS_H

#include "analysis/recording/format.h"

/* For a trace whose thread has samples. */
struct interrupts *interrupts_open(struct recording *recording, const struct stream_info *info,
                                   struct error *error);
void interrupts_close(struct interrupts *interrupts);

/* As stream_next_call(). Samples in the work count with its hooks, as tare with no visit. */
int interrupts_next_call(struct stream *stream, struct call *call, struct error *error);

/* Of the samples after the last call, once the end was found. `interrupts` may be NULL. */
double interrupts_last_tare_ns(const struct interrupts *interrupts);

#endif
