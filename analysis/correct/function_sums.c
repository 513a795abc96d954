#include "analysis/correct/function_sums.h"

#include "analysis/recording/sharing.h"

#include <stdlib.h>

int function_sums_share(struct function_totals *sums, struct recording *recording,
                        struct error *error)
{
    struct workers *workers = recording->workers;
    for (uint32_t number = 0; number < sums->capacity; number++) {
        if (!sums->items[number].calls)
            continue;
        recording_put_function(recording, &workers->common, number);
        PARCEL_PUT(&workers->common, sums->items[number]);
    }
    if (workers_share(workers, error))
        return -1;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        for (struct delivery *delivery = &workers->incoming[worker];
             worker != workers->own && delivery_has_more(delivery);) {
            uint32_t number;
            struct function_total other, *function;
            if (recording_take_function(recording, delivery, &number, error))
                return -1;
            DELIVERY_TAKE(delivery, other);
            if (!(function = function_sums_find(sums, number)))
                return error_set(error, "out of memory");
            function->calls += other.calls;
            total_merge(&function->gross, &other.gross);
            total_merge(&function->net, &other.net);
        }
    return 0;
}

static int compare_functions(const void *left, const void *right)
{
    const struct corrected_function *a = left, *b = right;
    double a_s = fmax(a->gross_s, 0), b_s = fmax(b->gross_s, 0);
    if (a->outside_run != b->outside_run)
        return a->outside_run - b->outside_run;
    if (a_s != b_s)
        return a_s > b_s ? -1 : 1;
    return a->calls != b->calls ? (a->calls > b->calls ? -1 : 1) : strcmp(a->name, b->name);
}

int function_sums_list(const struct function_totals *sums, const struct recording *recording,
                       struct correction *correction, struct error *error)
{
    correction->functions = calloc(sums->capacity + 1, sizeof *correction->functions);
    if (sums->out_of_memory || !correction->functions)
        return error_set(error, "out of memory");
    for (uint32_t number = 0; number < sums->capacity; number++) {
        const struct function_total *function = &sums->items[number];
        correction->calls += function->calls;
        if (function->calls)
            correction->functions[correction->function_count++] = (struct corrected_function){
                recording_function(recording, number)->name, function->calls,
                total_ns(&function->gross) * SECONDS, total_ns(&function->net) * SECONDS,
                function->outside_run};
    }
    qsort(correction->functions, correction->function_count, sizeof *correction->functions,
          compare_functions);
    return 0;
}
