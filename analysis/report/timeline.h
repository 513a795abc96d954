/* A trace as a report draws it, in memory that does not grow with the number of calls. */
#ifndef MPITARE_ANALYSIS_REPORT_TIMELINE_H
#define MPITARE_ANALYSIS_REPORT_TIMELINE_H

#include "analysis/explain/explain.h"
#include "analysis/report/selection.h"

/*
 * Explains the trace, and adds its `timeline` and `matrix` to `part`. A timeline that is too long
 * to show each call takes a second replay, to be summarised. Fails if the selection holds nothing.
 * Also tells whether any call took from any source: only then is a search for races worth its cost.
 */
struct explanation *timeline_add(json_t *part, struct recording *recording,
                                 const struct explanation_options *options,
                                 const struct selection *selection, bool *has_wildcards,
                                 struct error *error);

#endif
