/* A timeline of any length in a fixed space: how each lane spent each of many equal bins. */
#ifndef MPITARE_ANALYSIS_REPORT_SUMMARY_H
#define MPITARE_ANALYSIS_REPORT_SUMMARY_H

#include "analysis/report/lanes.h"

struct summary;

/* The lanes must have seen one whole replay, and outlive it. NULL if memory ran out. */
struct summary *summary_create(const struct lanes *lanes);
void summary_destroy(struct summary *summary);

void summary_add(struct summary *summary, const struct passage *passage);

/* The first worker gets the sums of all. */
int summary_gather(struct summary *summary, struct workers *workers, struct error *error);

json_t *summary_json(const struct summary *summary);

#endif
