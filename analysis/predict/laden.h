/* Replays a trace with its own probes taken off, and another monitor's put on. */
#ifndef MPITARE_ANALYSIS_PREDICT_LADEN_H
#define MPITARE_ANALYSIS_PREDICT_LADEN_H

#include "analysis/predict/price.h"

/* How long the run then takes. */
int laden_replay(struct recording *recording, const struct table *table, struct tariff *tariff,
                 double *run_ns, struct error *error);

#endif
