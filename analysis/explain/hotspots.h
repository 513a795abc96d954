/* The program's own functions that an explanation's computation was spent in. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_HOTSPOTS_H
#define MPITARE_ANALYSIS_EXPLAIN_HOTSPOTS_H

#include "core/base/estimate.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    HOTSPOT_LINES = 3,
    FINDING_HOTSPOTS = 5,
};

struct hotspot_line {
    const char *file; /* NULL with no debug information */
    int line;
    const char *inlined; /* the function that the line is in, if that is another; else NULL */
    struct estimate net_s;
};

/* A function or a region, without those that it calls. Times are summed over ranks and threads. */
struct hotspot {
    const char *name;   /* brief; for code with no symbol, "libm.so.6 (no symbol)" */
    const char *symbol; /* NULL for such code */
    const char *module; /* a path; NULL for a region */
    struct estimate net_s;
    struct estimate path_s; /* on the critical path; NaN if that is not known */
    size_t line_count;
    struct hotspot_line
        lines[HOTSPOT_LINES]; /* dearest first. A region has the one where it begins */
};

enum hotspot_source {
    HOTSPOTS_NONE,
    HOTSPOTS_SAMPLES,
    HOTSPOTS_REGIONS,
};

struct hotspots {
    enum hotspot_source source;
    bool was_refused; /* the kernel gave no samples */
    bool in_steps;    /* findings have their parts */
    bool holds_mpi;   /* no trace tells the samples in MPI calls from the rest */
    uint64_t samples;
    double ranks_s; /* the run's time, for each rank */
    double whole_s; /* that shares are of: as in perf, the sampled threads' time on a core */
    struct estimate rest_s; /* as in struct hotspot_parts */
    size_t count;
    struct hotspot *items; /* largest first */
};

/* The largest hotspots of one finding. Together they are no more than it. */
struct hotspot_parts {
    enum hotspot_source source;

    /*
     * Each is how much longer the late or busy rank ran it than the others did. Otherwise none
     * stands out from the samples' noise, and they share the finding as they do that rank's time.
     */
    bool is_excess;
    size_t count;
    struct hotspot_part {
        const struct hotspot *hotspot;
        struct estimate net_s;
    } * items; /* at most FINDING_HOTSPOTS, in the explanation's hotspot_parts */

    /*
     * In none: in the kernel, asleep or outside all regions; behind a wait, in MPI too. It is 0
     * unless it stands out from the noise.
     */
    struct estimate rest_s;
};

/* Both add the field `hotspots`, and those that go with it. */
void hotspots_set_json(json_t *document, const struct hotspots *hotspots);
void hotspot_parts_set_json(json_t *finding, const struct hotspot_parts *parts);

#endif
