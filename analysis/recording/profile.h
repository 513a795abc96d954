/* A recording of any detail, summed into rows. */
#ifndef MPITARE_ANALYSIS_RECORDING_PROFILE_H
#define MPITARE_ANALYSIS_RECORDING_PROFILE_H

#include "analysis/recording/recording.h"
#include "core/base/estimate.h"
#include "core/base/map.h"

/* What gets a row of its own, besides the function. */
enum profile_keys {
    PROFILE_BY_RANK = 1 << 0,
    PROFILE_BY_SITE = 1 << 1,
    PROFILE_BY_PEER = 1 << 2,
    PROFILE_ONE_SIDED = 1 << 3, /* leaves all other calls out */
};

struct profile_row {
    uint32_t rank, function, site;
    int32_t partner;
    bool outside_run; /* it opens or closes MPI, and is timed under every monitor */
    uint64_t calls, bytes_sent, bytes_received;
    uint32_t unknown_bytes; /* as in a tally */
    uint32_t told_bytes;    /* the same flags, where some call of a trace had them */
    uint64_t puts, gets, accumulates;
    bool synchronises;          /* a window */
    double probes_ns, error_ns; /* the monitor's own time, and its error */
    double least_ns, most_ns;   /* of one call; NaN where no call was timed by itself */
    double weighed_ns;          /* the probes that those two hold, and `timed_ns` does not */
    double tick_ns;             /* bin k of the histogram starts at 2^k of these */
    uint64_t histogram[HISTOGRAM_BINS];

    /* What profile_gross_ns() works from. */
    uint64_t samples;
    double timed_ns, squared_ns, untimed_ns, sample_ns;
    double order; /* its gross time, or 0 where that is unknown */
};

struct profile_rank {
    uint64_t calls;
    double wall_ns;             /* NaN if its end is unknown */
    double mpi_ns;              /* summed over its threads; NaN if it was not measured */
    double probes_ns, error_ns; /* likewise summed */
    double hooks_ns; /* of the probes, those of regions, once a correction has added them */
};

struct profile {
    uint32_t detail;
    double gross_ns;           /* of the run; NaN if its end is unknown */
    struct profile_row **rows; /* by rank, and then by falling time or calls */
    size_t row_count, row_capacity;
    struct profile_rank *ranks; /* NULL after merging */
    struct map index;
};

/* Which of PROFILE_BY_SITE and PROFILE_BY_PEER the monitor kept. */
unsigned profile_keys_kept(const struct recording *recording);

/* Always by rank. `progress` may be NULL. */
struct profile *profile_create(struct recording *recording, unsigned keys,
                               void (*progress)(void *context, double done), void *context,
                               struct error *error);

/* The same rows under fewer keys. */
struct profile *profile_merge(const struct profile *profile, unsigned keys, struct error *error);
void profile_destroy(struct profile *profile);

/*
 * From probe entry to probe exit. Timed samples give Student's 95% interval, and timer ticks the
 * exact Poisson one; a time that was measured in full has no interval.
 */
struct estimate profile_gross_ns(const struct profile *profile, const struct profile_row *row);

#endif
