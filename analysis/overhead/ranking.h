/* The monitors of one survey, in the order of their overhead. */
#ifndef MPITARE_ANALYSIS_OVERHEAD_RANKING_H
#define MPITARE_ANALYSIS_OVERHEAD_RANKING_H

#include "analysis/overhead/comparison.h"
#include "core/files/suite.h"

enum {
    RANKING_MAX_ROWS = 10,
};

struct ranking {
    const struct view *view;
    const struct cell *first;  /* the cell that monitors are ranked by */
    const struct cell *second; /* a real operation beside it, or NULL */
    size_t count;
    struct cell places[SUITE_MAX_MONITORS]; /* the control, then the cheapest */
};

void ranking_fill(struct ranking *ranking, const struct view *view);

bool ranking_is_control(const struct cell *cell);

/*
 * Each operation at its smallest size, or at every size. Of too many, it keeps those that the
 * dearest monitor slows most. The count includes those left out.
 */
size_t ranking_choose_rows(const struct ranking *ranking,
                           const struct cell *chosen[RANKING_MAX_ROWS + 1], bool every_size);

#endif
