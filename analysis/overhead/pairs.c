#include "analysis/overhead/pairs.h"

#include "analysis/stats/stats.h"
#include "core/files/document.h"

#include <stdbool.h>
#include <stdlib.h>

enum series {
    BARE,
    MONITORED,
    FLOOR,
    DIFFERENCE,
    SERIES_COUNT,
};

static bool read_times(const json_t *times, size_t count, double operations, double *values)
{
    for (size_t index = 0; index < count; index++) {
        const json_t *time = json_array_get(times, index);
        if (!json_is_number(time))
            return false;
        values[index] = json_number_value(time) / operations;
    }
    return json_array_size(times) == count;
}

/* Before any series is sorted. `preempted` rises. */
static void take_means(const json_t *preempted, double *const series[SERIES_COUNT],
                       struct pairs *pairs)
{
    double bare_ns = 0, monitored_ns = 0;
    for (size_t index = 0; index < pairs->count; index++) {
        const json_t *next = json_array_get(preempted, pairs->preempted_count);
        if (next && json_integer_value(next) == (json_int_t)index) {
            pairs->preempted_count++;
        } else {
            bare_ns += series[BARE][index];
            monitored_ns += series[MONITORED][index];
        }
    }
    double kept = (double)(pairs->count - pairs->preempted_count);
    pairs->bare_mean_ns = kept > 0 ? bare_ns / kept : NAN;
    pairs->monitored_mean_ns = kept > 0 ? monitored_ns / kept : NAN;
    pairs->amortized_ns = pairs->monitored_mean_ns - pairs->bare_mean_ns;
}

int pairs_reduce(const json_t *samples, struct pairs *pairs, struct error *error)
{
    const json_t *bare = json_object_get(samples, "bare_ns");
    const json_t *floor = json_object_get(samples, "floor_ns");
    size_t count = json_array_size(bare);
    double operations = fmax(document_number(samples, "repetitions"), 1) *
                        fmax(document_number(samples, "units"), 1);
    double *values = calloc(SERIES_COUNT * count + 1, sizeof *values);
    if (!values)
        return error_set(error, "out of memory");
    double *const series[SERIES_COUNT] = {values, values + count, values + 2 * count,
                                          values + 3 * count};
    if (!json_is_array(bare) || !read_times(bare, count, operations, series[BARE]) ||
        !read_times(json_object_get(samples, "monitored_ns"), count, operations,
                    series[MONITORED]) ||
        (floor && !read_times(floor, count, operations, series[FLOOR]))) {
        free(values);
        return error_set(error, "bare_ns and monitored_ns must be lists of as many numbers");
    }
    *pairs = (struct pairs){.count = count};
    take_means(json_object_get(samples, "preempted"), series, pairs);
    for (size_t index = 0; index < count; index++) {
        series[DIFFERENCE][index] = series[MONITORED][index] - series[BARE][index];
        series[FLOOR][index] -= series[BARE][index];
    }
    pairs->bare_ns = stats_median(series[BARE], count);
    pairs->monitored_ns = stats_median(series[MONITORED], count);
    pairs->typical_ns = stats_median(series[DIFFERENCE], count);
    pairs->midmean_ns = stats_midmean(series[DIFFERENCE], count);
    pairs->floor_ns = floor ? stats_median(series[FLOOR], count) : NAN;
    free(values);
    return 0;
}
