/* Each function's calls and times, as they are added up. */
#ifndef MPITARE_ANALYSIS_CORRECT_FUNCTION_SUMS_H
#define MPITARE_ANALYSIS_CORRECT_FUNCTION_SUMS_H

#include "analysis/correct/correct.h"
#include "analysis/workers/total.h"
#include "core/base/array.h"

/* By the recording's numbers. All zero is empty, and the caller frees `items`. */
struct function_totals {
    struct function_total {
        struct total gross, net;
        uint64_t calls;
        bool outside_run;
    } * items;
    size_t capacity;
    bool out_of_memory;
};

static inline struct function_total *function_sums_find(struct function_totals *sums,
                                                        uint32_t number)
{
    if (number < sums->capacity ||
        array_reserve(&sums->items, &sums->capacity, number, sizeof *sums->items))
        return &sums->items[number];
    sums->out_of_memory = true;
    return NULL;
}

static inline void function_sums_add(struct function_totals *sums, uint32_t number, uint64_t calls,
                                     double gross_ns, double net_ns)
{
    struct function_total *function = function_sums_find(sums, number);
    if (!function)
        return;
    function->calls += calls;
    total_add(&function->gross, gross_ns);
    total_add(&function->net, net_ns);
}

/* Each worker gets the sums of all. */
int function_sums_share(struct function_totals *sums, struct recording *recording,
                        struct error *error);

/* Gives the correction its functions, and its count of calls. */
int function_sums_list(const struct function_totals *sums, const struct recording *recording,
                       struct correction *correction, struct error *error);

#endif
