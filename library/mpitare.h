/*
 * libmpitare: what a monitor's probes cost, from a table that `mpitare table` wrote.
 * Build with `pkg-config --cflags --libs mpitare`. The manual has more, in formats.md.
 *
 * An open table never changes: any number of threads may use it at once, and nothing but
 * mpitare_table_open allocates. Every pointer that it gives lasts until mpitare_table_close.
 */
#ifndef MPITARE_H
#define MPITARE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define MPITARE_API __attribute__((visibility("default")))
#else
#define MPITARE_API
#endif

/* Rises whenever something is added here. Nothing is ever changed or removed. */
#define MPITARE_API_VERSION 2

/* The same, of the library that is loaded. */
MPITARE_API unsigned mpitare_api_version(void);

struct mpitare_table;
struct mpitare_monitor;

/* NULL on failure, with the cause in `message`, which may itself be NULL. */
MPITARE_API struct mpitare_table *mpitare_table_open(const char *path, char *message,
                                                     size_t message_size);
MPITARE_API void mpitare_table_close(struct mpitare_table *table);

/* By name, or else by spec. On failure the message lists the table's monitors. */
MPITARE_API const struct mpitare_monitor *mpitare_monitor_find(const struct mpitare_table *table,
                                                               const char *name, char *message,
                                                               size_t message_size);

/* Counting from 0, and NULL past the last. */
MPITARE_API const struct mpitare_monitor *mpitare_monitor_at(const struct mpitare_table *table,
                                                             size_t index);
MPITARE_API const char *mpitare_monitor_name(const struct mpitare_monitor *monitor);
MPITARE_API const char *mpitare_monitor_spec(const struct mpitare_monitor *monitor);

/* How a call is made. 0 is a call to a peer on the same host, soon after the last call. */
enum {
    MPITARE_OTHER_HOST = 1 << 0, /* the placement: its peers are on other hosts */
    MPITARE_COLD = 1 << 1,       /* the program has emptied the core's caches since the last call */
    MPITARE_NO_PEER = 1 << 2     /* its peer is MPI_PROC_NULL */
};

/* What the table lacked. The nearest measurement stands in, and its interval may not hold. */
enum {
    MPITARE_EXTRAPOLATED_SIZE = 1 << 0,
    MPITARE_EXTRAPOLATED_RANKS = 1 << 1,
    MPITARE_EXTRAPOLATED_PLACEMENT = 1 << 2,
    MPITARE_EXTRAPOLATED_COLD = 1 << 3,
    MPITARE_EXTRAPOLATED_VARIANT = 1 << 4, /* such as a real peer for MPI_PROC_NULL */
    MPITARE_EXTRAPOLATED_FUNCTION = 1 << 5 /* the middle function's cost, with all others' range */
};

/* A figure with its 95% interval. What was not measured is NaN. */
struct mpitare_estimate {
    double value, low, high;
};

/* What one call costs its own rank. Later versions add fields at the end. */
struct mpitare_cost {
    uint32_t extrapolated; /* MPITARE_EXTRAPOLATED_*; 0 if it was measured or interpolated */
    uint32_t interpolated; /* 1 if it lies between measurements, with nothing extrapolated */
    struct mpitare_estimate typical_ns;
    struct mpitare_estimate amortized_ns; /* with rare stalls, such as flushes, spread over all */
    struct mpitare_estimate before_ns;    /* the typical cost's part before the real call */
    struct mpitare_estimate after_ns;
};

enum {
    MPITARE_OK = 0,
    MPITARE_NO_COSTS = -1,    /* the table has none for this monitor */
    MPITARE_BAD_ARGUMENT = -2 /* a NULL, 0 ranks, or a flag that this version does not know */
};

/*
 * `function` is a C name, such as "MPI_Send". `size_bytes` is one message, or one rank's share of
 * a collective. Pass `sizeof *cost` as `cost_size`: no more is written, and fields that this
 * version does not know are zeroed. On failure `cost` is left alone.
 */
MPITARE_API int mpitare_lookup(const struct mpitare_monitor *monitor, const char *function,
                               uint64_t size_bytes, unsigned ranks, unsigned flags,
                               struct mpitare_cost *cost, size_t cost_size);

/*
 * What it costs to enter and leave one instrumented function of the program, beyond hooks that do
 * nothing. Later versions add fields at the end.
 */
struct mpitare_region_cost {
    struct mpitare_estimate warm_ns;
    struct mpitare_estimate cold_ns;     /* after the program has emptied the core's caches */
    struct mpitare_estimate filtered_ns; /* if the tool leaves the function out at run time */
};

/* Since version 2. `cost_size` and the result are as for mpitare_lookup. */
MPITARE_API int mpitare_lookup_region(const struct mpitare_monitor *monitor,
                                      struct mpitare_region_cost *cost, size_t cost_size);

#ifdef __cplusplus
}
#endif

#endif
