/* Reads samples or regions in step with the replay, and sums them by piece of work and by code. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_ACTIVITIES_H
#define MPITARE_ANALYSIS_EXPLAIN_ACTIVITIES_H

#include "analysis/explain/delays.h"

struct work_totals;

/* One code in one piece of work. */
struct spot {
    struct code *code;
    const struct work_totals *piece;
    uint32_t number;
    struct amount all, path;
    struct amount fresh; /* in the work that was last taken */
    struct spot *next_fresh;
};

struct activities {
    enum hotspot_source source; /* that there are no regions is known only at the end */
    bool in_steps;
    struct codes codes;
    const struct regions *regions;
    struct delays delays;
    struct spot **spots; /* by number, from 1 */
    size_t spot_count, spot_capacity;
    double beside_ns; /* sampled outside the pieces of work: on other threads, or with no trace */

    /* Its own. */
    struct source *sources; /* for each stream */
    struct map spot_map;
    struct spot *fresh;
    bool failed;
    struct error error;
};

/* Samples are preferred to regions. */
struct activities *activities_create(struct recording *recording, struct source_lines *lines,
                                     struct error *error);
void activities_destroy(struct activities *activities);

/*
 * Takes what a stream ran up to `until_ns` as part of the piece, which may be NULL, and drops what
 * follows before `resume_ns`. Gives the list of its spots that are fresh.
 */
const struct spot *activities_take(struct activities *activities, uint32_t stream,
                                   const struct work_totals *piece, double until_ns,
                                   double resume_ns);

/* Reads what no piece took, or names the regions, which may be NULL. Fails if any reading has. */
int activities_finish(struct activities *activities, const struct regions *regions,
                      struct error *error);

#endif
