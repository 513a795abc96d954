/*
 * The critical path, found forwards. Every point of the run that may still be waited for has a tip,
 * whose ancestors are the longest path to it. Now and then, nodes that no tip leads to are dropped,
 * and those of one piece of work on a stretch with no branch are summed: so memory does not grow
 * with the run.
 */
#ifndef MPITARE_ANALYSIS_EXPLAIN_PATH_H
#define MPITARE_ANALYSIS_EXPLAIN_PATH_H

#include "analysis/explain/explain.h"
#include "analysis/workers/parcel.h"

#define PATH_JUMP 0x80000000U
#define PATH_SPOT 0x40000000U     /* a second series of numbers, whose steps take no time */
#define PATH_BORROWED 0x20000000U /* with the worker that has the path before it */

struct path_node {
    uint32_t parent; /* 0 ends the path, and the list of free nodes */
    uint32_t piece;  /* the caller's number, from 1; or PATH_JUMP and the rank that is left */
    union {
        struct {
            double work_ns, mpi_ns, end_ns;
        } step;
        struct {
            double gross_ns, net_ns;
            double lead_ns; /* of its rank over others that it stands for; negative if for none */
        } jump;
        uint32_t loan; /* of a borrowed one, which also has a step's `end_ns` */
    };
};

/* The path to a point is that to `node`, and then the piece of work, if there is one. */
struct path_tip {
    uint32_t node, piece;
};

/* The caller sets the first five, and zeroes the rest. */
struct path_tree {
    size_t most_segments;
    double from_ns, to_ns;    /* where segments are wanted, in gross time; either may be infinite */
    double first_ns, last_ns; /* the part of that which the run covers; the last may be NaN */

    struct path_tip *tips; /* by the points' slots */
    size_t tip_capacity;
    struct path_node *nodes;
    uint8_t *states;
    uint32_t capacity, free, free_count;
    struct stamp *stamps;
    size_t stamp_capacity;
    uint64_t chain;

    /* Nodes that other workers' paths lead to. A free loan holds the next, counted from 1. */
    uint32_t *loans;
    bool *is_lent;
    size_t loan_capacity, lent_capacity;
    uint32_t loan_count, free_loan;
    struct parcel *returns; /* by worker, its loans that no path here needs; the caller's */
};

/* Frees some nodes, or makes more. False when out of memory. */
bool path_make_room(struct path_tree *path, size_t highest_number);
void path_clear(struct path_tree *path);

/* Frees every node; and makes more, whatever is in use. */
void path_empty(struct path_tree *path);
bool path_grow(struct path_tree *path);

/* Keeps the path to the node for another worker, until it is given back. */
bool path_lend(struct path_tree *path, uint32_t node, uint32_t *loan);
void path_take_back(struct path_tree *path, uint32_t loan);

enum {
    PATH_ROOM = 4, /* nodes that may be added after `free_count` was found to be this large */
};

static inline uint32_t path_add(struct path_tree *path, uint32_t parent, uint32_t piece)
{
    uint32_t index = path->free;
    struct path_node *node = &path->nodes[index];
    path->free = node->parent;
    path->free_count--;
    node->parent = parent;
    node->piece = piece;
    return index;
}

static inline uint32_t path_add_step(struct path_tree *path, uint32_t parent, uint32_t piece,
                                     double work_ns, double mpi_ns, double end_ns)
{
    uint32_t index = path_add(path, parent, piece);
    path->nodes[index].step.work_ns = work_ns;
    path->nodes[index].step.mpi_ns = mpi_ns;
    path->nodes[index].step.end_ns = end_ns;
    return index;
}

static inline uint32_t path_borrow(struct path_tree *path, uint32_t worker, uint32_t loan,
                                   double end_ns)
{
    uint32_t index = path_add_step(path, 0, PATH_BORROWED | worker, 0, 0, end_ns);
    path->nodes[index].loan = loan;
    return index;
}

static inline bool path_is_borrowed(const struct path_node *node)
{
    return node->piece >> 29 == PATH_BORROWED >> 29;
}

/* The path leaves the rank. It is noted only if segments are wanted. */
static inline uint32_t path_add_jump(struct path_tree *path, uint32_t parent, uint32_t rank,
                                     double gross_ns, double net_ns)
{
    if (!path->most_segments)
        return parent;
    uint32_t index = path_add(path, parent, PATH_JUMP | rank);
    path->nodes[index].jump.gross_ns = gross_ns;
    path->nodes[index].jump.net_ns = net_ns;
    path->nodes[index].jump.lead_ns = -1;
    return index;
}

/* Of the path that begins at `start_ns` and ends with the jump `last`. False when out of memory. */
bool path_list_segments(struct path_tree *path, uint32_t last, double start_ns,
                        struct explanation *explanation);

#endif
