#include "core/files/table.h"

#include "core/files/document.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    const char *function;
    double ranks;
    double size_bytes;
    bool between_nodes;
    struct table_cost by_cache[2];
};

struct table_monitor {
    const char *label;
    const char *spec;
    size_t count;
    struct entry *entries; /* by function, ranks, link and size */
    struct table_cost stand_ins[2];
};

struct transfer {
    double size_bytes;
    struct estimate time_ns;
};

struct link {
    struct table_network network;
    size_t count;
    struct transfer *transfers; /* by size */
};

struct table {
    json_t *document;
    struct table_conditions conditions;
    size_t monitor_count;
    struct table_monitor *monitors;
    struct link links[2];
};

static int order(double first, double second)
{
    return (first > second) - (first < second);
}

static int compare_series(const struct entry *first, const struct entry *second)
{
    int result = strcmp(first->function, second->function);
    result = result ? result : order(first->ranks, second->ranks);
    return result ? result : first->between_nodes - second->between_nodes;
}

static int compare_entries(const void *first, const void *second)
{
    const struct entry *one = first, *other = second;
    int result = compare_series(one, other);
    return result ? result : order(one->size_bytes, other->size_bytes);
}

static int compare_costs(const void *first, const void *second)
{
    const struct table_cost *one = first, *other = second;
    return order(one->total_ns.value, other->total_ns.value);
}

static struct table_cost read_cost(const json_t *object, const json_t *row)
{
    return (struct table_cost){
        .total_ns = {document_number(object, "cost_ns"), document_number(object, "low_ns"),
                     document_number(object, "high_ns")},
        .amortized_ns = document_estimate(object, "amortized_ns"),
        .before_ns = document_estimate(object, "before_ns"),
        .after_ns = document_estimate(object, "after_ns"),
        .before_inside_ns = document_number(object, "before_inside_ns"),
        .after_inside_ns = document_number(object, "after_inside_ns"),
        .gauged = !strcmp(document_text(row, "method"), "gauge"),
    };
}

static void widen(struct estimate *estimate, struct estimate other)
{
    estimate->low = fmin(estimate->low, other.low);
    estimate->high = fmax(estimate->high, other.high);
}

/* The middle of all series' smallest sizes, with an interval that holds them all. */
static int choose_stand_in(struct table_monitor *monitor, enum table_cache cache)
{
    struct table_cost *costs = calloc(monitor->count + 1, sizeof *costs);
    size_t count = 0;
    if (!costs)
        return -1;
    for (const struct entry *entry = monitor->entries; entry < monitor->entries + monitor->count;
         entry++)
        if (entry == monitor->entries || compare_series(entry - 1, entry))
            costs[count++] = entry->by_cache[cache];
    qsort(costs, count, sizeof *costs, compare_costs);
    struct table_cost *stand_in = &monitor->stand_ins[cache];
    *stand_in = costs[count / 2];
    stand_in->match = TABLE_OTHER_FUNCTION;
    for (size_t index = 0; index < count; index++) {
        widen(&stand_in->total_ns, costs[index].total_ns);
        widen(&stand_in->amortized_ns, costs[index].amortized_ns);
        widen(&stand_in->before_ns, costs[index].before_ns);
        widen(&stand_in->after_ns, costs[index].after_ns);
    }
    free(costs);
    return 0;
}

static int read_monitor(struct table_monitor *monitor, const json_t *object, struct error *error)
{
    const json_t *rows = json_object_get(object, "costs"), *row;
    monitor->label = document_text(object, "monitor");
    monitor->spec = document_text(object, "spec");
    if (!*monitor->label || !json_is_array(rows))
        return error_set(error, "it needs \"monitor\" and \"costs\"");
    monitor->entries = calloc(json_array_size(rows) + 1, sizeof *monitor->entries);
    if (!monitor->entries)
        return error_set(error, "out of memory");
    json_array_foreach (rows, monitor->count, row) {
        struct entry *entry = &monitor->entries[monitor->count];
        *entry = (struct entry){
            .function = document_text(row, "function"),
            .ranks = document_number(row, "ranks"),
            .size_bytes = document_number(row, "bytes"),
            .between_nodes = !strcmp(document_text(row, "placement"), "other_host"),
            .by_cache = {read_cost(row, row), read_cost(json_object_get(row, "cold"), row)},
        };
        if (!*entry->function || !(entry->ranks >= 1) || !(entry->size_bytes >= 0) ||
            isnan(entry->by_cache[TABLE_WARM].total_ns.value))
            return error_set(error,
                             "costs[%zu] needs \"function\", \"ranks\", \"bytes\" and \"cost_ns\"",
                             monitor->count);
        if (isnan(entry->by_cache[TABLE_COLD].total_ns.value)) {
            entry->by_cache[TABLE_COLD] = entry->by_cache[TABLE_WARM];
            entry->by_cache[TABLE_COLD].match = TABLE_EXTRAPOLATED;
        }
    }
    qsort(monitor->entries, monitor->count, sizeof *monitor->entries, compare_entries);
    if (choose_stand_in(monitor, TABLE_WARM) < 0 || choose_stand_in(monitor, TABLE_COLD) < 0)
        return error_set(error, "out of memory");
    return 0;
}

static int read_link(struct link *link, const json_t *object, struct error *error)
{
    const json_t *rows = json_object_get(object, "transfers"), *row;
    link->network = (struct table_network){
        .latency_ns = document_estimate(object, "latency_ns"),
        .send_overhead_ns = document_estimate(object, "send_overhead_ns"),
        .receive_overhead_ns = document_estimate(object, "receive_overhead_ns"),
        .gap_ns = document_estimate(object, "gap_ns"),
        .byte_gap_ns = document_estimate(object, "byte_gap_ns"),
        .eager_limit_bytes = document_number(object, "eager_limit_bytes"),
    };
    link->transfers = calloc(json_array_size(rows) + 1, sizeof *link->transfers);
    if (!link->transfers)
        return error_set(error, "out of memory");
    double previous_bytes = -1;
    json_array_foreach (rows, link->count, row) {
        struct transfer *transfer = &link->transfers[link->count];
        *transfer =
            (struct transfer){document_number(row, "bytes"), document_estimate(row, "time_ns")};
        if (!(transfer->size_bytes > previous_bytes) || isnan(transfer->time_ns.value))
            return error_set(error,
                             "transfers[%zu] needs \"time_ns\", and \"bytes\" in rising order",
                             link->count);
        previous_bytes = transfer->size_bytes;
    }
    return 0;
}

static int read_parts(struct table *table, struct error *error)
{
    const json_t *conditions = json_object_get(table->document, "conditions");
    const json_t *monitors = json_object_get(table->document, "monitors"), *item;
    table->conditions = (struct table_conditions){
        .mpi_library = document_text(conditions, "mpi_library"),
        .processor = document_text(conditions, "processor"),
        .timer = document_text(conditions, "timer"),
        .floor_ns = document_number(conditions, "floor_ns"),
    };
    if (!json_is_array(monitors))
        return error_set(error, "it has no list of \"monitors\"");
    table->monitors = calloc(json_array_size(monitors) + 1, sizeof *table->monitors);
    if (!table->monitors)
        return error_set(error, "out of memory");
    size_t index;
    json_array_foreach (monitors, index, item)
        if (read_monitor(&table->monitors[table->monitor_count++], item, error) < 0)
            return error_prefix(error, "monitors[%zu]", index);
    json_array_foreach (json_object_get(table->document, "network"), index, item) {
        struct link *link = &table->links[!strcmp(document_text(item, "placement"), "other_host")];
        if (!link->transfers && read_link(link, item, error) < 0)
            return error_prefix(error, "network[%zu]", index);
    }
    return 0;
}

struct table *table_read(const char *path, struct error *error)
{
    struct table *table = calloc(1, sizeof *table);
    if (!table) {
        error_format(error, "out of memory");
        return NULL;
    }
    table->document = document_read(path, TABLE_FORMAT, error);
    if (table->document && read_parts(table, error) == 0)
        return table;
    if (table->document)
        error_format_place(error, "%s is damaged", path);
    error_append(error, "; 'mpitare table RESULTS -o FILE' writes a table");
    table_destroy(table);
    return NULL;
}

void table_destroy(struct table *table)
{
    if (!table)
        return;
    for (size_t index = 0; index < table->monitor_count; index++)
        free(table->monitors[index].entries);
    free(table->monitors);
    free(table->links[TABLE_WITHIN_NODE].transfers);
    free(table->links[TABLE_BETWEEN_NODES].transfers);
    json_decref(table->document);
    free(table);
}

const struct table_conditions *table_conditions(const struct table *table)
{
    return &table->conditions;
}

bool table_has_host(const struct table *table, const char *host)
{
    const json_t *conditions = json_object_get(table->document, "conditions"), *name;
    size_t index;
    json_array_foreach (json_object_get(conditions, "hosts"), index, name)
        if (json_is_string(name) && !strcmp(json_string_value(name), host))
            return true;
    return false;
}

const struct table_monitor *table_find_monitor(const struct table *table, const char *name,
                                               struct error *error)
{
    const struct table_monitor *first = table->monitors, *end = first + table->monitor_count;
    for (const struct table_monitor *monitor = first; monitor < end; monitor++)
        if (!strcmp(monitor->label, name))
            return monitor;
    for (const struct table_monitor *monitor = first; monitor < end; monitor++)
        if (!strcmp(monitor->spec, name))
            return monitor;
    error_format(error, "the table has no monitor '%s'; it has", name);
    for (const struct table_monitor *monitor = first; monitor < end; monitor++)
        error_append(error, "%s '%s'", monitor == first ? "" : ",", monitor->label);
    return NULL;
}

static double mix(double first, double second, double share)
{
    return first + (second - first) * share;
}

static struct estimate mix_estimates(struct estimate first, struct estimate second, double share)
{
    return (struct estimate){mix(first.value, second.value, share),
                             mix(first.low, second.low, share),
                             mix(first.high, second.high, share)};
}

static struct table_cost mix_costs(const struct table_cost *first, const struct table_cost *second,
                                   double share)
{
    return (struct table_cost){
        .total_ns = mix_estimates(first->total_ns, second->total_ns, share),
        .amortized_ns = mix_estimates(first->amortized_ns, second->amortized_ns, share),
        .before_ns = mix_estimates(first->before_ns, second->before_ns, share),
        .after_ns = mix_estimates(first->after_ns, second->after_ns, share),
        .before_inside_ns = mix(first->before_inside_ns, second->before_inside_ns, share),
        .after_inside_ns = mix(first->after_inside_ns, second->after_inside_ns, share),
        .gauged = first->gauged && second->gauged,
        .match = first->match || second->match ? TABLE_EXTRAPOLATED : TABLE_INTERPOLATED,
    };
}

bool table_cost(const struct table_monitor *monitor, const char *function, unsigned ranks,
                uint64_t size_bytes, enum table_cache cache, struct table_cost *cost)
{
    const struct entry *end = monitor->entries + monitor->count, *below = NULL;
    for (const struct entry *entry = monitor->entries; entry < end; entry++)
        if (!strcmp(entry->function, function) &&
            (!below || fabs(entry->ranks - ranks) < fabs(below->ranks - ranks)))
            below = entry;
    if (!below) {
        *cost = monitor->stand_ins[cache];
        return monitor->count > 0;
    }
    double size = (double)size_bytes;
    const struct entry *above = below + 1;
    while (above < end && !compare_series(below, above) && above->size_bytes <= size)
        below = above++;
    *cost = below->by_cache[cache];
    if (size > below->size_bytes && above < end && !compare_series(below, above))
        *cost = mix_costs(&below->by_cache[cache], &above->by_cache[cache],
                          (size - below->size_bytes) / (above->size_bytes - below->size_bytes));
    else if (size != below->size_bytes)
        cost->match = TABLE_EXTRAPOLATED;
    return true;
}

const struct table_network *table_network(const struct table *table, enum table_link link)
{
    return table->links[link].transfers ? &table->links[link].network : NULL;
}

struct estimate table_transfer_ns(const struct table *table, enum table_link link,
                                  uint64_t size_bytes)
{
    const struct link *measured = &table->links[link];
    if (!measured->count)
        return ESTIMATE_UNKNOWN;
    double size = (double)size_bytes;
    const struct transfer *below = measured->transfers, *last = below + measured->count - 1;
    while (below < last && below[1].size_bytes <= size)
        below++;
    if (size <= below->size_bytes)
        return below->time_ns;
    double extra_bytes = size - below->size_bytes;
    if (below < last)
        return mix_estimates(below->time_ns, below[1].time_ns,
                             extra_bytes / (below[1].size_bytes - below->size_bytes));
    struct estimate each = measured->network.byte_gap_ns;
    return (struct estimate){last->time_ns.value + extra_bytes * each.value,
                             last->time_ns.low + extra_bytes * each.low,
                             last->time_ns.high + extra_bytes * each.high};
}
