/* Only the first worker has the findings, so it tells the others which scenarios to replay. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_ORDERS_H
#define MPITARE_ANALYSIS_EXPLAIN_ORDERS_H

#include "analysis/explain/what_if.h"

/* Before it replays them itself. They have no probes, hooks or hosts. With none, the others end. */
int orders_give(const struct baseline *baseline, const struct scenario *scenarios, size_t count,
                struct error *error);

/* For the others, until then. */
int orders_follow(const struct baseline *baseline, struct error *error);

#endif
