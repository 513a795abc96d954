/* The text of `compare`: the answer first, on one screen. */
#ifndef MPITARE_CLI_OVERHEAD_VERDICT_H
#define MPITARE_CLI_OVERHEAD_VERDICT_H

#include "analysis/overhead/comparison.h"
#include "cli/common/sheet.h"

enum verdict_length {
    VERDICT_BRIEF, /* one table, and then the answer */
    VERDICT_SCREEN,
    VERDICT_FULL, /* to go before a list of every cell */
};

void verdict_print_ranking(const struct view *view, enum verdict_length length);

/* Its opening lines as `answer`, its `places`, and its `first` and `second` cell. */
json_t *verdict_describe_ranking(const struct view *view);

#endif
