/* Why a run took as long as it did, in net time. docs/explaining.md gives the method. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_EXPLAIN_H
#define MPITARE_ANALYSIS_EXPLAIN_EXPLAIN_H

#include "analysis/correct/correct.h"
#include "analysis/explain/hotspots.h"
#include "analysis/recording/user_frame.h"
#include "core/base/estimate.h"

#include <jansson.h>
#include <stdio.h>

/*
 * An MPI function, and the first frame of its stack that is the user's (see user_frame.h). Equal
 * places are one object. Texts that are not known are "".
 */
struct place {
    const char *function;
    const char *file; /* NULL with no debug information */
    int line;
    const char *location;                  /* "halo.c:41" or "halo+0x11d3" */
    const char *routine, *inside, *caller; /* the function there, its callee and its caller */
    const char *site;                      /* "halo.c:41 < smooth", "halo+0x11d3 (exchange)" */
    const char *shallow_module;            /* the library in which its stack ends, or NULL */
    uint32_t number;
};

/* "MPI_Send at halo.c:41 (exchange < smooth)", or "MPI_Wait in KSPSolve at heat.c:9 (main)". */
struct place_words {
    char text[1024];
};
struct place_words place_spell(const struct place *place);

/* Times on the recording's clock, as the replay's observer is told them. */
struct episode {
    uint32_t rank;
    double gross_begin_ns, gross_end_ns, net_begin_ns, net_end_ns;
};

enum {
    FINDING_RANKS = 8,
};

/* The ranks with the largest parts of a finding, largest first. */
struct rank_parts {
    size_t total_count, count; /* that have a part, and that are listed */
    struct rank_part {
        uint32_t rank;
        double net_s, gross_s;
    } * items; /* at most FINDING_RANKS, in the explanation's rank_parts */
};

/* All waits of one kind at one place for one other place. Times are summed over the ranks. */
struct wait_finding {
    enum wait_kind kind;
    const struct place *place, *cause;
    uint64_t count, gross_count;
    struct estimate net_s;
    double gross_s;
    bool monitor_made; /* it is there in gross time, and all but gone in net time */
    struct rank_parts ranks, cause_ranks;
    struct episode worst; /* the longest in net time; if monitor_made, in gross time */
    uint32_t worst_cause_rank;
    struct hotspot_parts hotspots; /* that made the late rank late */
};

/* The computation between two calls, or with no `from`, the time inside the call `to`. */
struct path_step {
    const struct place *from, *to;
    struct estimate net_s; /* on the critical path */
    struct rank_parts ranks;
    struct hotspot_parts hotspots;
};

/* While the critical path was on one rank. One ends where the next begins. */
struct path_segment {
    struct episode episode;
    bool mixed; /* it stands for several short ones, and names the rank that led them */
};

/* How much longer, step by step, the rank that sets the pace computes than the mean rank. */
struct imbalance {
    const struct place *from, *to; /* the most uneven part of the step; NULL for the whole run */
    uint32_t step;                 /* as in struct work_totals */
    uint32_t rank, gross_rank;     /* that computes most in all */
    bool in_turn;                  /* that rank accounts for under half of it */
    double mean_s;
    struct estimate net_s;
    double gross_s;
    bool monitor_made;
    struct hotspot_parts hotspots;
};

/* A blocking call with computation beside it. */
struct overlap {
    const struct place *place;
    uint64_t count;
    struct estimate blocked_s, hidden_s; /* summed over ranks: in the call, and what work covers */
    struct estimate most_gain_s;         /* an upper bound on what the run gains */
    bool replayed;                       /* ... which a replay has made tighter */
};

struct explained_rank {
    struct estimate work_s, wait_s, caused_s, path_s;
    double gross_work_s;
};

struct faster_rank {
    uint32_t rank;
    double factor;
};

/* A change to the program or the machine. All its parts are made together. */
struct supposition {
    const char *const *without_waits; /* FILE:LINE, MODULE+OFFSET or an MPI function */
    const struct faster_rank *faster_ranks;
    size_t without_wait_count, faster_rank_count;
    double latency_s, bandwidth_bytes_per_s; /* NaN: as recorded */
    double send_overhead_s; /* of the latency, what keeps the sender busy; 0 or NaN if unknown */
};

struct what_if {
    enum {
        WHAT_IF_SUPPOSED, /* the options' supposition holds */
        WHAT_IF_NO_WAIT,  /* the calls at `place` never wait */
        WHAT_IF_BALANCED, /* each step's computation is spread evenly */
    } kind;
    const struct supposition *supposition;
    const struct place *place;
    struct estimate net_s, gain_s;
};

struct host {
    const char *name;
    uint32_t slots;
    double speed; /* at computation; the recording's machine is 1 */
};

enum {
    ALLOCATION_MAX_RANKS = 16384,
};

struct allocation {
    const struct host *hosts; /* the options' */
    size_t host_count;
    uint32_t *rank_hosts;
    struct estimate net_s;
    struct estimate in_order_s; /* with the hosts filled one after another, as given */
    size_t replays;
};

enum graph_level {
    GRAPH_BY_CALL, /* a node for each stretch of computation */
    GRAPH_BY_RANK, /* ... for all of a rank's that end at one place */
    GRAPH_BY_LINE, /* ... for all ranks' */
    GRAPH_LEVELS,
};

struct explanation_options {
    /* As for `correct`, but with no output. Its observer sees only the first replay. */
    struct correction_options correction;

    /* Segments of the critical path: none if 0, else at most about this many. */
    size_t most_segments;
    double from_ns, to_ns; /* in gross time, where they are wanted; the whole run if equal */

    /* At most this many what-ifs, to say what mending the largest findings would gain. */
    size_t suggestions;

    /* Optional. With hosts, its latency and bandwidth are also those between them. */
    const struct supposition *supposition;
    const struct host *hosts;
    size_t host_count;

    struct library_patterns libraries;

    bool graph; /* keep the task graph, for explanation_write_graph() ... */
    enum graph_level
        graph_level; /* ... at this level; GRAPH_LEVELS is the finest that is legible */
};

/* Every list is sorted by net time, largest first. Texts last as long as it and the recording. */
struct explanation {
    struct correction *correction;
    struct hotspots hotspots;
    bool is_traced;                          /* else nothing below is known */
    struct estimate path_work_s, path_mpi_s; /* together, the net time */
    struct imbalance imbalance;
    struct what_if balanced;
    double noise_s; /* of the imbalance, what that leaves, for it may be the machine's */
    size_t wait_count, step_count, segment_count, imbalance_count, overlap_count;
    struct wait_finding *waits;
    struct path_step *steps;
    struct path_segment *segments; /* in the order of time */
    struct imbalance *imbalances;  /* together, at most the whole */
    struct overlap *overlaps;
    struct explained_rank *ranks; /* one for each of the recording's */
    size_t what_if_count;
    struct what_if *what_ifs;      /* the supposition first, if there is one */
    struct allocation *allocation; /* NULL without hosts */

    /* Its own. */
    struct places *places;
    struct graph *graph;
    struct rank_part *rank_parts;
    struct hotspot_part *hotspot_parts;
};

/* Fails for a recording that has no trace and no hotspots. `options` may be NULL. */
/* Of workers, only the first gets more than the correction. */
struct explanation *explanation_create(struct recording *recording,
                                       const struct explanation_options *options,
                                       struct error *error);
void explanation_destroy(struct explanation *explanation);

/* What `mpitare explain --format json` prints. Its lists are in the order of those above. */
json_t *explanation_json(const struct explanation *explanation);

/* As Graphviz. Gives the level that it is drawn at; fails if none is small enough. */
int explanation_write_graph(const struct explanation *explanation, FILE *file,
                            enum graph_level *level, struct error *error);

/* "late_sender", "late_receiver", "collective" or "one_sided". */
const char *wait_kind_name(enum wait_kind kind);

#endif
