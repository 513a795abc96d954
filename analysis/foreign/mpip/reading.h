/* A report while it is read: its lines for each rank, and the totals that it states beside them. */
#ifndef MPITARE_ANALYSIS_FOREIGN_MPIP_READING_H
#define MPITARE_ANALYSIS_FOREIGN_MPIP_READING_H

#include "analysis/foreign/mpip/mpip.h"
#include "core/base/map.h"

struct site {
    size_t depth;
    struct frame frames[STACK_MAX_FRAMES];
    struct sum stated, listed; /* by the line for all ranks, and by those for each */
    struct sum rest;           /* what those leave out, and no rank has been given yet */
};

/* One site on one rank. The lists of sizes have it even where -t drops it from the times. */
struct site_on_rank {
    bool listed;
    uint64_t calls, bytes;
};

struct task {
    const char *host;
    double wall_ns, mpi_ns;
    double rows_ns; /* of the latter, what its rows hold so far */
};

struct reading {
    struct recording *recording;
    struct mpip *mpip;
    struct error *error;
    struct map sites, sites_on_ranks;
    struct task *tasks;
    size_t task_count, task_capacity;
    double all_mpi_ns;
    size_t report_bytes;
    bool has_times, has_threshold;
};

static inline struct map_key site_on_rank_key(uint64_t site, uint32_t rank)
{
    return (struct map_key){site, rank, 0};
}

/* totals.c: adds rows for the calls that only a site's line for all ranks holds. */
int totals_restore(struct reading *reading);

/* Compares each task's rows with its stated time in MPI. They must be settled. */
void totals_check(const struct reading *reading);

#endif
