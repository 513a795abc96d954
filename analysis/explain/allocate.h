/* Looks for the allocation of ranks to hosts with the shortest replay. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_ALLOCATE_H
#define MPITARE_ANALYSIS_EXPLAIN_ALLOCATE_H

#include "analysis/explain/what_if.h"

/* Whether the hosts can take the ranks; quick, so that it can come before any replay. */
int allocation_check(const struct host *hosts, size_t host_count, size_t rank_count,
                     struct error *error);

/* Fills in the rest of an allocation that has its hosts. `network` is that between them. */
int allocation_search(const struct baseline *baseline, const struct explained_rank *ranks,
                      struct network_change network, struct allocation *allocation,
                      struct error *error);

#endif
