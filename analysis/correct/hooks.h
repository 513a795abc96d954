/* What the hooks of regions mean for a correction, besides their tare in the replay. */
#ifndef MPITARE_ANALYSIS_CORRECT_HOOKS_H
#define MPITARE_ANALYSIS_CORRECT_HOOKS_H

#include "analysis/correct/correct.h"
#include "analysis/recording/profile.h"
#include "analysis/recording/regions.h"

/*
 * The net time of a region, path or share, with its interval. That allows for its own hooks and for
 * those of its callees, since no timestamp tells all of a hook from its neighbours.
 */
struct estimate hooks_net_ns(const struct region_sums *sums);

/* Where there is no replay, counts each rank's hooks among its probes. */
void hooks_add_to_profile(const struct regions *regions, struct profile *profile);

/* Names the probes that were not weighed, and widens the interval for threads that no step holds.
 */
void hooks_doubt(struct correction *correction, const struct recording *recording);

#endif
