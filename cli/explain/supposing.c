#include "cli/explain/supposing.h"

#include "core/base/array.h"
#include "core/base/quantity.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MOST_FACTOR 1e6

int supposing_parse_latency(const char *text, double *latency_s, struct error *error)
{
    static const struct quantity_unit units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6},
                                                 {"ms", 1e-3}, {"s", 1},     {0}};
    *latency_s = quantity_measure(text, units);
    return *latency_s >= 0 && *latency_s <= 10
               ? 0
               : error_set(error,
                           "'%.100s' is not a time of up to 10 s with its unit, such "
                           "as 800ns, 1.5us or 2ms",
                           text);
}

int supposing_parse_bandwidth(const char *text, double *bytes_per_s, struct error *error)
{
    static const struct quantity_unit units[] = {
        {"B/s", 1},          {"kB/s", 1e3},     {"MB/s", 1e6},
        {"GB/s", 1e9},       {"TB/s", 1e12},    {"KiB/s", 0x1p10},
        {"MiB/s", 0x1p20},   {"GiB/s", 0x1p30}, {"Mbit/s", 1e6 / 8},
        {"Gbit/s", 1e9 / 8}, {"Mb/s", 1e6 / 8}, {"Gb/s", 1e9 / 8},
        {"Mbps", 1e6 / 8},   {"Gbps", 1e9 / 8}, {0},
    };
    *bytes_per_s = quantity_measure(text, units);
    return *bytes_per_s >= 1
               ? 0
               : error_set(error,
                           "'%.100s' is not a bandwidth with its unit, such as 500MB/s, 12GiB/s or "
                           "100Gbit/s",
                           text);
}

static int parse_factor(const char *text, double *factor, struct error *error)
{
    static const struct quantity_unit units[] = {{"", 1}, {"x", 1}, {0}};
    *factor = quantity_measure(text, units);
    return *factor >= 1 / MOST_FACTOR && *factor <= MOST_FACTOR
               ? 0
               : error_set(error, "'%.100s' is not a speed such as 2 (twice as fast) or 0.5", text);
}

int supposing_parse_faster(const char *text, struct faster_rank *faster, struct error *error)
{
    char rank[32];
    size_t length = strcspn(text, ":");
    if (!text[length] || length >= sizeof rank)
        return error_set(error, "'%.100s' is not RANK:FACTOR, such as 3:1.5", text);
    snprintf(rank, sizeof rank, "%.*s", (int)length, text);
    uint64_t number = 0;
    if (quantity_parse_count(rank, 0, RECORDING_MAX_RANKS - 1, &number, error))
        return error_prefix(error, "the rank");
    faster->rank = (uint32_t)number;
    return parse_factor(text + length + 1, &faster->factor, error);
}

/* Only these can stand in a host file and mean nothing else to a launcher. */
static bool is_host_name(const char *name)
{
    const char *rest = name;
    while (isalnum((unsigned char)*rest) || (*rest && rest > name && strchr(".-_", *rest)))
        rest++;
    return rest > name && !*rest;
}

static int parse_host(char *text, const struct host_list *hosts, struct host *host,
                      struct error *error)
{
    const char *name = strsep(&text, ":"), *slots = strsep(&text, ":");
    uint64_t count = 1;
    *host = (struct host){name, 1, 1};
    if (!is_host_name(name))
        return error_set(error, "'%.100s' is not a host's name; write NAME:SLOTS:SPEED,...", name);
    for (size_t index = 0; index < hosts->count; index++)
        if (!strcasecmp(hosts->items[index].name, name))
            return error_set(error, "%.100s is named twice; write NAME:SLOTS:SPEED once", name);
    if (slots && quantity_parse_count(slots, 1, RECORDING_MAX_RANKS, &count, error))
        return error_prefix(error, "the slots of %.100s", name);
    host->slots = (uint32_t)count;
    return text && parse_factor(text, &host->speed, error) ? error_prefix(error, "%.100s", name)
                                                           : 0;
}

int supposing_parse_hosts(char *text, struct host_list *hosts, struct error *error)
{
    static const char separators[] = ", \t\r\n";
    char *rest;
    for (char *item = strtok_r(text, separators, &rest); item;
         item = strtok_r(NULL, separators, &rest)) {
        if (hosts->count == ALLOCATION_MAX_RANKS)
            return error_set(error, "there may be at most %d hosts", ALLOCATION_MAX_RANKS);
        if (!array_reserve(&hosts->items, &hosts->capacity, hosts->count, sizeof *hosts->items))
            return error_set(error, "out of memory");
        if (parse_host(item, hosts, &hosts->items[hosts->count], error))
            return -1;
        hosts->count++;
    }
    return hosts->count ? 0 : error_set(error, "name at least one host, as NAME:SLOTS:SPEED");
}
