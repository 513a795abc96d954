/* The task graph, kept at every level of detail that is still small enough to draw. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_GRAPH_H
#define MPITARE_ANALYSIS_EXPLAIN_GRAPH_H

#include "analysis/explain/explain.h"
#include "core/base/map.h"

/* A level with more is given up, unless it was asked for; and then past the second. */
enum {
    GRAPH_LEGIBLE_TASKS = 120,
    GRAPH_MAX_TASKS = 5000,
    GRAPH_EDGES_A_TASK = 10,
};

enum graph_edge_kind {
    GRAPH_EDGE_ORDER,
    GRAPH_EDGE_MESSAGE,
    GRAPH_EDGE_WAIT, /* for a receiver, or the last to come to a collective or a window */
};

struct task {
    const struct place *place;
    uint32_t number, rank;
    uint64_t count;
    double work_ns, end_ns;
    double path_ns; /* not by call: the segments tell that */
};

struct graph_edge {
    const struct task *from, *to;
    enum graph_edge_kind kind;
    uint64_t count, bytes;
    double wait_ns;
};

struct drawing {
    enum graph_level level;
    size_t most_tasks;
    bool given_up;
    struct map task_map, edge_map;
    struct task **tasks; /* as many as the map holds, in the order they came */
    struct graph_edge **edges;
    size_t task_capacity, edge_capacity;
    struct loose_edges *loose; /* for each stream; and one more, for a rank that has none */
};

/* `wanted` is GRAPH_LEVELS for the finest that is legible. NULL when out of memory. */
struct graph *graph_create(const struct recording *recording, struct places *places,
                           enum graph_level wanted);
void graph_destroy(struct graph *graph);

/* A task is the computation, `work_ns`, that ends at a call, or at a rank's end. */
void graph_add_call(struct graph *graph, const struct replayed_call *event,
                    const struct place *place, double work_ns);
void graph_end_rank(struct graph *graph, uint32_t rank, double end_ns, const struct place *place,
                    double work_ns);

/* How much of the critical path a rank's tasks that end at the place hold. */
void graph_add_path(struct graph *graph, uint32_t rank, const struct place *place, double path_ns);

/* The finest that was not given up, or NULL. */
const struct drawing *graph_drawing(const struct graph *graph);

#endif
