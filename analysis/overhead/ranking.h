/* The monitors of one survey, in the order of what real operations suffer under them. */
#ifndef MPITARE_ANALYSIS_OVERHEAD_RANKING_H
#define MPITARE_ANALYSIS_OVERHEAD_RANKING_H

#include "analysis/overhead/comparison.h"
#include "core/files/suite.h"

enum {
    RANKING_MAX_ROWS = 10,
};

struct place {
    struct cell cell; /* of the ranking's `first` */
    /*
     * The mean over the real operations of the typical overhead, in percent of the bare time. With
     * none, the typical overhead of `cell`, in nanoseconds.
     */
    struct stats_summary score;
    bool watches;    /* unlike the control and `null`, it looks at the program */
    bool has_timers; /* the score includes the share of time that they take */
};

/*
 * The real operations are those in which ranks communicate, each at its smallest size, where a
 * monitor's cost stands clear of the noise. Only those that every monitor has are counted.
 */
struct ranking {
    const struct view *view;
    const struct cell *first;  /* `probe`, if the view has it */
    const struct cell *second; /* a real operation beside it, or NULL */
    size_t operation_count;    /* of real ones */
    size_t count;
    struct place places[SUITE_MAX_MONITORS]; /* the control, then the cheapest */
};

void ranking_fill(struct ranking *ranking, const struct view *view);

/* Whether the difference between two scores is real, by Welch's test. */
bool ranking_differ(const struct place *one, const struct place *other);

/*
 * Each operation at its smallest size, or at every size. Of too many, it keeps those that the
 * dearest monitor slows most. The count includes those left out.
 */
size_t ranking_choose_rows(const struct ranking *ranking,
                           const struct cell *chosen[RANKING_MAX_ROWS + 1], bool every_size);

#endif
