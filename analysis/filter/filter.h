/* Which regions to leave out, so that a tool stays within a budget. docs/filtering.md has more. */
#ifndef MPITARE_ANALYSIS_FILTER_FILTER_H
#define MPITARE_ANALYSIS_FILTER_FILTER_H

#include "analysis/correct/correct.h"
#include "analysis/filter/syntax.h"

/* By its name, in any case. On failure the message lists the names. */
const struct filter_syntax *filter_find_syntax(const char *name, struct error *error);

struct filter_options {
    const struct filter_syntax *syntax;
    double budget_percent;
    double bare_s; /* the run's time with no tool; NaN to take it from the recording */
    struct correction_options correcting; /* its monitor is the one whose costs count */
};

/* Of the budget. */
enum filter_verdict {
    FILTER_FITS,          /* even at the top of the interval */
    FILTER_PROBABLY_FITS, /* the estimate does */
    FILTER_NEEDS_REBUILD, /* what the tool takes to ignore regions is too much */
    FILTER_CANNOT_FIT,    /* what no filter takes off, such as MPI's wrappers, is too much */
};

struct filtered_region {
    const struct region *region;
    double unfiltered_percent; /* what its hooks cost the mean rank with no filter */
    bool goes;
    const struct region *taken_with; /* if it goes only since the rule for this one matches it */
};

/* Percentages are of `base_s`. */
struct filter {
    char *text; /* of the file */
    const char *monitor;
    enum filter_verdict verdict;
    struct estimate base_s; /* the run with no tool */
    struct estimate overhead_s, overhead_percent, unfiltered_percent;
    double calls_percent, kept_percent, filtered_percent; /* the estimate's three parts */
    double kept_time_percent; /* of all regions' own net time, that of those that stay */
    struct doubts doubts;
    size_t region_count, going_count;
    size_t leading_count, leading_going_count; /* of those that lead to MPI calls */
    struct filtered_region *regions;           /* the dearest first */

    struct regions *tree;
};

/* The recording and the table must outlast it. */
struct filter *filter_create(struct recording *recording, const struct filter_options *options,
                             struct error *error);
void filter_destroy(struct filter *filter);

#endif
