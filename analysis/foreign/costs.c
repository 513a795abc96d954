#include "analysis/foreign/costs.h"

#include <ctype.h>
#include <string.h>

bool costs_mentions(const char *text, const char *tool)
{
    for (; *text && *tool; text++) {
        const char *at = text, *letter = tool;
        for (; *letter; letter++)
            if (tolower((unsigned char)*at) == tolower((unsigned char)*letter))
                at++;
            else if (*letter != '-')
                break;
        if (!*letter)
            return true;
    }
    return false;
}

/* From the weakest claim to the strongest. */
enum likeness {
    LIKE_CONTROL,
    LIKE_NOTHING,
    LIKE_MENTIONED,
    LIKE_SAME_SPEC,
};

static enum likeness likeness_of(const struct table_monitor *monitor, const char *tool)
{
    const char *name = table_monitor_name(monitor), *spec = table_monitor_spec(monitor);
    if (!strcmp(spec, "none") || !strcmp(name, "none"))
        return LIKE_CONTROL;
    if (*tool && !strcmp(spec, tool))
        return LIKE_SAME_SPEC;
    return costs_mentions(name, tool) || costs_mentions(spec, tool) ? LIKE_MENTIONED : LIKE_NOTHING;
}

static int guess_monitor(struct costs *costs, const struct table *table, const char *tool,
                         struct error *error)
{
    const struct table_monitor *monitor;
    enum likeness best = LIKE_CONTROL;
    size_t rivals = 0;
    for (size_t index = 0; (monitor = table_monitor_at(table, index)); index++) {
        enum likeness likeness = likeness_of(monitor, tool);
        if (likeness < best)
            continue;
        rivals = likeness > best ? 1 : rivals + 1;
        best = likeness;
        costs->monitor = monitor;
    }
    costs->doubtful = best < LIKE_MENTIONED;
    if (rivals == 1)
        return 0;
    if (!rivals)
        return error_set(error, "the table has no monitors");
    error_format(error, "%s of the table's monitors looks like %s; choose with --monitor from",
                 costs->doubtful ? "none" : "more than one", tool);
    for (size_t index = 0; (monitor = table_monitor_at(table, index)); index++)
        error_append(error, "%s '%s'", index ? "," : "", table_monitor_name(monitor));
    return -1;
}

int costs_choose(struct costs *costs, const struct table *table, const char *name, const char *tool,
                 size_t ranks, struct error *error)
{
    *costs = (struct costs){.ranks = (unsigned)ranks};
    if (name ? !(costs->monitor = table_find_monitor(table, name, error))
             : guess_monitor(costs, table, tool, error))
        return -1;
    struct table_cost cost;
    if (!table_cost(costs->monitor, "MPI_Send", costs->ranks, 0, TABLE_WARM, &cost))
        return error_set(error,
                         "the table holds no costs for '%s'; measure it with 'mpitare bench'",
                         table_monitor_name(costs->monitor));
    costs->region = table_region(costs->monitor);
    const struct table_network *network = table_network(table, TABLE_WITHIN_NODE);
    costs->quick_call_ns = network ? network->send_overhead_ns.value : NAN;
    costs->has_region = !isnan(costs->region.warm_ns.value);
    return 0;
}

struct tabled_probe costs_price(const struct costs *costs, struct table_query query)
{
    struct table_cost cost;
    query.ranks = costs->ranks;
    if (!costs->monitor || !table_look_up(costs->monitor, &query, &cost))
        return (struct tabled_probe){0};
    struct estimate total = table_mean_ns(&cost);
    double total_ns = fmax(total.value, 0), before_share = table_before_share(&cost);
    double inside_share = cost.inside_ns / (cost.before_ns.value + cost.after_ns.value);
    return (struct tabled_probe){
        .before_ns = total_ns * before_share,
        .after_ns = total_ns * (1 - before_share),
        .error_ns = hypot(fmax((total.high - total.low) / 2, 0), COSTS_DRIFT_SHARE * total_ns),
        .inside_share = isnan(inside_share) ? NAN : fmin(fmax(inside_share, 0), 1),
        .record_ns = cost.match == TABLE_OTHER_FUNCTION ? NAN : cost.record_ns,
        .guessed = cost.match == TABLE_OTHER_FUNCTION,
    };
}
