#include "analysis/overhead/rows.h"

#include "core/files/document.h"

json_t *rows_cell_identity(const struct cell *cell)
{
    json_t *row = json_deep_copy(account_identity(cell->account));
    document_set_number(row, "bare_ns", cell->bare_ns);
    return row;
}

#include <string.h>

static void copy_estimate(json_t *row, const json_t *account, const char *name)
{
    document_set_estimate(row, name, account_estimate(account, name));
}

static struct estimate percent_of(struct estimate cost_ns, double bare_ns)
{
    return (struct estimate){100 * cost_ns.value / bare_ns, 100 * cost_ns.low / bare_ns,
                             100 * cost_ns.high / bare_ns};
}

json_t *rows_overhead(const struct cell *cell)
{
    const json_t *account = cell->account;
    json_t *row = rows_cell_identity(cell);
    struct estimate typical = stats_interval(cell->typical_ns, STATS_CONFIDENCE);
    struct estimate amortized = stats_interval(cell->amortized_ns, STATS_CONFIDENCE);
    document_set_number(row, "overhead_ns", typical.value);
    document_set_number(row, "low_ns", typical.low);
    document_set_number(row, "high_ns", typical.high);
    document_set_estimate(row, "overhead_percent", percent_of(typical, cell->bare_ns));
    document_set_estimate(row, "amortized_ns", amortized);
    document_set_estimate(row, "amortized_percent", percent_of(amortized, cell->bare_ns));
    copy_estimate(row, account, "tail_ns");
    document_set_number(row, "longest_ns", account_quantile(account, "longest_ns", 1));
    document_set_number(row, "bare_longest_ns", account_quantile(account, "bare_longest_ns", 1));
    document_set_number(row, "floor_ns", cell->floor_ns);
    json_object_set_new(row, "paired", json_boolean(cell->paired));
    document_set_count(row, "launches", account_count(account, "bare_ns"));
    static const char *const occasional[] = {"floor_ratio", "amortized_floor_ratio",
                                             "overlap_percent", "bare_overlap_percent", NULL};
    for (const char *const *name = occasional; *name; name++)
        if (account_count(account, *name))
            copy_estimate(row, account, *name);
    static const char *const counted[] = {"pairs", "preempted", "late_starts", NULL};
    for (const char *const *name = counted; *name; name++)
        if (account_count(account, *name))
            document_set_count(row, *name,
                               (size_t)llround(fabs(account_mean(account, *name)) *
                                               (double)account_count(account, *name)));
    return row;
}

json_t *rows_fits(const struct survey *survey)
{
    const char *key;
    json_t *rows = json_array(), *account;
    json_object_foreach (survey->fits, key, account) {
        json_t *row = json_deep_copy(account_identity(account));
        copy_estimate(row, account, "fixed_ns");
        copy_estimate(row, account, "per_byte_ns");
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *rows_burdens(const struct survey *survey)
{
    static const char *const between_launches[] = {"interrupted_percent", "threads_ns",   "init_s",
                                                   "finalize_s",          "memory_bytes", NULL};
    const char *key;
    json_t *rows = json_array(), *account;
    json_object_foreach (survey->burdens, key, account) {
        json_t *row = json_deep_copy(account_identity(account));
        const char *monitor = document_text(row, "monitor");
        for (const char *const *name = between_launches; *name; name++) {
            struct stats_summary excess =
                survey_burden(survey, monitor, document_count(row, "ranks"), *name);
            document_set_estimate(row, *name,
                                  !strcmp(monitor, SURVEY_CONTROL)
                                      ? ESTIMATE_UNKNOWN
                                      : stats_interval(excess, STATS_CONFIDENCE));
        }
        copy_estimate(row, account, "eviction_ns");
        copy_estimate(row, account, "disk_per_call_bytes");
        copy_estimate(row, account, "floor_ns");
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *rows_keys(const json_t *object)
{
    const char *key;
    json_t *keys = json_array(), *value;
    json_object_foreach ((json_t *)object, key, value)
        json_array_append_new(keys, json_string(key));
    return keys;
}

json_t *rows_costs(const json_t *table)
{
    json_t *rows = json_array(), *monitor, *cost;
    size_t monitor_index, index;
    json_array_foreach (json_object_get(table, "monitors"), monitor_index, monitor)
        json_array_foreach (json_object_get(monitor, "costs"), index, cost) {
            const json_t *cold = json_object_get(cost, "cold");
            json_t *row = json_copy(cost);
            json_object_set(row, "monitor", json_object_get(monitor, "monitor"));
            document_set_estimate(row, "cold_ns",
                                  (struct estimate){document_number(cold, "cost_ns"),
                                                    document_number(cold, "low_ns"),
                                                    document_number(cold, "high_ns")});
            json_array_append_new(rows, row);
        }
    return rows;
}
