/* One monitor on one program: the launches so far, and what they say. See docs/method.md. */
#ifndef MPITARE_ANALYSIS_WEIGH_WEIGHING_H
#define MPITARE_ANALYSIS_WEIGH_WEIGHING_H

#include "analysis/correct/doubts.h"
#include "analysis/weigh/contrast.h"

#define WEIGHING_FORMAT "mpitare-weighing"
#define WEIGHING_NOT_SWITCHED                                                                      \
    "It was not switched, as %s. Whole launches were compared, which is noisier."

enum {
    WEIGHING_MAX_LAUNCHES = 1000,
};

struct weighing {
    bool pauses;      /* as for contrast_arms */
    bool is_switched; /* else whole launches are compared, for `reason` */
    char reason[200];
    uint64_t window_ns;
    double calls;             /* of the busiest thread, in the pilot; NaN with none */
    double launch_s, spent_s; /* the last monitored launch, and all that it took so far */
    double waited_s, ran_s;   /* for a core, and in all */

    size_t switched_count, pair_count;
    struct contrast switched[WEIGHING_MAX_LAUNCHES];
    double probes_s[WEIGHING_MAX_LAUNCHES]; /* as the monitor recorded them, on the mean rank; or
                                               NaN */
    json_t *functions[WEIGHING_MAX_LAUNCHES];
    struct whole_launch pairs[WEIGHING_MAX_LAUNCHES][ARM_COUNT];
};

struct weighing *weighing_create(void);
void weighing_destroy(struct weighing *weighing);

/* Chooses the method and the window. */
void weighing_plan(struct weighing *weighing, const struct windows *pilot,
                   const struct whole_launch *bare);

/* From now on whole launches count. The reason is for WEIGHING_NOT_SWITCHED. */
void weighing_give_up(struct weighing *weighing, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* It gives up instead if the launch shows that switching would miss much of the overhead. */
void weighing_add_switched(struct weighing *weighing, const struct windows *windows,
                           double probes_s);
void weighing_add_pair(struct weighing *weighing, const struct whole_launch *bare,
                       const struct whole_launch *monitored);

/*
 * Of the bare run. Student's interval over launches, but no narrower than their own errors allow,
 * and widened for the steps and calls that could not be compared.
 */
struct estimate weighing_percent(const struct weighing *weighing, double confidence);

/*
 * The same as a percentage of the probes that the monitor recorded. That differs far less between
 * launches, since a launch in which the monitor is slow has slow probes.
 */
struct estimate weighing_percent_of_probes(const struct weighing *weighing);

/* The same for each MPI call of the busiest thread. */
struct estimate weighing_call_ns(const struct weighing *weighing, double confidence);

/* Whether the half-width is within `points`, or that share of the value; of the probes, if known.
 */
bool weighing_is_precise(const struct weighing *weighing, double points, double share);

/* Every figure, as a row of `results`. `doubts` gains the reasons to distrust them. */
json_t *weighing_describe(const struct weighing *weighing, struct doubts *doubts);

#endif
