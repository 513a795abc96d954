/* The launches that weigh a campaign's monitors on its program: how many, and of which kind. */
#ifndef MPITARE_LAUNCH_SCALE_H
#define MPITARE_LAUNCH_SCALE_H

#include "launch/runner.h"

/*
 * Fills each series' weighing. Returns -1 if some launch failed, which the observer has been told.
 * Beside recorded launches, it only switches: those have their own bare ones to fall back on.
 */
int scale_weigh(struct runner *runner);

#endif
