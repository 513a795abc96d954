#include "analysis/validation/shift.h"

#include <math.h>

#define SIGNIFICANT 0.05

enum {
    FEWEST_LAUNCHES = 4,
};

const char *shift_judge(struct order *const *bare, struct order *const *monitored, size_t count,
                        struct order_shift *shift)
{
    *shift = count < FEWEST_LAUNCHES ? (struct order_shift){NAN, NAN, NAN, NAN}
                                     : order_test_shift(bare, monitored, count);
    size_t item_count = 0;
    for (size_t launch = 0; launch < count; launch++)
        item_count += bare[launch]->item_count + monitored[launch]->item_count;
    if (isnan(shift->p_value))
        return "too few launches";
    if (!item_count)
        return "nothing left to chance";
    if (shift->between == 0)
        return "always the same";
    return shift->p_value <= SIGNIFICANT ? "shifted" : "no shift seen";
}
