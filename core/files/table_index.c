/* Looking up a cost, by the rule in docs/table-format.md. */
#include "core/files/table_index.h"

#include <stdlib.h>
#include <string.h>

/* The entries of one function, variant, link and number of ranks, by size. */
struct table_series {
    const struct table_entry *entries;
    const double *sizes_bytes;
    size_t count;
    double ranks;
};

/* The series that answer one kind of query, by ranks. */
struct choice {
    const struct table_series *series;
    size_t count;
    unsigned guessed;
};

/* A name's length, and its first and last 8 bytes: all of it, unless it is longer than 16. */
struct name_key {
    size_t length;
    uint64_t head, tail;
};

struct table_function {
    const char *name; /* NULL in a free slot */
    struct name_key key;
    struct choice choices[2][2]; /* by no_peer and link */
};

static int order(double first, double second)
{
    return (first > second) - (first < second);
}

static int compare_kinds(const struct table_entry *one, const struct table_entry *other)
{
    int result = strcmp(one->function, other->function);
    result = result ? result : order(one->variant, other->variant);
    return result ? result : order(one->link, other->link);
}

static int compare_series(const struct table_entry *one, const struct table_entry *other)
{
    int result = compare_kinds(one, other);
    return result ? result : order(one->ranks, other->ranks);
}

static int compare_entries(const void *first, const void *second)
{
    const struct table_entry *one = first, *other = second;
    int result = compare_series(one, other);
    result = result ? result : order(one->size_bytes, other->size_bytes);
    return result ? result : order((double)one->position, (double)other->position);
}

static int compare_costs(const void *first, const void *second)
{
    const struct table_cost *one = first, *other = second;
    return order(one->total_ns.value, other->total_ns.value);
}

static inline struct name_key key_of(const char *name)
{
    size_t length = strlen(name);
    uint64_t head = 0, tail = 0;
    if (length >= sizeof head) {
        memcpy(&head, name, sizeof head);
        memcpy(&tail, name + length - sizeof tail, sizeof tail);
    } else {
        for (size_t at = 0; at < length; at++)
            tail = tail << 8 | (unsigned char)name[at];
    }
    return (struct name_key){length, head, tail};
}

/* The name's slot, which is free if the monitor has no such function. */
static inline struct table_function *find_slot(const struct table_monitor *monitor,
                                               const char *name)
{
    struct name_key key = key_of(name);
    uint64_t hash = key.head * 0xbf58476d1ce4e5b9U + (key.tail ^ key.tail >> 32) + key.length;
    for (size_t at = (hash * 0x9e3779b97f4a7c15U) >> 40;; at++) {
        struct table_function *slot = &monitor->functions[at & monitor->function_mask];
        if (!slot->name ||
            (slot->key.head == key.head && slot->key.tail == key.tail &&
             slot->key.length == key.length &&
             (key.length <= 2 * sizeof key.head || !memcmp(slot->name, name, key.length))))
            return slot;
    }
}

/* The variant counts for more than the link. */
static unsigned distance(const struct table_entry *entry, bool no_peer, enum table_link link)
{
    if (no_peer && entry->variant == VARIANT_NO_PEER)
        return entry->link != link;
    return 2 * (1U + entry->variant) + (entry->link != link);
}

static void offer(struct table_function *function, const struct table_series *series, size_t count)
{
    const struct table_entry *entry = series->entries;
    for (int no_peer = 0; no_peer < 2; no_peer++)
        for (enum table_link link = TABLE_WITHIN_NODE; link <= TABLE_BETWEEN_NODES; link++) {
            struct choice *choice = &function->choices[no_peer][link];
            if (choice->series &&
                distance(choice->series->entries, no_peer, link) < distance(entry, no_peer, link))
                continue;
            *choice = (struct choice){series, count, entry->link == link ? 0 : TABLE_GUESSED_LINK};
            if (entry->variant != (no_peer ? VARIANT_NO_PEER : VARIANT_PLAIN))
                choice->guessed |= TABLE_GUESSED_VARIANT;
        }
}

static void widen(struct estimate *estimate, struct estimate other)
{
    estimate->low = fmin(estimate->low, fmin(other.low, other.value));
    estimate->high = fmax(estimate->high, fmax(other.high, other.value));
}

/* The middle of all series' smallest sizes, with an interval that holds them all. */
static bool choose_stand_in(struct table_monitor *monitor, size_t count, enum table_cache cache)
{
    struct table_cost *costs = calloc(count + 1, sizeof *costs);
    if (!costs)
        return false;
    for (size_t index = 0; index < count; index++)
        costs[index] = monitor->series[index].entries->by_cache[cache];
    qsort(costs, count, sizeof *costs, compare_costs);
    struct table_cost *stand_in = &monitor->stand_ins[cache];
    *stand_in = costs[count / 2];
    stand_in->match = TABLE_OTHER_FUNCTION;
    stand_in->guessed |= TABLE_GUESSED_FUNCTION;
    for (size_t index = 0; index < count; index++) {
        widen(&stand_in->total_ns, costs[index].total_ns);
        widen(&stand_in->amortized_ns, costs[index].amortized_ns);
        widen(&stand_in->before_ns, costs[index].before_ns);
        widen(&stand_in->after_ns, costs[index].after_ns);
    }
    free(costs);
    return true;
}

/* Returns the number of series. */
static size_t list_series(struct table_monitor *monitor)
{
    size_t count = 0, kept = 0;
    for (size_t index = 0; index < monitor->count; index++) {
        struct table_entry *entry = &monitor->entries[kept];
        *entry = monitor->entries[index];
        if (!kept || compare_series(entry - 1, entry))
            monitor->series[count++] =
                (struct table_series){entry, &monitor->sizes_bytes[kept], 0, entry->ranks};
        else if (entry[-1].size_bytes == entry->size_bytes)
            continue;
        monitor->series[count - 1].count++;
        monitor->sizes_bytes[kept++] = entry->size_bytes;
    }
    monitor->count = kept;
    return count;
}

bool table_index_create(struct table_monitor *monitor)
{
    qsort(monitor->entries, monitor->count, sizeof *monitor->entries, compare_entries);
    struct table_series *series = monitor->series = calloc(monitor->count + 1, sizeof *series);
    monitor->sizes_bytes = calloc(monitor->count + 1, sizeof *monitor->sizes_bytes);
    if (!series || !monitor->sizes_bytes)
        return false;
    size_t count = list_series(monitor);
    while (monitor->function_mask < 4 * count)
        monitor->function_mask = 2 * monitor->function_mask + 1;
    monitor->functions = calloc(monitor->function_mask + 1, sizeof *monitor->functions);
    if (!monitor->functions)
        return false;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !compare_kinds(series[first].entries, series[end].entries))
            end++;
        struct table_function *function = find_slot(monitor, series[first].entries->function);
        function->name = series[first].entries->function;
        function->key = key_of(function->name);
        offer(function, &series[first], end - first);
    }
    return choose_stand_in(monitor, count, TABLE_WARM) &&
           choose_stand_in(monitor, count, TABLE_COLD);
}

void table_index_destroy(struct table_monitor *monitor)
{
    free(monitor->series);
    free(monitor->sizes_bytes);
    free(monitor->functions);
}

/* A size's place in a series: `share` of the way from one cost to another, or at one. */
struct place {
    const struct table_cost *below, *above;
    double share;
    unsigned guessed;
};

static inline struct place find_place(const struct table_series *series, double size_bytes,
                                      enum table_cache cache)
{
    const double *sizes = series->sizes_bytes;
    size_t at = 0;
    for (size_t count = series->count; count > 1; count -= count / 2)
        at += sizes[at + count / 2] <= size_bytes ? count / 2 : 0;
    const struct table_cost *below = &series->entries[at].by_cache[cache];
    if (size_bytes <= sizes[at] || at + 1 == series->count)
        return (struct place){below, below, 0,
                              below->guessed | (size_bytes == sizes[at] ? 0 : TABLE_GUESSED_SIZE)};
    const struct table_cost *above = &series->entries[at + 1].by_cache[cache];
    return (struct place){below, above, (size_bytes - sizes[at]) / (sizes[at + 1] - sizes[at]),
                          below->guessed | above->guessed};
}

static inline double figure_at(struct place place, size_t index)
{
    double below = place.below->figures[index];
    return below + (place.above->figures[index] - below) * place.share;
}

bool table_look_up(const struct table_monitor *monitor, const struct table_query *query,
                   struct table_cost *restrict cost)
{
    const size_t figures = sizeof cost->figures / sizeof *cost->figures;
    const struct table_function *function = find_slot(monitor, query->function);
    if (!function->name) {
        *cost = monitor->stand_ins[query->cache];
        return monitor->count > 0;
    }
    const struct choice *choice = &function->choices[query->no_peer][query->link];
    const struct table_series *series = choice->series, *last = series + choice->count - 1;
    double ranks = query->ranks, size_bytes = (double)query->size_bytes;
    while (series < last && series[1].ranks <= ranks)
        series++;
    struct place fewer = find_place(series, size_bytes, query->cache);
    unsigned guessed = choice->guessed | fewer.guessed;
    bool gauged = fewer.below->gauged && fewer.above->gauged, mixed = fewer.below != fewer.above;
    if (ranks > series->ranks && series < last) {
        struct place more = find_place(series + 1, size_bytes, query->cache);
        double share = (ranks - series->ranks) / (series[1].ranks - series->ranks);
#pragma GCC unroll 7
        for (size_t index = 0; index < figures; index++) {
            double figure = figure_at(fewer, index);
            cost->figures[index] = figure + (figure_at(more, index) - figure) * share;
        }
        guessed |= more.guessed;
        gauged = gauged && more.below->gauged && more.above->gauged;
        mixed = true;
    } else {
#pragma GCC unroll 7
        for (size_t index = 0; index < figures; index++)
            cost->figures[index] = figure_at(fewer, index);
        guessed |= ranks == series->ranks ? 0 : TABLE_GUESSED_RANKS;
    }
    cost->gauged = gauged;
    cost->guessed = guessed;
    cost->match = guessed ? TABLE_EXTRAPOLATED : mixed ? TABLE_INTERPOLATED : TABLE_MEASURED;
    return true;
}

bool table_cost(const struct table_monitor *monitor, const char *function, unsigned ranks,
                uint64_t size_bytes, enum table_cache cache, struct table_cost *cost)
{
    struct table_query query = {function, size_bytes, ranks, .cache = cache};
    return table_look_up(monitor, &query, cost);
}

struct estimate table_request_ns(const struct table_monitor *monitor)
{
    const double further_requests = 256 - 2, most_bytes = 16 << 10; /* larger ones come fewer */
    const struct estimate *found[VARIANT_NO_PEER + 1] = {0};
    for (size_t index = 0; index < monitor->count; index++) {
        const struct table_entry *entry = &monitor->entries[index];
        if (!found[entry->variant] && entry->size_bytes <= most_bytes &&
            !strcmp(entry->function, "MPI_Waitall"))
            found[entry->variant] = &entry->by_cache[TABLE_WARM].total_ns;
    }
    const struct estimate *few = found[VARIANT_PLAIN], *many = found[VARIANT_MANY_REQUESTS];
    if (!few || !many)
        return ESTIMATE_UNKNOWN;
    return (struct estimate){(many->value - few->value) / further_requests,
                             (many->low - few->high) / further_requests,
                             (many->high - few->low) / further_requests};
}
