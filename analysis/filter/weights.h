/* What a tool costs each thread of a run, for each region that stays or goes. */
#ifndef MPITARE_ANALYSIS_FILTER_WEIGHTS_H
#define MPITARE_ANALYSIS_FILTER_WEIGHTS_H

#include "analysis/filter/filter.h"
#include "analysis/filter/rules.h"
#include "analysis/model/probes.h"

/* One thread's visits to one path. */
struct weight {
    uint32_t region, thread; /* threads are numbered through all ranks */
    double visits;
    double kept_ns[LINE_COUNT];
};

struct weights {
    struct weight *items; /* by region */
    size_t *starts;       /* by region, and one more: its first item */
    size_t thread_count;
    double filtered_ns[LINE_COUNT]; /* for each visit to a region that goes */
    double calls_ns[LINE_COUNT];    /* how much MPI's wrappers lengthen the run */
    double base_ns[LINE_COUNT];     /* the run with no tool, once it is filtered */
    double unfiltered_base_ns[LINE_COUNT];
};

/* weights.c: also sets the filter's `tree`, `monitor` and `doubts`. weights_clear always follows.
 */
int weights_find(struct weights *weights, struct filter *filter, struct recording *recording,
                 const struct filter_options *options, struct error *error);
void weights_clear(struct weights *weights);

/*
 * choose.c: marks the rules to write. `likely_room_ns` is what the estimate leaves of the budget
 * with all of them. False when out of memory.
 */
bool choose_rules(struct rules *rules, const struct regions *regions, const struct weights *weights,
                  double budget_ns, double likely_room_ns);

#endif
