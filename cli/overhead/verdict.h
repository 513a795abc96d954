/* The text of `compare`: the answer first, on one screen. */
#ifndef MPITARE_CLI_OVERHEAD_VERDICT_H
#define MPITARE_CLI_OVERHEAD_VERDICT_H

#include "analysis/overhead/survey.h"
#include "cli/common/sheet.h"

/* The cells that the user chose, from one survey. */
struct view {
    const struct survey *survey;
    struct cell *cells;
    size_t count;
};

void verdict_print_ranking(const struct view *view);

/* Its opening lines as `answer`, the `monitors` in its order, and its `first` and `second` cell. */
json_t *verdict_describe_ranking(const struct view *view);

/* A row for each cell; `title` heads the typical figure. */
void verdict_print_cells(const struct view *view, const struct cell *cells, size_t count,
                         const char *title);

#endif
