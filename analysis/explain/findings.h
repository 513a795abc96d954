/* Turns the totals' sums into an explanation's sorted lists, with intervals. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_FINDINGS_H
#define MPITARE_ANALYSIS_EXPLAIN_FINDINGS_H

#include "analysis/explain/totals.h"

/* The explanation has its correction. False when out of memory. */
bool findings_list(struct explanation *explanation, struct totals *totals);

#endif
