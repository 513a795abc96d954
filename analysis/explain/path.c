#include "analysis/explain/path.h"

#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_NODES = 4096,
    MOST_NODES = 1 << 30,
    NODES_A_KEPT_ONE = 3, /* so that collecting costs each call a constant */
};

enum state {
    STATE_DEAD,
    STATE_LINK, /* it has one child, and is no tip */
    STATE_HEAD, /* a chain of links hangs from it */
};

/* Which node stands for a piece of work in the chain that is being summed. */
struct stamp {
    uint64_t chain;
    uint32_t node;
};

static void keep(struct path_tree *path, uint32_t tip)
{
    uint32_t index = tip;
    for (; index && path->states[index] == STATE_DEAD; index = path->nodes[index].parent)
        path->states[index] = STATE_LINK;
    path->states[index] = path->states[tip] = STATE_HEAD;
}

static double bin_of(const struct path_tree *path, const struct path_node *node)
{
    double share = (node->jump.gross_ns - path->first_ns) / (path->last_ns - path->first_ns);
    double bins = (double)path->most_segments / 2;
    return share < 0 ? -1 : share <= 1 ? (double)(int64_t)(share * bins) : INFINITY;
}

static double lead_ns(const struct path_node *node, const struct path_node *older)
{
    return node->jump.lead_ns < 0 ? later(node->jump.net_ns - older->jump.net_ns, 0)
                                  : node->jump.lead_ns;
}

/* A weighted majority vote: it finds the rank that had over half of the time, if one did. */
static void absorb(struct path_node *newer, struct path_node *middle, const struct path_node *older)
{
    double newer_ns = lead_ns(newer, middle), middle_ns = lead_ns(middle, older);
    newer->jump.lead_ns =
        newer->piece == middle->piece ? newer_ns + middle_ns : fabs(newer_ns - middle_ns);
    if (middle_ns > newer_ns)
        newer->piece = middle->piece;
    *middle = (struct path_node){.parent = middle->parent};
}

/* Of the jumps in one bin of time, only the first and the last stay. Others become empty steps. */
static void thin_jumps(struct path_tree *path, uint32_t head, bool to_the_start)
{
    struct path_node *newer = NULL, *middle = NULL;
    double bin = NAN;
    uint32_t index = head;
    do {
        struct path_node *node = &path->nodes[index];
        index = node->parent;
        if (!(node->piece & PATH_JUMP))
            continue;
        double node_bin = bin_of(path, node);
        if (!newer || node_bin != bin) {
            bin = node_bin;
            newer = node;
            middle = NULL;
            continue;
        }
        if (middle)
            absorb(newer, middle, node);
        middle = node;
    } while (to_the_start ? index : path->states[index] == STATE_LINK);
}

static void sum_chain(struct path_tree *path, uint32_t head)
{
    uint64_t chain = ++path->chain;
    struct path_node *nodes = path->nodes, *child = NULL;
    uint32_t index = head;
    do {
        const struct path_node *node = &nodes[index];
        struct stamp *stamp = node->piece & (PATH_JUMP | PATH_BORROWED)
                                  ? NULL
                                  : &path->stamps[2 * (size_t)(node->piece & ~PATH_SPOT) +
                                                  (node->piece >= PATH_SPOT)];
        if (child && stamp && stamp->chain == chain) {
            nodes[stamp->node].step.work_ns += node->step.work_ns;
            nodes[stamp->node].step.mpi_ns += node->step.mpi_ns;
            path->states[index] = STATE_DEAD;
            child->parent = node->parent;
        } else {
            if (stamp)
                *stamp = (struct stamp){chain, index};
            child = &nodes[index];
        }
        index = node->parent;
    } while (path->states[index] == STATE_LINK);
}

static void release(struct path_tree *path, uint32_t index)
{
    path->nodes[index].parent = path->free;
    path->nodes[index].piece = 0;
    path->free = index;
    path->free_count++;
}

/* Gives how much had to be looked at. */
static size_t collect(struct path_tree *path)
{
    memset(path->states, STATE_DEAD, path->capacity);
    for (size_t slot = 0; slot < path->tip_capacity; slot++)
        keep(path, path->tips[slot].node);
    for (uint32_t loan = 0; loan < path->loan_count; loan++)
        keep(path, path->is_lent[loan] ? path->loans[loan] : 0);
    for (uint32_t index = 1; index < path->capacity; index++) {
        if (path->states[index] != STATE_HEAD)
            continue;
        if (path->most_segments)
            thin_jumps(path, index, false);
        sum_chain(path, index);
    }
    path->free = path->free_count = 0;
    for (uint32_t index = path->capacity; --index;) {
        const struct path_node *node = &path->nodes[index];
        if (path->states[index] != STATE_DEAD)
            continue;
        if (path_is_borrowed(node))
            PARCEL_PUT(&path->returns[node->piece & ~PATH_BORROWED], node->loan);
        release(path, index);
    }
    return path->tip_capacity + path->loan_count + path->capacity - path->free_count;
}

static bool grow(struct path_tree *path, size_t capacity)
{
    struct path_node *nodes =
        capacity <= MOST_NODES ? reallocarray(path->nodes, capacity, sizeof *nodes) : NULL;
    path->nodes = nodes ? nodes : path->nodes;
    uint8_t *states = nodes ? realloc(path->states, capacity) : NULL;
    if (!states)
        return false;
    path->states = states;
    for (uint32_t index = (uint32_t)capacity; --index && index >= path->capacity;)
        release(path, index);
    path->capacity = (uint32_t)capacity;
    return true;
}

bool path_make_room(struct path_tree *path, size_t highest_number)
{
    if (!path->capacity)
        return grow(path, (size_t)path->capacity + LEAST_NODES);
    if (!array_reserve(&path->stamps, &path->stamp_capacity, 2 * highest_number + 1,
                       sizeof(struct stamp)))
        return false;
    size_t wanted = NODES_A_KEPT_ONE * collect(path);
    return wanted <= path->capacity || grow(path, wanted + wanted / 2);
}

void path_empty(struct path_tree *path)
{
    path->free = path->free_count = 0;
    for (uint32_t index = path->capacity; --index;)
        release(path, index);
}

bool path_grow(struct path_tree *path)
{
    return grow(path, 2 * (size_t)path->capacity);
}

bool path_lend(struct path_tree *path, uint32_t node, uint32_t *loan)
{
    if (path->free_loan) {
        *loan = path->free_loan - 1;
        path->free_loan = path->loans[*loan];
    } else if (array_reserve(&path->loans, &path->loan_capacity, path->loan_count, sizeof node) &&
               array_reserve(&path->is_lent, &path->lent_capacity, path->loan_count,
                             sizeof(bool))) {
        *loan = path->loan_count++;
    } else {
        return false;
    }
    path->loans[*loan] = node;
    return path->is_lent[*loan] = true;
}

void path_take_back(struct path_tree *path, uint32_t loan)
{
    path->is_lent[loan] = false;
    path->loans[loan] = path->free_loan;
    path->free_loan = loan + 1;
}

void path_clear(struct path_tree *path)
{
    free(path->loans);
    free(path->is_lent);
    free(path->tips);
    free(path->nodes);
    free(path->states);
    free(path->stamps);
}

static uint32_t older_jump(const struct path_tree *path, uint32_t index)
{
    do
        index = path->nodes[index].parent;
    while (index && !(path->nodes[index].piece & PATH_JUMP));
    return index;
}

/* Writes them backwards from `end`, unless that is NULL. */
static size_t walk_segments(const struct path_tree *path, uint32_t last, double start_ns,
                            struct path_segment *end)
{
    size_t count = 0;
    for (uint32_t index = last, older; index; index = older) {
        const struct path_node *node = &path->nodes[index];
        older = older_jump(path, index);
        struct episode episode = {
            node->piece & ~PATH_JUMP, older ? path->nodes[older].jump.gross_ns : start_ns,
            node->jump.gross_ns, older ? path->nodes[older].jump.net_ns : start_ns,
            node->jump.net_ns};
        if (episode.gross_end_ns < path->from_ns || episode.gross_begin_ns > path->to_ns)
            continue;
        count++;
        if (end)
            *--end = (struct path_segment){episode, node->jump.lead_ns >= 0};
    }
    return count;
}

bool path_list_segments(struct path_tree *path, uint32_t last, double start_ns,
                        struct explanation *explanation)
{
    if (walk_segments(path, last, start_ns, NULL) > path->most_segments)
        thin_jumps(path, last, true);
    size_t count = walk_segments(path, last, start_ns, NULL);
    if (!(explanation->segments = calloc(count + 1, sizeof *explanation->segments)))
        return false;
    explanation->segment_count = walk_segments(path, last, start_ns, explanation->segments + count);
    return true;
}
