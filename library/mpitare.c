/* A stable face on core/files/table.h, which the commands use too. */
#include "library/mpitare.h"

#include "core/files/table.h"

#include <stdio.h>
#include <string.h>

#define SAME_BIT(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours " is fixed")
SAME_BIT(MPITARE_EXTRAPOLATED_SIZE, TABLE_GUESSED_SIZE);
SAME_BIT(MPITARE_EXTRAPOLATED_RANKS, TABLE_GUESSED_RANKS);
SAME_BIT(MPITARE_EXTRAPOLATED_PLACEMENT, TABLE_GUESSED_LINK);
SAME_BIT(MPITARE_EXTRAPOLATED_COLD, TABLE_GUESSED_CACHE);
SAME_BIT(MPITARE_EXTRAPOLATED_VARIANT, TABLE_GUESSED_VARIANT);
SAME_BIT(MPITARE_EXTRAPOLATED_FUNCTION, TABLE_GUESSED_FUNCTION);

enum {
    FIGURES_START = offsetof(struct mpitare_cost, typical_ns),
};

#define SAME_PLACE(ours, theirs)                                                                   \
    _Static_assert(offsetof(struct mpitare_cost, ours) ==                                          \
                       FIGURES_START + offsetof(struct table_cost, theirs),                        \
                   #ours " is fixed")
SAME_PLACE(typical_ns, total_ns);
SAME_PLACE(amortized_ns, amortized_ns);
SAME_PLACE(before_ns, before_ns);
SAME_PLACE(after_ns, after_ns);

unsigned mpitare_api_version(void)
{
    return MPITARE_API_VERSION;
}

static void tell(const void *result, const struct error *error, char *message, size_t message_size)
{
    if (message)
        snprintf(message, message_size, "%s", result ? "" : error->text);
}

struct mpitare_table *mpitare_table_open(const char *path, char *message, size_t message_size)
{
    struct error error = {"no table was named"};
    struct table *table = path ? table_read(path, &error) : NULL;
    tell(table, &error, message, message_size);
    return (struct mpitare_table *)table;
}

void mpitare_table_close(struct mpitare_table *table)
{
    table_destroy((struct table *)table);
}

const struct mpitare_monitor *mpitare_monitor_find(const struct mpitare_table *table,
                                                   const char *name, char *message,
                                                   size_t message_size)
{
    struct error error = {"no table is open, or no monitor was named"};
    const struct table_monitor *monitor =
        table && name ? table_find_monitor((const struct table *)table, name, &error) : NULL;
    tell(monitor, &error, message, message_size);
    return (const struct mpitare_monitor *)monitor;
}

const struct mpitare_monitor *mpitare_monitor_at(const struct mpitare_table *table, size_t index)
{
    if (!table)
        return NULL;
    return (const struct mpitare_monitor *)table_monitor_at((const struct table *)table, index);
}

const char *mpitare_monitor_name(const struct mpitare_monitor *monitor)
{
    return monitor ? table_monitor_name((const struct table_monitor *)monitor) : NULL;
}

const char *mpitare_monitor_spec(const struct mpitare_monitor *monitor)
{
    return monitor ? table_monitor_spec((const struct table_monitor *)monitor) : NULL;
}

static inline int look_up(const struct mpitare_monitor *monitor, const struct table_query *query,
                          struct mpitare_cost *cost)
{
    int found = table_look_up_estimates((const struct table_monitor *)monitor, query,
                                        (char *)cost + FIGURES_START);
    if (found < 0)
        return MPITARE_NO_COSTS;
    cost->extrapolated = (uint32_t)(found & ~TABLE_MIXED);
    cost->interpolated = found == TABLE_MIXED;
    return MPITARE_OK;
}

/* For a caller that may have been built with an older or a newer header. */
static void hand_over(void *to, size_t to_size, const void *whole, size_t whole_size)
{
    memset(to, 0, to_size);
    memcpy(to, whole, to_size < whole_size ? to_size : whole_size);
}

static __attribute__((noinline)) int look_up_resized(const struct mpitare_monitor *monitor,
                                                     const struct table_query *query, void *cost,
                                                     size_t cost_size)
{
    struct mpitare_cost whole;
    int result = look_up(monitor, query, &whole);
    if (result == MPITARE_OK)
        hand_over(cost, cost_size, &whole, sizeof whole);
    return result;
}

int mpitare_lookup(const struct mpitare_monitor *monitor, const char *function, uint64_t size_bytes,
                   unsigned ranks, unsigned flags, struct mpitare_cost *cost, size_t cost_size)
{
    const unsigned known = MPITARE_OTHER_HOST | MPITARE_COLD | MPITARE_NO_PEER;
    if (!monitor || !function || !ranks || (flags & ~known) || !cost)
        return MPITARE_BAD_ARGUMENT;
    struct table_query query = {
        .function = function,
        .size_bytes = size_bytes,
        .ranks = ranks,
        .link = flags & MPITARE_OTHER_HOST ? TABLE_BETWEEN_NODES : TABLE_WITHIN_NODE,
        .cache = flags & MPITARE_COLD ? TABLE_COLD : TABLE_WARM,
        .call = flags & MPITARE_NO_PEER ? TABLE_NO_PEER : TABLE_PLAIN_CALL,
    };
    return cost_size == sizeof *cost ? look_up(monitor, &query, cost)
                                     : look_up_resized(monitor, &query, cost, cost_size);
}

static struct mpitare_estimate public_estimate(struct estimate estimate)
{
    return (struct mpitare_estimate){estimate.value, estimate.low, estimate.high};
}

int mpitare_lookup_region(const struct mpitare_monitor *monitor, struct mpitare_region_cost *cost,
                          size_t cost_size)
{
    if (!monitor || !cost)
        return MPITARE_BAD_ARGUMENT;
    struct table_region region = table_region((const struct table_monitor *)monitor);
    if (isnan(region.warm_ns.value))
        return MPITARE_NO_COSTS;
    struct mpitare_region_cost whole = {public_estimate(region.warm_ns),
                                        public_estimate(region.cold_ns),
                                        public_estimate(region.filtered_ns)};
    hand_over(cost, cost_size, &whole, sizeof whole);
    return MPITARE_OK;
}
