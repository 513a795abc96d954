/* A recording's regions, as `show`, `correct` and `report` list them. */
#ifndef MPITARE_CLI_RECORDING_REGIONS_VIEW_H
#define MPITARE_CLI_RECORDING_REGIONS_VIEW_H

#include "analysis/recording/regions.h"
#include "cli/common/sheet.h"

/* Each is a new list, summed over ranks and threads. Regions come by falling gross time. */
json_t *regions_view_rows(const struct regions *regions);

/* Each path follows its caller, and has its `depth`. */
json_t *regions_view_paths(const struct regions *regions);

/* Prints nothing if there are none. */
void regions_view_print(const struct regions *regions, size_t most);

/* Unless `all`, paths under 1% of the regions' time are left out. */
void regions_view_print_paths(const struct regions *regions, bool all);

void regions_view_print_csv(const struct regions *regions, bool by_path);

#endif
