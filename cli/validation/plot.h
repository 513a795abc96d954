/* Slowdown against cost, both on logarithmic scales. */
#ifndef MPITARE_CLI_VALIDATION_PLOT_H
#define MPITARE_CLI_VALIDATION_PLOT_H

#include "analysis/validation/sensitivity.h"

#include <stdio.h>

/* A line for each point, with its interval as a bar. */
void plot_text(FILE *out, const struct sensitivity_point *points, size_t count);

void plot_svg(FILE *out, const struct sensitivity_point *points, size_t count, const char *title);

#endif
