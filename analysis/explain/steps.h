/*
 * Groups the computation between calls into the program's steps. Ranks *meet* at a place where one
 * of them has waited, and that all call equally often. Places that only some ranks call count as
 * one where they wait for each other, as a root's MPI_Bcast and the others' do. A step is all the
 * computation that leads up to a meeting, by whatever lines each rank gets there.
 */
#ifndef MPITARE_ANALYSIS_EXPLAIN_STEPS_H
#define MPITARE_ANALYSIS_EXPLAIN_STEPS_H

#include "analysis/explain/totals.h"

/* Gives each of `totals->works` its `step`, a place's number. False when out of memory. */
bool steps_assign(const struct totals *totals, size_t rank_count);

#endif
