/* The overheads in one folder of results, or their changes between two: for compare and report. */
#ifndef MPITARE_ANALYSIS_OVERHEAD_COMPARISON_H
#define MPITARE_ANALYSIS_OVERHEAD_COMPARISON_H

#include "analysis/overhead/gate.h"

/* The cells that the user chose, from one survey. */
struct view {
    const struct survey *survey;
    struct cell *cells;
    size_t count;
};

struct comparison {
    struct survey *survey;
    struct survey *older; /* or NULL */
    bool from_skampi;
    bool gated;          /* a limit was given */
    struct view view;    /* with `older`, only the cells that both have */
    struct cell *judged; /* the same cells, or their changes */
    struct gate gate;
};

/*
 * The second path may be NULL, and so may `limit` and `filter`, which holds "ops" and "bytes" as a
 * suite does. Clear the comparison even after a failure.
 */
int comparison_read(struct comparison *comparison, const char *const paths[2], const json_t *filter,
                    const struct limit *limit, struct error *error);
void comparison_clear(struct comparison *comparison);

/* Whether one of the judged cells rose or fell beyond doubt. */
bool comparison_changed(const struct comparison *comparison, const struct cell *change);

/* Whether it is above the limit beyond doubt; and how many are. */
bool comparison_breaches(const struct comparison *comparison, const struct cell *cell);
size_t comparison_count_breaches(const struct comparison *comparison);

/* Moves the judged cells that are `wanted` to the front, the largest first, and counts them. */
size_t comparison_gather(const struct comparison *comparison,
                         bool (*wanted)(const struct comparison *comparison,
                                        const struct cell *cell));

/* What `compare --format json` prints. Its overheads are in the order of the view. */
json_t *comparison_json(const struct comparison *comparison);

#endif
