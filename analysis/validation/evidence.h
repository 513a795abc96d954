/* Turns what a launch left on disk into a trial. */
#ifndef MPITARE_ANALYSIS_VALIDATION_EVIDENCE_H
#define MPITARE_ANALYSIS_VALIDATION_EVIDENCE_H

#include "analysis/correct/correct.h"
#include "analysis/validation/score.h"

/* `doubts` keeps the first of each kind, over any number of launches. */

/* Corrects a recording, which must be complete. The bare time stays unknown. */
int evidence_read_monitored(const char *path, const struct table *table, struct trial *trial,
                            struct doubts *doubts, struct error *error);

/* A run's time from a recording under `null`, over the same span as a monitored run's. */
int evidence_read_bare(const char *path, double *bare_s, struct error *error);

/* The mean rank's probes and hooks. It matches nothing, so a switched launch's will do. */
int evidence_read_probes(const char *path, double *probes_s, struct error *error);

/* Takes a program's bare time from its probes, and what switching found them to cost the run. */
void evidence_add_switching(struct trial *trial, struct estimate percent_of_probes);

/* Narrows a twin's trial from the whole run to its monitored blocks, and adds the bare ones. */
int evidence_add_truth(const char *path, struct trial *trial, struct doubts *doubts,
                       struct error *error);

#endif
