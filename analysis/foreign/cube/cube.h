/*
 * Score-P's profile, a .cubex file. It is a tar archive: anchor.xml defines metrics, regions, call
 * paths and locations, and for metric N, N.index lists the paths that have a row in N.data. A row
 * has a value for each location.
 */
#ifndef MPITARE_ANALYSIS_FOREIGN_CUBE_CUBE_H
#define MPITARE_ANALYSIS_FOREIGN_CUBE_CUBE_H

#include "analysis/foreign/sums.h"
#include "analysis/recording/regions.h"

#include <limits.h>

/* So that a small file cannot claim much time or memory (docs/limits.md). */
enum {
    CUBE_MAX_MEMBER_BYTES = 1 << 30,
    CUBE_FREE_VALUES = 1 << 20, /* paths times locations; and CUBE_VALUES_A_BYTE more */
    CUBE_VALUES_A_BYTE = 16,
    CUBE_MAX_DEPTH = 1 << 16, /* of the XML's elements */
};

#define CUBE_NO_ROW UINT32_MAX

enum cube_metric_kind {
    METRIC_VISITS,
    METRIC_TIME,
    METRIC_LEAST_TIME,
    METRIC_MOST_TIME,
    METRIC_SENT,
    METRIC_PUT,
    METRIC_WRITTEN,
    METRIC_RECEIVED,
    METRIC_FETCHED,
    METRIC_READ,
    METRIC_COUNT,
};

struct cube_metric {
    bool defined;
    bool inclusive; /* a path's value holds those of the paths below it */
    bool integral;
    uint32_t number;
    uint32_t *rows; /* by path, or CUBE_NO_ROW; NULL if it has no values at all */
    double *values;
};

struct cube_region {
    struct region region;
    enum mpi_role role;
    uint32_t function;
    bool has_probe; /* it is the program's, and neither MPI's, Score-P's own nor sampled */
};

/* They stand in the order of the XML, so a path comes before those below it. */
struct cube_path {
    uint32_t parent, region; /* the first is PATH_TOP at the top */
    uint32_t children;
    bool in_mpi; /* it lies below an MPI call, and is part of that */
};

struct cube_location {
    uint32_t column; /* in a row */
    uint32_t rank, thread;
    const char *host;
    uint64_t visits; /* to regions with a probe */
    double cold_visits;
};

struct cube {
    struct sums sums;
    const struct recording *recording;
    char file[PATH_MAX];
    uint64_t file_bytes;
    struct cube_metric metrics[METRIC_COUNT];
    struct cube_region *regions;
    struct cube_path *paths;
    struct cube_location *threads; /* once it is open, by rank and thread, as the streams are */
    size_t region_count, path_count, thread_count;
    size_t region_capacity, path_capacity, thread_capacity;
    size_t column_count; /* of all locations: those of accelerators and metrics are no threads */
};

static inline double cube_value(const struct cube *cube, enum cube_metric_kind kind, size_t path,
                                const struct cube_location *thread)
{
    const struct cube_metric *metric = &cube->metrics[kind];
    return metric->rows && metric->rows[path] != CUBE_NO_ROW
               ? metric->values[metric->rows[path] * cube->column_count + thread->column]
               : 0;
}

/* members.c: a file in the archive. `bytes` stays NULL if it is absent, and is the caller's. */
struct cube_member {
    char name[32];
    uint8_t *bytes;
    size_t size;
};

int cube_read_members(const struct cube *cube, struct cube_member *members, size_t count,
                      struct error *error);

/* Replaces a member that gzip packed by its content. */
int cube_unpack_member(struct cube_member *member, struct error *error);

/* definitions.c */
int cube_read_definitions(struct recording *recording, struct error *error);

/* values.c */
int cube_read_values(struct cube *cube, struct error *error);

/* One thread's values on every path, with those below it and without. */
void cube_split_values(const struct cube *cube, enum cube_metric_kind kind,
                       const struct cube_location *thread, double *inclusive, double *exclusive);

#endif
