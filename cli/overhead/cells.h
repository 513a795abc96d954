/* A monitor's cost for one operation, size and placement, in words. */
#ifndef MPITARE_CLI_OVERHEAD_CELLS_H
#define MPITARE_CLI_OVERHEAD_CELLS_H

#include "analysis/overhead/comparison.h"
#include "cli/common/sheet.h"

/* "21.4 ns", or "< 35.0 ns" if the interval holds zero, or "21.4 ns?" if there is none. */
struct sheet_words spell_tersely(struct estimate estimate, enum sheet_unit unit);

/* "21.4 ±0.3 ns". */
struct sheet_words spell_cost(struct stats_summary summary);

/* Whether it stands out from the noise: "yes", "no" or "no interval". */
const char *spell_realness(struct stats_summary summary);

/* "pingpong 8 B", with the ranks and the placement where the view has several. */
json_t *name_cell(const struct view *view, const struct cell *cell);

/* A row for each cell; `title` heads the typical figure. */
void cells_print(const struct view *view, const struct cell *cells, size_t count,
                 const char *title);

#endif
