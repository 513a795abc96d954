/* An explanation for the page, in the words and digits that `explain` prints. */
#ifndef MPITARE_CLI_REPORT_FINDINGS_H
#define MPITARE_CLI_REPORT_FINDINGS_H

#include "analysis/explain/explain.h"

/* Only the first rows of each list are described. NULL if memory ran out. */
json_t *findings_describe(const struct explanation *explanation, const struct recording *recording);
json_t *findings_describe_hotspots(const struct explanation *explanation);

#endif
