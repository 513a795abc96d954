/* Looking up a cost, by the rule in docs/formats.md. */
#include "core/files/table_index.h"

/* A size's place among the entries: `share` of the way from one to the next, or at one. */
struct place {
    size_t below, above;
    double share;
};

/* A query's places in the series with fewer ranks and with more, which may be the same. */
struct blend {
    struct place fewer, more;
    double share;
    unsigned flags; /* enum table_guess, and TABLE_MIXED */
};

static inline struct place find_place(const struct table_series *series, uint64_t size_bytes,
                                      unsigned *flags)
{
    const struct table_grid *grid = series->grid;
    double size = (double)size_bytes;
    size_t at = grid->starts[63 - __builtin_clzll(size_bytes | 1)];
    while (grid->points[at + 1].size_bytes <= size)
        at++;
    struct table_point point = grid->points[at];
    size_t below = series->first + at;
    if (size <= point.size_bytes || at + 1 == series->count) {
        *flags |= size == point.size_bytes ? 0 : TABLE_GUESSED_SIZE;
        return (struct place){below, below, 0};
    }
    *flags |= TABLE_MIXED;
    return (struct place){below, below + 1, (size - point.size_bytes) * point.per_byte};
}

static inline unsigned guessed_cold(const struct table_monitor *monitor, struct place place)
{
    return monitor->entries[place.below].by_cache[TABLE_COLD].guessed |
           monitor->entries[place.above].by_cache[TABLE_COLD].guessed;
}

/* False if the monitor lacks the function. */
static inline __attribute__((always_inline)) bool find_blend(const struct table_monitor *monitor,
                                                             const struct table_query *query,
                                                             struct blend *blend)
{
    const struct table_function *function = find_slot(monitor, query->function);
    if (!function->name)
        return false;
    const struct choice *choice = &function->choices[query->call][query->link];
    const struct table_series *series = choice->series, *last = series + choice->count - 1;
    double ranks = query->ranks;
    while (series < last && series[1].ranks <= ranks)
        series++;
    blend->flags = choice->guessed;
    blend->more = blend->fewer = find_place(series, query->size_bytes, &blend->flags);
    blend->share = 0;
    if (ranks > series->ranks && series < last) {
        blend->more.below += series->count;
        blend->more.above += series->count;
        if (series[1].grid != series->grid)
            blend->more = find_place(series + 1, query->size_bytes, &blend->flags);
        blend->share = (ranks - series->ranks) / (series[1].ranks - series->ranks);
        blend->flags |= TABLE_MIXED;
    } else if (ranks != series->ranks) {
        blend->flags |= TABLE_GUESSED_RANKS;
    }
    if (query->cache == TABLE_COLD)
        blend->flags |= guessed_cold(monitor, blend->fewer) | guessed_cold(monitor, blend->more);
    return true;
}

static inline __attribute__((always_inline)) void
mix_estimates(const struct table_estimates *rows, const struct blend *blend, char *restrict out)
{
    const size_t count = sizeof rows->pairs / sizeof(pair);
    const pair *a = rows[blend->fewer.below].pairs, *b = rows[blend->fewer.above].pairs;
    if (blend->more.below == blend->fewer.below) {
#pragma GCC unroll 6
        for (size_t at = 0; at < count; at++) {
            pair mixed = a[at] + (b[at] - a[at]) * blend->fewer.share;
            memcpy(out + at * sizeof mixed, &mixed, sizeof mixed);
        }
        return;
    }
    const pair *c = rows[blend->more.below].pairs, *d = rows[blend->more.above].pairs;
    double of_b = (1 - blend->share) * blend->fewer.share, of_a = 1 - blend->share - of_b;
    double of_d = blend->share * blend->more.share, of_c = blend->share - of_d;
#pragma GCC unroll 6
    for (size_t at = 0; at < count; at++) {
        pair mixed = (a[at] * of_a + b[at] * of_b) + (c[at] * of_c + d[at] * of_d);
        memcpy(out + at * sizeof mixed, &mixed, sizeof mixed);
    }
}

int table_look_up_estimates(const struct table_monitor *monitor, const struct table_query *query,
                            void *estimates)
{
    struct blend blend;
    if (find_blend(monitor, query, &blend)) {
        mix_estimates(monitor->estimates[query->cache], &blend, estimates);
        return (int)blend.flags;
    }
    if (!monitor->count)
        return -1;
    memcpy(estimates, &monitor->stand_ins[query->cache], TABLE_ESTIMATES_BYTES);
    return (int)monitor->stand_ins[query->cache].guessed;
}

static void add_row(struct table_cost *cost, const struct table_cost *row, double share)
{
    cost->inside_ns += share * row->inside_ns;
    cost->record_ns += share * row->record_ns;
}

bool table_look_up(const struct table_monitor *monitor, const struct table_query *query,
                   struct table_cost *cost)
{
    struct blend blend;
    if (!find_blend(monitor, query, &blend)) {
        *cost = monitor->stand_ins[query->cache];
        return monitor->count > 0;
    }
    *cost = (struct table_cost){.guessed = blend.flags & ~(unsigned)TABLE_MIXED};
    cost->match = cost->guessed ? TABLE_EXTRAPOLATED
                  : blend.flags ? TABLE_INTERPOLATED
                                : TABLE_MEASURED;
    mix_estimates(monitor->estimates[query->cache], &blend, (char *)cost);
    for (int more = 0; more < 2; more++) {
        struct place place = more ? blend.more : blend.fewer;
        double share = more ? blend.share : 1 - blend.share;
        add_row(cost, &monitor->entries[place.below].by_cache[query->cache],
                share * (1 - place.share));
        add_row(cost, &monitor->entries[place.above].by_cache[query->cache], share * place.share);
    }
    return true;
}

bool table_cost(const struct table_monitor *monitor, const char *function, unsigned ranks,
                uint64_t size_bytes, enum table_cache cache, struct table_cost *cost)
{
    struct table_query query = {function, size_bytes, ranks, .cache = cache};
    return table_look_up(monitor, &query, cost);
}

struct estimate table_request_ns(const struct table_monitor *monitor, const char *function,
                                 enum table_call call)
{
    const double further_requests = 256 - 2, most_bytes = 16 << 10; /* larger ones come fewer */
    const struct estimate *found[VARIANT_NO_PEER + 1] = {0};
    for (size_t index = 0; index < monitor->count; index++) {
        const struct table_entry *entry = &monitor->entries[index];
        if (!found[entry->variant] && entry->size_bytes <= most_bytes &&
            !strcmp(entry->function, function))
            found[entry->variant] = &entry->by_cache[TABLE_WARM].total_ns;
    }
    const struct estimate *few = found[own_variant(call)];
    const struct estimate *many =
        found[call == TABLE_PERSISTENT_WAIT ? VARIANT_MANY_PERSISTENT_REQUESTS
                                            : VARIANT_MANY_REQUESTS];
    if (!few || !many)
        return ESTIMATE_UNKNOWN;
    return (struct estimate){(many->value - few->value) / further_requests,
                             (many->low - few->high) / further_requests,
                             (many->high - few->low) / further_requests};
}
