/* Puts a measured slowing into the model, so that every replay takes it off. */
#ifndef MPITARE_ANALYSIS_CORRECT_SLOWING_H
#define MPITARE_ANALYSIS_CORRECT_SLOWING_H

#include "analysis/model/model.h"

/*
 * The slowing is a share of the tare, but comes off the work, where a probe that hid in a wait has
 * some too. Two replays find how much of each probe makes that share. `seen_s` gets the tare of the
 * probes alone, or NaN if there is no slowing to take off.
 */
int slowing_spread(struct model *model, struct recording *recording, double *seen_s,
                   struct error *error);

#endif
