/*
 * In each step the critical path runs through the rank that the others then wait for. So its
 * computation, less the mean rank's, is the imbalance of all steps together, whoever is late in
 * each and whether they meet in collectives or in messages.
 */
#ifndef MPITARE_ANALYSIS_EXPLAIN_BALANCE_H
#define MPITARE_ANALYSIS_EXPLAIN_BALANCE_H

#include "analysis/explain/totals.h"

/* Sets the explanation's imbalance, its parts and the balanced run. False when out of memory. */
bool balance_list(struct explanation *explanation, const struct totals *totals);

#endif
