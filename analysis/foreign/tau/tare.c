/*
 * A timer's exclusive time holds the inner part of its own probes, and the outer part of its
 * children's. Its inclusive time also holds all that is taken off those children.
 */
#include "analysis/foreign/tau/tau.h"
#include "analysis/model/visits.h"

#include <stdlib.h>
#include <string.h>

/* A timer that is no path, and what its calls and its known children come to. */
struct node {
    struct timer *timer;
    double outside_ns;
    double known_children, children_outside_ns;
    size_t first_edge; /* from 1 */
};

struct call_edge {
    struct node *parent, *child;
    struct timer *path;
    size_t next; /* with the same parent; from 1 */
};

struct tree {
    struct node *nodes;   /* by name */
    struct node **rising; /* by inclusive time */
    struct call_edge *edges;
    size_t node_count, edge_count;
};

static double within(double tare_ns, double time_ns)
{
    return fmax(fmin(tare_ns, time_ns), 0);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? fmin(part / whole, 1) : 0;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct node *)left)->timer->name,
                  ((const struct node *)right)->timer->name);
}

static int compare_to_name(const void *key, const void *node)
{
    const struct text *name = key;
    const char *other = ((const struct node *)node)->timer->name;
    int order = strncmp(name->bytes, other, name->length);
    return order ? order : -(other[name->length] != '\0');
}

static int compare_times(const void *left, const void *right)
{
    double a = (*(struct node *const *)left)->timer->inclusive_ns;
    double b = (*(struct node *const *)right)->timer->inclusive_ns;
    return (a > b) - (a < b);
}

static struct node *find_node(const struct tree *tree, const char *start, const char *end)
{
    start += strspn(start, " ");
    while (end > start && end[-1] == ' ')
        end--;
    struct text name = {start, (size_t)(end - start)};
    return bsearch(&name, tree->nodes, tree->node_count, sizeof *tree->nodes, compare_to_name);
}

/* Each call lies in one path, whose last two names are the caller and the callee. */
static void add_edge(struct tree *tree, struct timer *path)
{
    const char *parent = path->name, *child = path->name;
    for (const char *arrow; (arrow = strstr(child, "=>")); child = arrow + 2)
        parent = child;
    struct call_edge edge = {find_node(tree, parent, child - 2),
                             find_node(tree, child, strchr(child, '\0')), .path = path};
    if (!edge.child)
        return;
    if (edge.parent) {
        edge.parent->known_children += path->calls;
        edge.parent->children_outside_ns +=
            edge.child->outside_ns * ratio(path->calls, edge.child->timer->calls);
        edge.next = edge.parent->first_edge;
        edge.parent->first_edge = tree->edge_count + 1;
    }
    tree->edges[tree->edge_count++] = edge;
}

/* Makes the nodes, each with the inner part of its own probes as its tare so far. */
static void price_nodes(struct tree *tree, struct tau_file *file, const struct recording *recording,
                        size_t stream)
{
    const struct sums *sums = recording->source;
    const struct stream_info *info = &recording->streams[stream];
    double kept_share = sums->threads[stream].kept_share, synced_ns = 0, sync_tare_ns = 0;
    for (size_t index = 0; index < file->timer_count; index++) {
        struct timer *timer = &file->timers[index];
        if (timer->kind >= TIMER_PATH)
            continue;
        struct node *node = &tree->nodes[tree->node_count++];
        const struct sum *row =
            timer->kind == TIMER_MPI ? sums_find(sums, info->rank, info->thread, index) : NULL;
        node->timer = timer;
        if (row) {
            timer->inclusive_tare_ns = row->inside_ns;
            timer->exclusive_tare_ns = row->inside_ns * ratio(timer->exclusive_ns, row->timed_ns);
            node->outside_ns = fmax(row->probes_ns * kept_share - row->inside_ns, 0);
            synced_ns += timer->inclusive_ns - timer->exclusive_ns;
            sync_tare_ns += timer->inclusive_tare_ns - timer->exclusive_tare_ns;
        } else if (timer->kind == TIMER_REGION) {
            double probes_ns =
                kept_share * foreign_visits_ns(&sums->foreign, timer->calls,
                                               cold_visits(timer->calls, timer->exclusive_ns));
            timer->exclusive_tare_ns = within(probes_ns * TAU_INSIDE_SHARE, timer->exclusive_ns);
            node->outside_ns = probes_ns - timer->exclusive_tare_ns;
        }
    }
    for (size_t index = 0; index < file->timer_count; index++) {
        struct timer *timer = &file->timers[index];
        if (timer->kind == TIMER_SYNC)
            timer->exclusive_tare_ns = timer->inclusive_tare_ns =
                timer->exclusive_ns * ratio(sync_tare_ns, synced_ns);
    }
}

static bool holds_others(const struct timer *timer)
{
    return timer->kind == TIMER_REGION || timer->kind == TIMER_OWN;
}

/* Children that no path names are taken to be like the mean of all timers that are shorter. */
static void sum_upwards(const struct tree *tree)
{
    double calls = 0, outside_ns = 0, shorter_ns = 0, shorter_tare_ns = 0;
    for (size_t index = 0; index < tree->node_count; index++) {
        const struct node *node = tree->rising[index];
        struct timer *timer = node->timer;
        if (holds_others(timer)) {
            double unknown = fmax(timer->children - node->known_children, 0);
            double unseen_ns = timer->inclusive_ns - timer->exclusive_ns, below_ns = 0;
            for (size_t at = node->first_edge; at && at <= tree->edge_count;
                 at = tree->edges[at - 1].next) {
                const struct call_edge *edge = &tree->edges[at - 1];
                below_ns += edge->child->timer->inclusive_tare_ns *
                            ratio(edge->path->calls, edge->child->timer->calls);
                unseen_ns -= edge->path->inclusive_ns;
                timer->leads_to_mpi |=
                    edge->child->timer->leads_to_mpi || edge->child->timer->role != ROLE_NOT_MPI;
            }
            below_ns += unknown != 0 ? shorter_tare_ns * ratio(fmax(unseen_ns, 0), shorter_ns) : 0;
            timer->exclusive_tare_ns = within(timer->exclusive_tare_ns + node->children_outside_ns +
                                                  outside_ns * ratio(unknown, calls),
                                              timer->exclusive_ns);
            timer->inclusive_tare_ns = timer->exclusive_tare_ns +
                                       within(below_ns, timer->inclusive_ns - timer->exclusive_ns);
        }
        calls += timer->kind == TIMER_SYNC ? 0 : timer->calls;
        outside_ns += node->outside_ns;
        shorter_ns += timer->exclusive_ns;
        shorter_tare_ns += timer->exclusive_tare_ns;
    }
}

static void share_with_path(const struct call_edge *edge)
{
    const struct timer *whole = edge->child->timer;
    struct timer *path = edge->path;
    double share = ratio(path->calls, whole->calls);
    path->exclusive_tare_ns = within(whole->exclusive_tare_ns * share, path->exclusive_ns);
    path->inclusive_tare_ns = path->exclusive_tare_ns +
                              within((whole->inclusive_tare_ns - whole->exclusive_tare_ns) * share,
                                     path->inclusive_ns - path->exclusive_ns);
}

int tau_share_tare(struct tau_file *file, const struct recording *recording, size_t stream,
                   struct error *error)
{
    size_t most = file->timer_count + 1;
    struct tree tree = {calloc(most, sizeof *tree.nodes), calloc(most, sizeof(void *)),
                        .edges = calloc(most, sizeof *tree.edges)};
    int result = tree.nodes && tree.rising && tree.edges ? 0 : error_set(error, "out of memory");
    if (!result) {
        price_nodes(&tree, file, recording, stream);
        qsort(tree.nodes, tree.node_count, sizeof *tree.nodes, compare_names);
        for (size_t index = 0; index < tree.node_count; index++)
            tree.rising[index] = &tree.nodes[index];
        qsort(tree.rising, tree.node_count, sizeof(void *), compare_times);
        for (size_t index = 0; index < file->timer_count; index++)
            if (file->timers[index].kind == TIMER_PATH)
                add_edge(&tree, &file->timers[index]);
        sum_upwards(&tree);
        for (size_t index = 0; index < tree.edge_count; index++)
            share_with_path(&tree.edges[index]);
    }
    free(tree.nodes);
    free(tree.rising);
    free(tree.edges);
    return result;
}
