/* Lists an explanation's hotspots, and gives each finding its parts. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_ATTRIBUTE_H
#define MPITARE_ANALYSIS_EXPLAIN_ATTRIBUTE_H

#include "analysis/explain/totals.h"

/* Both are false when out of memory. The second follows the first, and the findings' own lists. */
bool attribute_run(struct explanation *explanation, struct activities *activities);
bool attribute_findings(struct explanation *explanation, const struct totals *totals);

#endif
