/* What one call would cost under a monitor of the table. */
#ifndef MPITARE_ANALYSIS_PREDICT_PRICE_H
#define MPITARE_ANALYSIS_PREDICT_PRICE_H

#include "analysis/replay/replay.h"
#include "core/files/table.h"

/* All that a call's cost depends on, but for the caches. */
struct call_kind {
    uint32_t function;
    bool no_peer, remote;
    uint64_t bytes;
    double further_requests; /* past those of the call that the table measured */
};

struct call_kind call_kind_of(const struct recording *recording, uint32_t rank,
                              const struct call *call);

/* Whether a call goes to another host. One with no single partner does if the run has several. */
bool call_is_remote(const struct recording *recording, uint32_t rank, int32_t partner);

/* From 0 to 1: how much of the core's caches the program may have emptied in a gap so long. */
double coldness_after(double gap_ns, enum line line);

struct price {
    double before_ns, after_ns;
    unsigned guessed; /* enum table_guess */
};

/* A monitor with some functions filtered out, on one line of the interval. */
struct tariff {
    const struct recording *recording;
    const struct table_monitor *monitor;
    const struct table_monitor *forwarder; /* what a skipped function costs; may be NULL */
    const bool *skipped;                   /* by function; may be NULL */
    enum line line;

    /* All zero at first. */
    double crowding, request_ns;
    struct remembered_price {
        bool filled;
        struct call_kind kind;
        struct price by_cache[2];
    } remembered[256];
};

/* The table's amortized cost, and never less than nothing. */
struct price tariff_price(struct tariff *tariff, struct call_kind kind, double coldness);

#endif
