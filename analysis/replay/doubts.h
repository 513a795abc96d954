/* The reasons to distrust a correction, in words. */
#ifndef MPITARE_ANALYSIS_REPLAY_DOUBTS_H
#define MPITARE_ANALYSIS_REPLAY_DOUBTS_H

#include "analysis/replay/correct.h"
#include "analysis/replay/replay.h"

/* Call it once the figures are in. `table` may be NULL. */
void doubts_find(struct correction *correction, struct recording *recording,
                 const struct table *table, const struct replay_counts *counts);

/* Of a processor or an MPI library. Either name may be cut short, and blanks are no difference. */
bool doubts_names_differ(const char *tabled, const char *recorded);

/* Adds one, as the least grave. */
void doubts_add(struct correction *correction, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
