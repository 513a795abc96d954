/*
 * A recording's regions, whatever its format: one tree of call paths for the whole run, and each
 * thread's sums on it. Times are exclusive: those of inner regions and of MPI calls are left out.
 * A region's gross time holds its own two hooks, which are its tare. In another tool's file it is
 * the file's own, and its tare is whatever part of all probes lies in it.
 *
 * What the hooks cost in each step of work comes with the calls: see `struct hooks` in events.h.
 */
#ifndef MPITARE_ANALYSIS_RECORDING_REGIONS_H
#define MPITARE_ANALYSIS_RECORDING_REGIONS_H

#include "analysis/recording/recording.h"
#include "core/base/map.h"

/* Sums and their errors add up. A time that is not known is NaN. */
struct region_sums {
    uint64_t visits;
    double gross_ns, tare_ns;
    double gauge_ns;       /* of the tare, the gauge's own part and not the tool's */
    double tare_error_ns;  /* half of its interval */
    double gross_error_ns; /* likewise, where only a sample of the visits was timed; else 0 */
    double inner_tare_ns;  /* that of its callees, which recording_regions() works out */
};

static inline double region_net_ns(const struct region_sums *sums)
{
    return sums->gross_ns - sums->tare_ns;
}

/* The texts last as long as the recording. */
struct region {
    const char *name;   /* readable */
    const char *symbol; /* as the linker or the tool knows it, so perhaps mangled; never NULL */
    const char *file;   /* or NULL */
    int line;           /* or 0 */
    bool manual;        /* the program marked it, and it is no function */
    bool fixed;         /* no filter can name it, as with OpenMP's constructs */

    /* Filled in by recording_regions(). */
    struct region_sums sums;
    bool leads_to_mpi; /* one of its paths does */
};

#define PATH_TOP UINT32_MAX

struct region_path {
    uint32_t parent; /* an earlier path, or PATH_TOP */
    uint32_t region;
    bool calls_mpi; /* itself; the format sets it */

    /* Filled in by recording_regions(). */
    struct region_sums sums;
    bool leads_to_mpi; /* it or a path below it calls MPI */
    uint32_t depth;
    uint64_t inclusive_visits; /* with the paths below it */
    double inclusive_ns;       /* likewise its gross time */
};

/* One thread's part of one path. Threads that make no MPI call have them too. */
struct region_share {
    uint32_t path, rank, thread;
    struct region_sums sums;
    bool aside; /* the thread makes no MPI call, so its hooks are in no step of work */
};

struct regions {
    struct region *regions;
    struct region_path *paths;
    struct region_share *shares; /* by rank */
    size_t region_count, path_count, share_count;
    struct region_sums sums; /* of all */
    bool paths_unknown;      /* a flat profile: it is not known which regions lead to MPI */
    bool overflowed;         /* some thread had too many paths, and the later ones are one region */

    /* The builder's own. */
    size_t region_capacity, path_capacity, share_capacity;
    struct map region_index, path_index;
};

/* Reads them anew. A recording with no regions gives an empty list. */
struct regions *recording_regions(struct recording *recording, struct error *error);
void regions_destroy(struct regions *regions);

/* The regions by falling gross time, as an array that the caller frees; NULL if out of memory. */
const struct region **regions_by_gross_time(const struct regions *regions);

/* The same for the paths: each is followed by those below it, the dearest first. */
const struct region_path **regions_in_tree_order(const struct regions *regions);

/*
 * For a format's `read_regions`. The first two find or add, and give the number. A region is known
 * by the addresses of its `symbol` and `file`, which must both come from catalog_text().
 */
int regions_define(struct regions *regions, const struct region *region, uint32_t *number,
                   struct error *error);
int regions_define_path(struct regions *regions, uint32_t parent, uint32_t region, uint32_t *path,
                        struct error *error);

/* Adds the other workers' regions, paths and shares. This one's keep their numbers. */
int regions_share(struct regions *regions, struct recording *recording, struct error *error);

/* Ranks must come in order. */
int regions_add(struct regions *regions, const struct region_share *share, struct error *error);

#endif
