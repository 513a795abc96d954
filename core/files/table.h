/* Reading a correction table (docs/formats.md). Look-ups allocate nothing. */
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

/* In the file's order, and NULL past the last. */
const struct table_monitor *table_monitor_at(const struct table *table, size_t index);
const char *table_monitor_name(const struct table_monitor *monitor);
const char *table_monitor_spec(const struct table_monitor *monitor);

/* Entering and leaving one of the program's functions, beyond empty hooks. NaN if not measured. */
struct table_region {
    struct estimate warm_ns, cold_ns;
    struct estimate filtered_ns; /* one that the tool leaves out at run time */
    double record_ns; /* the least between two such events in the tool's own trace, at this cost */
};

struct table_region table_region(const struct table_monitor *monitor);

/*
 * How much more than its probes a monitor cost that program, as a share of them; NaN unless it was
 * measured. `monitor` is a name or a spec, and `command` starts with the program's path. Of several
 * rows, the last with the nearest number of ranks counts.
 */
struct estimate table_slowing(const struct table *table, const char *monitor, const char *command,
                              unsigned ranks);

/* What a monitor costs apart from its probes, at the nearest number of ranks. */
struct table_burden {
    struct estimate disk_per_call_bytes;
    struct estimate interrupted_percent; /* of the program's own time, by timers and threads */
    struct estimate init_s, finalize_s;
};

struct table_burden table_burden(const struct table_monitor *monitor, unsigned ranks);

/* How much longer a whole operation typically takes, at its smallest size and the nearest ranks. */
struct table_overhead {
    double overhead_ns;  /* NaN if it was not measured */
    double amortized_ns; /* the same for the mean, stalls included */
    uint64_t size_bytes;
};

struct table_overhead table_overhead(const struct table_monitor *monitor, const char *op,
                                     unsigned ranks);

enum table_link {
    TABLE_WITHIN_NODE,
    TABLE_BETWEEN_NODES,
};

enum table_cache {
    TABLE_WARM, /* calls follow each other within microseconds */
    TABLE_COLD, /* the program emptied the core's own caches since the last call */
};

enum table_match {
    TABLE_MEASURED,
    TABLE_INTERPOLATED,   /* between two sizes, or two numbers of ranks */
    TABLE_EXTRAPOLATED,   /* the nearest that was measured: see enum table_guess */
    TABLE_OTHER_FUNCTION, /* never measured: the middle function's, with all others' range */
};

/* The parts of a query that lie outside what was measured. */
enum table_guess {
    TABLE_GUESSED_SIZE = 1 << 0,
    TABLE_GUESSED_RANKS = 1 << 1,
    TABLE_GUESSED_LINK = 1 << 2,
    TABLE_GUESSED_CACHE = 1 << 3,
    TABLE_GUESSED_VARIANT = 1 << 4,
    TABLE_GUESSED_FUNCTION = 1 << 5,
};

/* What one call costs its own rank. The parts are NaN where only the total could be measured. */
struct table_cost {
    struct estimate total_ns;     /* typical: before + after */
    struct estimate amortized_ns; /* the total with rare stalls spread over all calls */
    struct estimate before_ns;
    struct estimate after_ns;
    double inside_ns; /* how much of it lies between the monitor's own two timestamps */
    double record_ns; /* how long one record took in the tool's own trace, at this cost */
    enum table_match match;
    unsigned guessed; /* enum table_guess */
};

/* A tool is taken to ignore a function on which it spends less than this share of a send's cost. */
#define TABLE_WATCHING_SHARE 0.2

/* Amortized, or else typical: where the calls that held the stalls are unknown, each bears some. */
static inline struct estimate table_mean_ns(const struct table_cost *cost)
{
    return isnan(cost->amortized_ns.value) ? cost->total_ns : cost->amortized_ns;
}

/* How much of the cost comes before the real call: from 0 to 1, and a half if it is not known. */
static inline double table_before_share(const struct table_cost *cost)
{
    double before_ns = fmax(cost->before_ns.value, 0), after_ns = fmax(cost->after_ns.value, 0);
    return before_ns + after_ns > 0 ? before_ns / (before_ns + after_ns) : 0.5;
}

enum table_call {
    TABLE_PLAIN_CALL,
    TABLE_NO_PEER,         /* it is to MPI_PROC_NULL */
    TABLE_PERSISTENT_WAIT, /* it completes persistent requests */
    TABLE_CALL_COUNT,
};

struct table_query {
    const char *function; /* a C name, such as "MPI_Send" */
    uint64_t size_bytes;  /* one message, or one rank's share of a collective */
    unsigned ranks;
    enum table_link link;
    enum table_cache cache;
    enum table_call call;
};

/* False if the monitor has no costs at all. Any number of threads may look up at once. */
bool table_look_up(const struct table_monitor *monitor, const struct table_query *query,
                   struct table_cost *cost);

enum {
    TABLE_ESTIMATES_BYTES = 4 * sizeof(struct estimate),
    TABLE_MIXED = 1 << 8, /* from more than one row */
};

/* Quicker: writes only a cost's four estimates. Returns -1, or enum table_guess and TABLE_MIXED. */
int table_look_up_estimates(const struct table_monitor *monitor, const struct table_query *query,
                            void *estimates);

/*
 * What each further request adds to MPI_Waitall or MPI_Startall: from a call with 2 small messages
 * and one with 256. NaN unless both were measured. It searches.
 */
struct estimate table_request_ns(const struct table_monitor *monitor, const char *function,
                                 enum table_call call);

/* table_look_up, for a call with a real peer on its own node. */
bool table_cost(const struct table_monitor *monitor, const char *function, unsigned ranks,
                uint64_t size_bytes, enum table_cache cache, struct table_cost *cost);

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
