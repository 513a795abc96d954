/*
 * The processes that share one analysis. All run the same code, each on its own ranks, and meet
 * only in the exchanges here: every worker must make the same ones, in the same order. One that
 * fails makes no more, and whoever started it ends the rest.
 */
#ifndef MPITARE_ANALYSIS_WORKERS_WORKERS_H
#define MPITARE_ANALYSIS_WORKERS_WORKERS_H

#include "analysis/workers/parcel.h"
#include "core/base/error.h"
#include "core/base/transport.h"

#include <stdint.h>

struct workers_traffic {
    uint64_t exchanges, sent_bytes, sent_parcels;
    uint64_t work_ns;         /* processor time outside the exchanges */
    uint64_t slowest_work_ns; /* the same of whichever worker had most before each */
};

struct workers {
    uint32_t own, count;
    struct parcel *outgoing;   /* for each worker */
    struct parcel common;      /* for workers_share and workers_gather */
    struct delivery *incoming; /* from each worker, this one too; until the next exchange */
    struct workers_traffic traffic;

    const struct transport *transport;
    uint64_t resumed_ns;
    struct parcel received;
    struct envelope *envelopes;
    struct transport_buffer *buffers;
};

/* The transport is open, and gave the two numbers. NULL when out of memory. */
struct workers *workers_create(const struct transport *transport, uint32_t own, uint32_t count);
void workers_destroy(struct workers *workers);

/* A few numbers that go to all with an exchange. */
struct workers_poll {
    uint64_t least, sums[3];
};

/* Sends `outgoing`, and empties it. The poll becomes that of all workers together. */
int workers_exchange(struct workers *workers, struct workers_poll *poll, struct error *error);

/* Sends `common` to every worker, or to the first alone, and empties it. */
int workers_share(struct workers *workers, struct error *error);
int workers_gather(struct workers *workers, struct error *error);

/* Each number becomes its sum over the workers. With NULL for them, it stays. */
int workers_sum(struct workers *workers, uint64_t *numbers, size_t count, struct error *error);

/* Whether this process speaks for the analysis. It does if there are no workers. */
static inline bool workers_lead(const struct workers *workers)
{
    return !workers || !workers->own;
}

/* The worker whose block holds that item, of so many. */
static inline uint32_t workers_block_of(const struct workers *workers, size_t item, size_t count)
{
    return (uint32_t)(item * workers->count / count);
}

#endif
