/* Replays the run as it would go on another machine, or with a wait gone. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_WHAT_IF_H
#define MPITARE_ANALYSIS_EXPLAIN_WHAT_IF_H

#include "analysis/explain/explain.h"

/* The run as it was, which every prediction is set against. */
struct baseline {
    struct recording *recording;
    const struct correction_options *options;
    const struct correction *correction;
    struct places *places;
};

struct supposed_run {
    struct estimate net_s, gain_s;
    double mean_rank_s; /* the mean rank's net time */
};

/* From what the run gains on each line, which may be wrong by `error_share` of itself. */
struct supposed_run what_if_judge(const struct correction *correction, const double *gain_ns,
                                  double error_share);

/* All in one pass, which gives a run for each. With no `observer`, it shows progress. */
int what_if_replay(const struct baseline *baseline, const struct scenario *scenarios, size_t count,
                   const struct replay_observer *observer, struct supposed_run *runs,
                   struct error *error);

/* Lists the supposition's and the findings' own, and tightens the overlaps' gains. */
int what_if_list(struct explanation *explanation, const struct baseline *baseline,
                 const struct explanation_options *options, struct error *error);

/* The supposition may be NULL. */
struct network_change what_if_network(const struct supposition *supposition);

#endif
