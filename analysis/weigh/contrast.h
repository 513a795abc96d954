/*
 * One switched launch's overhead. Each group's steps are cut into blocks of a few windows, so that
 * both arms of a block met the same phase of the program and the same machine. The difference of
 * their mean lengths counts for all of the block's steps. The error is a jackknife's, which leaves
 * out pairs of windows.
 */
#ifndef MPITARE_ANALYSIS_WEIGH_CONTRAST_H
#define MPITARE_ANALYSIS_WEIGH_CONTRAST_H

#include "analysis/stats/stats.h"
#include "analysis/weigh/windows.h"

#include <jansson.h>

struct contrast {
    double bare_s, overhead_s;    /* had every call gone the one way, and the other less that */
    struct stats_summary percent; /* the second, of the first */
    double incurred_s;            /* what the monitor did cost this launch */
    double points_below,
        points_above; /* to allow for the steps that were too rare or long to compare */

    /* Shares, from 0 to 1. The first two are in the thread that has most time compared. */
    double compared_share; /* of its steps, or of the run if the monitor pauses */
    double polling_share;  /* of the run, in loops of polls that were too long to compare */
    double stray_share;    /* of the calls: they did not go their window's way */
};

/*
 * A monitor that `pauses` costs by time, and not by step. Each function's part of the percentage is
 * put into `functions`, unless that is NULL.
 */
struct contrast contrast_arms(const struct windows *windows, uint64_t window_ns, bool pauses,
                              json_t *functions);

/* From a pilot: long enough to span several steps, and short enough to give many pairs. */
uint64_t contrast_choose_window_ns(const struct windows *pilot);

#endif
