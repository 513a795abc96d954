/* Reading a correction table (docs/table-format.md). Look-ups allocate nothing. */
#ifndef MPITARE_CORE_FILES_TABLE_H
#define MPITARE_CORE_FILES_TABLE_H

#include "core/base/error.h"
#include "core/base/estimate.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TABLE_FORMAT "mpitare-table"

/* Every pointer that a table gives lasts until table_destroy. */
struct table;
struct table_monitor;

struct table *table_read(const char *path, struct error *error);
void table_destroy(struct table *table);

/* Where the table was measured. A text that is not known is "". */
struct table_conditions {
    const char *mpi_library; /* the first line from MPI_Get_library_version */
    const char *processor;
    const char *timer; /* as from clock_source_name */
    double floor_ns;   /* costs scale with it as the machine changes speed */
};

const struct table_conditions *table_conditions(const struct table *table);
bool table_has_host(const struct table *table, const char *host);

/* By its spec or its name. On failure the message lists the table's monitors. */
const struct table_monitor *table_find_monitor(const struct table *table, const char *name,
                                               struct error *error);

enum table_cache {
    TABLE_WARM, /* calls follow each other within microseconds */
    TABLE_COLD, /* the program emptied the core's own caches since the last call */
};

enum table_match {
    TABLE_MEASURED,
    TABLE_INTERPOLATED,   /* between two sizes */
    TABLE_EXTRAPOLATED,   /* the nearest size's cost, or the other cache state's */
    TABLE_OTHER_FUNCTION, /* never measured: the middle function's, with all others' range */
};

/* What one call costs its own rank. The parts are NaN where only the total could be measured. */
struct table_cost {
    struct estimate total_ns;     /* typical: before + after */
    struct estimate amortized_ns; /* the total with rare stalls spread over all calls */
    struct estimate before_ns;
    struct estimate after_ns;
    double before_inside_ns; /* how much of each lies between the monitor's own two timestamps */
    double after_inside_ns;
    bool gauged; /* from four times per call; otherwise from pairing */
    enum table_match match;
};

/*
 * `function` is a C name, such as "MPI_Send"; `size_bytes` is one message, or one rank's share of
 * a collective. Uses the nearest number of ranks. False if the monitor has no costs at all.
 * It searches, so keep the answer for a hot loop.
 */
bool table_cost(const struct table_monitor *monitor, const char *function, unsigned ranks,
                uint64_t size_bytes, enum table_cache cache, struct table_cost *cost);

enum table_link {
    TABLE_WITHIN_NODE,
    TABLE_BETWEEN_NODES,
};

/* LogGP: a small message takes send_overhead + latency + receive_overhead. */
struct table_network {
    struct estimate latency_ns;          /* L */
    struct estimate send_overhead_ns;    /* o at the sender */
    struct estimate receive_overhead_ns; /* o at the receiver */
    struct estimate gap_ns;              /* g */
    struct estimate byte_gap_ns;         /* G, for each byte */
    double eager_limit_bytes; /* the largest MPI_Send that returns before its receive is posted */
};

/* NULL where that link was not measured. */
const struct table_network *table_network(const struct table *table, enum table_link link);

/* From entering MPI_Send to leaving a waiting MPI_Recv, interpolated between measured sizes. */
struct estimate table_transfer_ns(const struct table *table, enum table_link link,
                                  uint64_t size_bytes);

#endif
