/* For the reader of our own format. */
#ifndef MPITARE_ANALYSIS_RECORDING_CONDITIONS_H
#define MPITARE_ANALYSIS_RECORDING_CONDITIONS_H

#include "analysis/recording/recording.h"

/* Takes a CORES or OUTSIDERS record into its rank. */
void conditions_take(struct recording *recording, struct rank_info *info,
                     const struct record *record);

/*
 * Once the ranks have their streams: warns of mixed monitors and of processes outside the run, and
 * gives a fault to each rank that they leave incomplete.
 */
void conditions_review(struct recording *recording);

#endif
