#include "core/files/table.h"

#include "core/files/document.h"
#include "core/files/table_index.h"

#include <stdlib.h>
#include <string.h>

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

static struct table_cost read_cost(const json_t *object)
{
    return (struct table_cost){
        .total_ns = {document_number(object, "cost_ns"), document_number(object, "low_ns"),
                     document_number(object, "high_ns")},
        .amortized_ns = document_estimate(object, "amortized_ns"),
        .before_ns = document_estimate(object, "before_ns"),
        .after_ns = document_estimate(object, "after_ns"),
        .inside_ns = document_number(object, "before_inside_ns") +
                     document_number(object, "after_inside_ns"),
        .record_ns = document_number(object, "record_ns"),
    };
}

static enum table_variant read_variant(const json_t *row)
{
    static const char *const names[] = {[VARIANT_PLAIN] = "",
                                        [VARIANT_SPLIT_COMMUNICATOR] = "split_communicator",
                                        [VARIANT_MANY_REQUESTS] = "many_requests",
                                        [VARIANT_PERSISTENT_REQUESTS] = "persistent_requests",
                                        [VARIANT_MANY_PERSISTENT_REQUESTS] =
                                            "many_persistent_requests",
                                        [VARIANT_NO_PEER] = "no_peer"};
    for (enum table_variant variant = VARIANT_PLAIN; variant <= VARIANT_NO_PEER; variant++)
        if (names[variant] && !strcmp(names[variant], document_text(row, "variant")))
            return variant;
    return VARIANT_UNKNOWN;
}

static int read_monitor(struct table_monitor *monitor, const json_t *object, struct error *error)
{
    const json_t *rows = json_object_get(object, "costs"), *row;
    monitor->object = object;
    if (!*table_monitor_name(monitor) || !json_is_array(rows))
        return error_set(error, "it needs \"monitor\" and \"costs\"");
    monitor->entries = calloc(json_array_size(rows) + 1, sizeof *monitor->entries);
    if (!monitor->entries)
        return error_set(error, "out of memory");
    json_array_foreach (rows, monitor->count, row) {
        struct table_entry *entry = &monitor->entries[monitor->count];
        *entry = (struct table_entry){
            .function = document_text(row, "function"),
            .ranks = document_number(row, "ranks"),
            .size_bytes = document_number(row, "bytes"),
            .variant = read_variant(row),
            .link = strcmp(document_text(row, "placement"), "other_host") ? TABLE_WITHIN_NODE
                                                                          : TABLE_BETWEEN_NODES,
            .position = monitor->count,
            .by_cache = {read_cost(row), read_cost(json_object_get(row, "cold"))},
        };
        if (!*entry->function || !(entry->ranks >= 1) || !(entry->size_bytes >= 0) ||
            isnan(entry->by_cache[TABLE_WARM].total_ns.value))
            return error_set(error,
                             "costs[%zu] needs \"function\", \"ranks\", \"bytes\" and \"cost_ns\"",
                             monitor->count);
        if (isnan(entry->by_cache[TABLE_COLD].total_ns.value)) {
            entry->by_cache[TABLE_COLD] = entry->by_cache[TABLE_WARM];
            entry->by_cache[TABLE_COLD].guessed = TABLE_GUESSED_CACHE;
        }
    }
    return table_index_create(monitor) ? 0 : error_set(error, "out of memory");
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
    json_array_foreach (json_object_get(table->document, "slowings"), index, item) {
        struct estimate percent = document_estimate(item, "slowing_percent");
        if (!(percent.low <= percent.value && percent.value <= percent.high &&
              percent.value > -100 && percent.high < 1e6))
            return error_set(
                error, "slowings[%zu] needs \"slowing_percent\" above -100, between its two bounds",
                index);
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
    for (size_t index = 0; index < table->monitor_count; index++) {
        table_index_destroy(&table->monitors[index]);
        free(table->monitors[index].entries);
    }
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
    const json_t *hosts = json_object_get(json_object_get(table->document, "conditions"), "hosts"),
                 *name;
    size_t index;
    json_array_foreach (hosts, index, name)
        if (json_is_string(name) && !strcmp(json_string_value(name), host))
            return true;
    /* One that was made from validations alone names none. */
    return json_is_array(hosts) && !json_array_size(hosts);
}

const struct table_monitor *table_find_monitor(const struct table *table, const char *name,
                                               struct error *error)
{
    const struct table_monitor *first = table->monitors, *end = first + table->monitor_count;
    for (const struct table_monitor *monitor = first; monitor < end; monitor++)
        if (!strcmp(table_monitor_name(monitor), name))
            return monitor;
    for (const struct table_monitor *monitor = first; monitor < end; monitor++)
        if (!strcmp(table_monitor_spec(monitor), name))
            return monitor;
    error_format(error, "the table has no monitor '%s'; it has", name);
    for (const struct table_monitor *monitor = first; monitor < end; monitor++)
        error_append(error, "%s '%s'", monitor == first ? "" : ",", table_monitor_name(monitor));
    return NULL;
}

const struct table_monitor *table_monitor_at(const struct table *table, size_t index)
{
    return index < table->monitor_count ? &table->monitors[index] : NULL;
}

const char *table_monitor_name(const struct table_monitor *monitor)
{
    return document_text(monitor->object, "monitor");
}

struct table_region table_region(const struct table_monitor *monitor)
{
    return (struct table_region){document_estimate(monitor->object, "region_ns"),
                                 document_estimate(monitor->object, "region_cold_ns"),
                                 document_estimate(monitor->object, "region_filtered_ns"),
                                 document_number(monitor->object, "region_record_ns")};
}

const char *table_monitor_spec(const struct table_monitor *monitor)
{
    /* Older tables say "none" for a tool that was linked into a driver. */
    const char *spec = document_text(monitor->object, "spec");
    return json_object_get(monitor->object, "driver") && !strcmp(spec, "none") ? "linked" : spec;
}

/* The path may hold blanks, as may the arguments that follow it. */
static bool runs_program(const char *command, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = command; length && (at = strstr(at, name)); at++)
        if ((at == command || at[-1] == '/') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

struct estimate table_slowing(const struct table *table, const char *monitor, const char *command,
                              unsigned ranks)
{
    const json_t *nearest = NULL, *row;
    size_t index;
    json_array_foreach (json_object_get(table->document, "slowings"), index, row)
        if ((!strcmp(document_text(row, "monitor"), monitor) ||
             !strcmp(document_text(row, "spec"), monitor)) &&
            runs_program(command, document_text(row, "program")) &&
            (!nearest || fabs(document_number(row, "ranks") - ranks) <=
                             fabs(document_number(nearest, "ranks") - ranks)))
            nearest = row;
    struct estimate percent = document_estimate(nearest, "slowing_percent");
    return (struct estimate){percent.value / 100, percent.low / 100, percent.high / 100};
}

struct table_burden table_burden(const struct table_monitor *monitor, unsigned ranks)
{
    const json_t *nearest = NULL, *row;
    size_t index;
    json_array_foreach (json_object_get(monitor->object, "burdens"), index, row)
        if (!nearest || fabs(document_number(row, "ranks") - ranks) <
                            fabs(document_number(nearest, "ranks") - ranks))
            nearest = row;
    return (struct table_burden){
        .disk_per_call_bytes = document_estimate(nearest, "disk_per_call_bytes"),
        .interrupted_percent = document_estimate(nearest, "interrupted_percent"),
        .init_s = document_estimate(nearest, "init_s"),
        .finalize_s = document_estimate(nearest, "finalize_s"),
    };
}

struct table_overhead table_overhead(const struct table_monitor *monitor, const char *op,
                                     unsigned ranks)
{
    const json_t *best = NULL, *row;
    size_t index;
    json_array_foreach (json_object_get(monitor->object, "overheads"), index, row) {
        if (strcmp(document_text(row, "op"), op) != 0)
            continue;
        double nearer = fabs(document_number(best, "ranks") - ranks) -
                        fabs(document_number(row, "ranks") - ranks);
        if (!best || nearer > 0 ||
            (nearer == 0 && document_count(row, "bytes") < document_count(best, "bytes")))
            best = row;
    }
    return (struct table_overhead){document_number(best, "overhead_ns"),
                                   document_number(best, "amortized_ns"),
                                   document_count(best, "bytes")};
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
