/* Whether a monitor shifts a program's orders. */
#ifndef MPITARE_ANALYSIS_VALIDATION_SHIFT_H
#define MPITARE_ANALYSIS_VALIDATION_SHIFT_H

#include "analysis/order/orders.h"

/* The verdict on `count` launches of each kind, in a few words. With too few, `shift` is NaN. */
const char *shift_judge(struct order *const *bare, struct order *const *monitored, size_t count,
                        struct order_shift *shift);

#endif
