/* What one call would cost under a monitor of the table. */
#ifndef MPITARE_ANALYSIS_PREDICT_PRICE_H
#define MPITARE_ANALYSIS_PREDICT_PRICE_H

#include "analysis/model/probes.h"
#include "core/files/table.h"

/* All that a call's cost depends on, but for the caches. */
struct call_kind {
    uint32_t function;
    enum table_call call;
    bool remote;
    bool starts; /* persistent requests */
    uint64_t bytes;
    double further_requests; /* past the two of the call that the table measured */
};

/* One thread's calls, in order. A wait is taken to be for the kind of request last opened. */
struct call_sorter {
    const struct recording *recording;
    uint32_t rank;
    bool persistent;
};

struct call_kind call_sorter_next(struct call_sorter *sorter, const struct call *call);

/* Tells apart all kinds of one function and size. It is below 16. */
static inline uint64_t call_kind_bits(const struct call_kind *kind)
{
    return (uint64_t)kind->call << 2 | 2U * kind->starts | kind->remote;
}

/* Whether a call goes to another host. One with no single partner does if the run has several. */
bool call_is_remote(const struct recording *recording, uint32_t rank, int32_t partner);

struct price {
    double before_ns, after_ns;
};

/*
 * For a foreign tool. A function of a class that was never measured costs what the others do,
 * unless those are cheaper than timing a call: then the tool watches others, and perhaps just this
 * one. No tool watches only local functions.
 */
bool price_is_known(const struct table *table, const struct table_monitor *monitor,
                    const struct function_info *info);

/* One kind of call, on each line: the table's amortized cost, and never less than nothing. */
struct kind_costs {
    uint64_t key, bytes;
    unsigned guessed; /* enum table_guess */
    struct price warm[LINE_COUNT], cold[LINE_COUNT];
    double request_ns[LINE_COUNT];
};

/* A monitor with some functions filtered out. */
struct monitor_costs {
    const struct recording *recording;
    const struct table_monitor *monitor;
    const struct table_monitor *forwarder; /* what a skipped function costs; may be NULL */
    const bool *skipped;                   /* by function; may be NULL */

    /* All zero at first. */
    double crowding[2]; /* by whether the call is a collective */
    struct kind_costs remembered[256];
};

void monitor_costs_look_up(struct monitor_costs *costs, const struct call_kind *kind,
                           struct kind_costs *found);

/* It lasts until the next is found. */
static inline const struct kind_costs *monitor_costs_find(struct monitor_costs *costs,
                                                          const struct call_kind *kind)
{
    uint64_t key = ((uint64_t)kind->function + 1) << 5 | call_kind_bits(kind) << 1 |
                   (kind->further_requests != 0);
    struct kind_costs *found =
        &costs->remembered[(kind->bytes << 24 ^ key) * 0x9e3779b97f4a7c15U >> 56];
    if (found->key != key || found->bytes != kind->bytes) {
        *found = (struct kind_costs){key, .bytes = kind->bytes};
        monitor_costs_look_up(costs, kind, found);
    }
    return found;
}

static inline struct price kind_price(const struct kind_costs *costs, const struct call_kind *kind,
                                      enum line line, double coldness)
{
    const struct price *warm = &costs->warm[line], *cold = &costs->cold[line];
    return (struct price){cooled_ns(warm->before_ns, cold->before_ns, coldness),
                          cooled_ns(warm->after_ns, cold->after_ns, coldness) +
                              kind->further_requests * costs->request_ns[line]};
}

#endif
