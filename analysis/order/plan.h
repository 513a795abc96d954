/* What `record` works out for the replay strategy, before the program starts. */
#ifndef MPITARE_ANALYSIS_ORDER_PLAN_H
#define MPITARE_ANALYSIS_ORDER_PLAN_H

#include "analysis/order/outcomes.h"
#include "core/base/spec.h"

#include <stdio.h>

/* Writes the plan that a replay layer's options ask for, as core/base/outcomes.h lays it out. */
int plan_write(const struct spec_layer *replay, FILE *out, struct error *error);

/*
 * Gives one wildcard another winner, and drops all that may follow from the old one: that rank's
 * later sources, and whatever any rank settled from `time_ns` on.
 */
void plan_cut(struct outcomes *outcomes, size_t rank, uint64_t ordinal, int32_t winner,
              double time_ns);

#endif
