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
    struct replayed_span span;
};

struct supposed_run {
    struct estimate net_s, gain_s;
    double mean_rank_s; /* the mean rank's net time */
};

/* `observer` may be NULL. */
int what_if_changed(const struct baseline *baseline, const struct replay_change *change,
                    const struct replay_observer *observer, struct supposed_run *forecast,
                    struct error *error);

int what_if_supposed(const struct baseline *baseline, const struct supposition *supposition,
                     struct what_if *what_if, struct error *error);

int what_if_excused(const struct baseline *baseline, const struct place *place, enum excuse excuse,
                    struct what_if *what_if, struct error *error);

/* `ranks` all compute, and for `mean_s` on average. */
int what_if_balanced(const struct baseline *baseline, const struct explained_rank *ranks,
                     double mean_s, struct what_if *what_if, struct error *error);

/* With only the supposition's network, which may be NULL. */
struct replay_change what_if_network(const struct supposition *supposition);

#endif
