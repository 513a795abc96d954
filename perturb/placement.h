/* Keeps each rank on a core of its own, so that both arms run in the same place. */
#ifndef MPITARE_PERTURB_PLACEMENT_H
#define MPITARE_PERTURB_PLACEMENT_H

#include <stdbool.h>

/*
 * Collective. Leaves alone ranks that the launcher has already kept apart. False, on every rank,
 * if some ranks still share a core.
 */
bool placement_separate_ranks(void);

#endif
