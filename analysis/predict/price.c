#include "analysis/predict/price.h"

#include "core/base/operations.h"

#include <string.h>

bool call_is_remote(const struct recording *recording, uint32_t rank, int32_t partner)
{
    const struct rank_info *ranks = recording->ranks;
    if (partner >= 0 && (size_t)partner < recording->rank_count)
        return ranks[partner].host != ranks[rank].host;
    return ranks[0].host != ranks[rank].host ||
           ranks[recording->rank_count - 1].host != ranks[rank].host;
}

struct call_kind call_sorter_next(struct call_sorter *sorter, const struct call *call)
{
    const struct operation *main = call->operations;
    struct call_kind kind = {
        main->function, .remote = call_is_remote(sorter->recording, sorter->rank, main->partner),
        .bytes = main->bytes};
    double completed = 0, started = 0;
    for (const struct operation *part = main + 1; part < main + call->operation_count; part++) {
        kind.bytes = kind.bytes ? kind.bytes : part->bytes;
        if (part->action == ACTION_COMPLETION)
            completed++;
        else if (part->flags & OPERATION_NONBLOCKING)
            started++;
    }
    if (started != 0 || main->flags & OPERATION_NONBLOCKING)
        sorter->persistent = kind.starts = !(main->flags & OPERATION_NONBLOCKING);
    if (main->peer == PEER_NULL && call->operation_count == 1)
        kind.call = TABLE_NO_PEER;
    else if (completed != 0 && sorter->persistent)
        kind.call = TABLE_PERSISTENT_WAIT;
    kind.further_requests = later(completed + started - 2, 0);
    return kind;
}

static double on_line(struct estimate estimate, enum line line)
{
    double bound = line == LINE_LOW ? estimate.low : estimate.high;
    return line == LINE_BEST || isnan(bound) ? estimate.value : bound;
}

/* Tools watch a class of functions alike, and many leave local ones alone. False if it has none. */
static bool prefer_kin(const struct table_monitor *monitor, struct table_query query,
                       const struct function_info *info, struct table_cost *cost)
{
    static const char *const kin[CLASS_COUNT][2] = {
        [CLASS_OTHER] = {"MPI_Comm_rank", "MPI_Type_vector"},
        [CLASS_P2P] = {"MPI_Send", "MPI_Isend"},
        [CLASS_WAIT] = {"MPI_Wait", "MPI_Waitall"},
        [CLASS_COLLECTIVE] = {"MPI_Allreduce", "MPI_Barrier"},
        [CLASS_COMM] = {"MPI_Comm_dup", "MPI_Comm_split"},
        [CLASS_RMA] = {"MPI_Put", "MPI_Get"},
        [CLASS_IO] = {"MPI_File_write_at", "MPI_File_read_at"},
    };
    for (size_t index = 0; info->function_class < CLASS_COUNT && index < 2; index++) {
        struct table_cost other;
        bool starts = !index && !strcmp(info->name, "MPI_Startall");
        query.function = starts ? "MPI_Start" : kin[info->function_class][index];
        if (table_look_up(monitor, &query, &other) && other.match != TABLE_OTHER_FUNCTION) {
            *cost = other;
            cost->guessed = TABLE_GUESSED_FUNCTION;
            return true;
        }
    }
    return false;
}

bool price_is_known(const struct table *table, const struct table_monitor *monitor,
                    const struct function_info *info)
{
    struct table_query query = {.function = info->name, .ranks = 1};
    struct table_cost cost;
    return table_look_up(monitor, &query, &cost) &&
           (cost.match != TABLE_OTHER_FUNCTION || info->function_class == CLASS_OTHER ||
            prefer_kin(monitor, query, info, &cost) ||
            !(cost.total_ns.value < table_conditions(table)->floor_ns));
}

/* Adds to `guessed` what the estimate's line had to guess. */
static struct price look_up(const struct monitor_costs *costs, const struct table_monitor *monitor,
                            const struct call_kind *kind, enum table_cache cache, enum line line,
                            unsigned *guessed)
{
    const struct function_info *info = recording_function(costs->recording, kind->function);
    struct table_query query = {
        .function = info->name,
        .size_bytes = kind->bytes,
        .ranks = (unsigned)costs->recording->rank_count,
        .link = kind->remote ? TABLE_BETWEEN_NODES : TABLE_WITHIN_NODE,
        .cache = cache,
        .call = kind->call,
    };
    struct table_cost cost;
    if (!monitor || !table_look_up(monitor, &query, &cost))
        return (struct price){0};
    if (cost.match == TABLE_OTHER_FUNCTION && line == LINE_BEST)
        prefer_kin(monitor, query, info, &cost);
    double total_ns = later(on_line(table_mean_ns(&cost), line), 0);
    double share = table_before_share(&cost);
    /* Below the table's smallest size, one small message is like another. */
    if (line == LINE_BEST && cache == TABLE_WARM)
        *guessed |= cost.guessed & ~(kind->bytes <= SMALL_BYTES ? (unsigned)TABLE_GUESSED_SIZE : 0);
    return (struct price){total_ns * share, total_ns * (1 - share)};
}

/*
 * A probe is timed alone, but also slows the real call and its partner's probes. This is how many
 * times the sum of their probes the table's simplest operations grew by, stalls included. A
 * collective waits for the stalls of every rank, and so has a figure of its own.
 */
static double crowding_of(const struct table_monitor *monitor, unsigned ranks, bool collective)
{
    static const struct {
        const char *op, *functions[4];
        bool collective;
        bool alternates; /* only the first's probe before it, and the second's after, delay it */
    } simplest[] = {
        {"pingpong", {"MPI_Send", "MPI_Recv"}, .alternates = true},
        {"sendrecv", {"MPI_Sendrecv"}, .collective = false},
        {"exchange", {"MPI_Irecv", "MPI_Isend", "MPI_Waitall"}, .collective = false},
        {"barrier", {"MPI_Barrier"}, .collective = true},
        {"allreduce", {"MPI_Allreduce"}, .collective = true},
    };
    double overheads_ns = 0, probes_ns = 0;
    for (size_t index = 0; index < sizeof simplest / sizeof *simplest; index++) {
        struct table_overhead whole = table_overhead(monitor, simplest[index].op, ranks);
        if (isnan(whole.overhead_ns) || simplest[index].collective != collective)
            continue;
        overheads_ns += isnan(whole.amortized_ns) ? whole.overhead_ns : whole.amortized_ns;
        const char *const *functions = simplest[index].functions;
        struct table_cost cost;
        for (size_t at = 0; functions[at] && table_cost(monitor, functions[at], ranks,
                                                        whole.size_bytes, TABLE_WARM, &cost);
             at++) {
            double share = at ? 1 - table_before_share(&cost) : table_before_share(&cost);
            probes_ns += (simplest[index].alternates ? share : 1) * table_mean_ns(&cost).value;
        }
    }
    return probes_ns > 0 ? earlier(later(overheads_ns / probes_ns, 1), MOST_CROWDING) : 1;
}

/* A table that has not measured this kind of call with many requests may have the plain wait. */
static struct estimate request_ns_of(const struct table_monitor *monitor,
                                     const struct call_kind *kind)
{
    struct estimate each =
        table_request_ns(monitor, kind->starts ? "MPI_Startall" : "MPI_Waitall", kind->call);
    return isnan(each.value) ? table_request_ns(monitor, "MPI_Waitall", TABLE_PLAIN_CALL) : each;
}

static struct price scaled(struct price price, double factor)
{
    return (struct price){price.before_ns * factor, price.after_ns * factor};
}

void monitor_costs_look_up(struct monitor_costs *costs, const struct call_kind *kind,
                           struct kind_costs *found)
{
    bool skipped = costs->skipped && costs->skipped[kind->function];
    const struct table_monitor *monitor = skipped ? costs->forwarder : costs->monitor;
    bool collective =
        recording_function(costs->recording, kind->function)->function_class == CLASS_COLLECTIVE;
    double *crowding = &costs->crowding[collective];
    if (*crowding == 0)
        *crowding = crowding_of(costs->monitor, (unsigned)costs->recording->rank_count, collective);
    struct estimate request_ns = {0};
    if (kind->further_requests != 0 && !skipped)
        request_ns = request_ns_of(monitor, kind);
    found->guessed = isnan(request_ns.value) ? TABLE_GUESSED_VARIANT : 0;
    FOR_EACH_LINE (line) {
        double factor = skipped || line == LINE_LOW ? 1 : *crowding;
        struct price warm = look_up(costs, monitor, kind, TABLE_WARM, line, &found->guessed);
        struct price cold = look_up(costs, monitor, kind, TABLE_COLD, line, &found->guessed);
        /* A cold cost below the warm one is noise. */
        bool cools = cold.before_ns + cold.after_ns > warm.before_ns + warm.after_ns;
        found->warm[line] = scaled(warm, factor);
        found->cold[line] = scaled(cools ? cold : warm, factor);
        found->request_ns[line] = factor * later(on_line(request_ns, line), 0);
    }
}
