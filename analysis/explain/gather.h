/* Brings what every worker has summed of its own ranks to the first, which draws the findings. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_GATHER_H
#define MPITARE_ANALYSIS_EXPLAIN_GATHER_H

#include "analysis/explain/totals.h"

/* The first gets the whole critical path too. `last_rank` is where that ends. */
int gather_totals(struct totals *totals, uint32_t last_rank, struct error *error);

/* Lets the paths to points go with them from worker to worker. */
struct carrier gather_carrier(struct totals *totals);

#endif
