/*
 * A waiting call ends at max(entry + handling, cause + transfer). Calls that were already waiting
 * show the transfer, calls that came long after show the handling, and the difference is the
 * flight.
 */
#include "analysis/model/model.h"

#include "core/files/table.h"

#include <stdlib.h>

const struct match_rules model_match_rules = {
    .held_up_ns = HELD_UP_NS,
    .small_bytes = SMALL_BYTES,
    .backlog_messages = BACKLOG_MESSAGES,
    .bare_gap_ns = BARE_GAP_NS,
    .work_gap_ns = WORK_GAP_NS,
    .sure_gap_ns = SURE_GAP_NS,
    .polls_a_break = POLLS_A_BREAK,
    .least_patience_ns = LEAST_PATIENCE_NS,
    .straying_clock_ns = STRAYING_CLOCK_NS,
    .straying_share = STRAYING_SHARE,
    .eager_bytes = {SMALL_BYTES, SMALL_BYTES},
};

void model_destroy(struct model *model)
{
    if (!model)
        return;
    map_clear(&model->waits, free);
    map_clear(&model->hasty, free);
    free(model);
}

struct estimate model_slowing(const struct recording *recording, const struct table *table,
                              const char *name, const char *spec)
{
    if (!table || !recording->command)
        return ESTIMATE_UNKNOWN;
    unsigned ranks = (unsigned)recording->rank_count;
    struct estimate share = table_slowing(table, spec, recording->command, ranks);
    return isnan(share.value) ? table_slowing(table, name, recording->command, ranks) : share;
}

static double cold_probe_ns(const struct recording *recording, const struct table *table)
{
    struct error ignored;
    const struct table_monitor *monitor =
        table ? table_find_monitor(table, recording->monitor, &ignored) : NULL;
    unsigned ranks = (unsigned)recording->rank_count;
    struct table_cost warm, cold;
    if (!monitor || !table_cost(monitor, "MPI_Send", ranks, 8, TABLE_WARM, &warm) ||
        !table_cost(monitor, "MPI_Send", ranks, 8, TABLE_COLD, &cold) ||
        cold.match != TABLE_MEASURED)
        return COLD_PROBE_NS;
    return fmax(fmax(cold.total_ns.high, cold.total_ns.value) - warm.total_ns.value, 0);
}

struct slowing model_assume_slowing(const struct recording *recording, const struct table *table)
{
    struct estimate measured =
        model_slowing(recording, table, recording->label, recording->monitor);
    if (!isnan(measured.value))
        return (struct slowing){.share = measured};
    return (struct slowing){{0, LEAST_SLOWING_SHARE, MOST_SLOWING_SHARE},
                            MOST_SLOWING_NS,
                            cold_probe_ns(recording, table)};
}

double model_tabled_transfer_ns(const struct model *model, bool remote, uint64_t bytes)
{
    enum table_link link = remote ? TABLE_BETWEEN_NODES : TABLE_WITHIN_NODE;
    if (!model->table || !table_network(model->table, link))
        return NAN;
    return table_transfer_ns(model->table, link, bytes).value;
}

/* Where copying is most of a transfer, the difference of two long times is only their noise. */
static double flight_of(double transfer_ns, double handling_ns, double latency_ns)
{
    double flight_ns = later(transfer_ns - handling_ns, 0);
    return flight_ns < transfer_ns / 2 ? earlier(flight_ns, latency_ns) : flight_ns;
}

/* No call of this kind was seen waiting: go by the table, or by other receives of its size. */
static struct estimate unobserved_flight(const struct model *model, const struct wait_model *wait,
                                         struct map_key key, uint64_t bytes)
{
    bool remote = key.c & 1;
    double latency_ns = model->links[remote].latency_ns, most_ns = 0;
    double transfer_ns = model_tabled_transfer_ns(model, remote, bytes);
    if (isnan(transfer_ns))
        transfer_ns = model->links[remote].transfer_ns[key.b];
    if (isnan(transfer_ns)) {
        most_ns = earlier(wait->fastest_ns, latency_ns + (double)bytes * SLOWEST_BYTE_NS(remote)) -
                  later(wait->handling_ns, 0);
        transfer_ns = latency_ns;
    }
    double flight_ns = latency_ns / 2;
    if (!isnan(wait->handling_ns) && key.c >> 1 == WAIT_SENDER)
        flight_ns = later(flight_ns, flight_of(transfer_ns, wait->handling_ns, latency_ns));
    return (struct estimate){flight_ns, 0,
                             later(most_ns, flight_ns + later(flight_ns, latency_ns))};
}

struct estimate model_derive_flight_ns(const struct model *model, const struct wait_model *wait,
                                       struct map_key key, uint64_t bytes)
{
    double latency_ns = model->links[key.c & 1].latency_ns, transfer_ns = wait->transfer_ns;
    if (isnan(transfer_ns))
        return unobserved_flight(model, wait, key, bytes);
    if (isnan(wait->handling_ns))
        return (struct estimate){earlier(transfer_ns / 2, latency_ns), 0, transfer_ns};
    double ns = flight_of(transfer_ns, wait->handling_ns, latency_ns);
    double error_ns = later(ns, earlier(latency_ns, transfer_ns)) / 2;
    return (struct estimate){ns, later(ns - error_ns, 0), ns + error_ns};
}

struct estimate model_flight_ns(const struct model *model, const struct step *step,
                                const struct edge *edge)
{
    struct map_key key = model_wait_key(model, step, edge);
    const struct wait_model *wait = map_get(&model->waits, key);
    if (wait)
        return wait->flight_ns;
    /* The fit met no such call, so this one is all that is known of its kind. */
    double leave_ns = step_leave_ns(step), enter_ns = step->entry->gross_ns;
    bool came_late =
        !step->polling && edge->gross_ns + model->links[key.c & 1].latency_ns <= enter_ns;
    struct wait_model alone = {NAN, came_late ? leave_ns - enter_ns : NAN,
                               .fastest_ns = leave_ns - edge->gross_ns};
    return unobserved_flight(model, &alone, key, edge->bytes);
}
