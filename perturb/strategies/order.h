/* Where intercepted calls note their outcomes. With no order in the stack, these do nothing. */
#ifndef MPITARE_PERTURB_STRATEGIES_ORDER_H
#define MPITARE_PERTURB_STRATEGIES_ORDER_H

#include "core/base/outcomes.h"

#include <stdbool.h>

#pragma GCC visibility push(hidden)
extern bool order_is_on;

/* `ordinal` counts the rank's wildcard operations in the order of posting. */
void order_note_source(uint64_t ordinal, int source);
void order_note_poll(bool found);
void order_note_index(int index, bool is_last);
void order_note_flags(enum outcome_flags flags);
#pragma GCC visibility pop

#endif
