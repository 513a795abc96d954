/* Finds the doubts that a correction deserves. */
#ifndef MPITARE_ANALYSIS_CORRECT_CAUTIONS_H
#define MPITARE_ANALYSIS_CORRECT_CAUTIONS_H

#include "analysis/correct/correct.h"
#include "analysis/correct/flips.h"

/* Call it once the figures are in. `table` may be NULL. */
void cautions_find(struct correction *correction, const struct recording *recording,
                   const struct table *table, const struct flips *flips);

/* Says so if the table was measured on another kind of processor, or another MPI library. */
void cautions_compare_table(struct doubts *doubts, const struct recording *recording,
                            const struct table *table);

#endif
