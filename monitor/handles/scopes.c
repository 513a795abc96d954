#include "monitor/handles/scopes.h"

#include "core/base/map.h"
#include "core/base/random.h"
#include "monitor/engine/monitor.h"
#include "monitor/engine/world.h"

#include <stdlib.h>
#include <string.h>

/* In place of a tag, which is never negative. */
enum {
    TAG_OF_WORLD = -2,
    TAG_OF_SELF = -3,
    TAG_OF_UNSEEN = -4,
};

/*
 * Threads may make scopes of one group at once, in any order, if the tags differ. So each tag is
 * counted apart, up to this many: a program may use a new one every time.
 */
enum {
    TAG_CLASSES = 1021,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_handle[SCOPE_FILE + 1];
static struct map orphan_counts;
static _Atomic uint64_t serials;

static struct ranks allocate_ranks(int count)
{
    int *ranks = monitor_allocate((size_t)count * sizeof *ranks);
    return (struct ranks){ranks ? count : 0, ranks};
}

struct ranks ranks_within(MPI_Group part, MPI_Group whole)
{
    int count = 0, likeness = MPI_UNEQUAL;
    PMPI_Group_size(part, &count);
    PMPI_Group_compare(part, whole, &likeness);
    if (likeness == MPI_IDENT || !count)
        return (struct ranks){count, NULL};
    struct ranks own = allocate_ranks(count), result = allocate_ranks(own.count);
    for (int index = 0; index < own.count; index++)
        own.ranks[index] = index;
    if (result.count)
        PMPI_Group_translate_ranks(part, count, own.ranks, whole, result.ranks);
    for (int index = 0; index < result.count; index++)
        if (result.ranks[index] == MPI_UNDEFINED)
            result.ranks[index] = -1;
    free(own.ranks);
    return result;
}

static struct ranks copy_ranks(struct ranks ranks)
{
    if (!ranks.ranks)
        return ranks;
    struct ranks copy = allocate_ranks(ranks.count);
    if (copy.count)
        memcpy(copy.ranks, ranks.ranks, (size_t)copy.count * sizeof *copy.ranks);
    return copy;
}

static uint64_t hash_ranks(const struct ranks *ranks)
{
    uint64_t hash = (uint64_t)ranks->count;
    for (int index = 0; index < ranks->count; index++)
        hash = random_mix(hash) + (uint64_t)ranks_at(ranks, index);
    return random_mix(hash);
}

/* A sum, since the two sides of an inter-communicator see the groups swapped. */
static uint64_t hash_members(const struct scope *scope)
{
    return hash_ranks(&scope->local) + hash_ranks(&scope->remote);
}

static void find_neighbours(struct scope *scope, MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, in = 0, out = 0, weighted = 0;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(comm, &in);
        scope->sources = allocate_ranks(2 * in);
        for (int index = 0; index < scope->sources.count; index += 2)
            PMPI_Cart_shift(comm, index / 2, 1, &scope->sources.ranks[index],
                            &scope->sources.ranks[index + 1]);
        for (int index = 0; index < scope->sources.count; index++)
            if (scope->sources.ranks[index] == MPI_PROC_NULL)
                scope->sources.ranks[index] = PEER_NULL;
        scope->destinations = copy_ranks(scope->sources);
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, scope->rank, &in);
        scope->sources = allocate_ranks(in);
        if (scope->sources.count)
            PMPI_Graph_neighbors(comm, scope->rank, in, scope->sources.ranks);
        scope->destinations = copy_ranks(scope->sources);
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
        scope->sources = allocate_ranks(in);
        scope->destinations = allocate_ranks(out);
        struct ranks weights = allocate_ranks(in + out);
        if (scope->sources.ranks && scope->destinations.ranks && weights.ranks)
            PMPI_Dist_graph_neighbors(comm, in, scope->sources.ranks, weights.ranks, out,
                                      scope->destinations.ranks, weights.ranks + in);
        free(weights.ranks);
    }
}

static struct scope *allocate(enum scope_kind kind, uintptr_t handle)
{
    struct scope *scope = monitor_allocate(sizeof *scope);
    if (scope)
        *scope =
            (struct scope){.serial = ++serials, .kind = kind, .handle = handle, .references = 1};
    return scope;
}

/* Asks MPI for everything but the identity. */
static struct scope *inspect(enum scope_kind kind, uintptr_t handle)
{
    MPI_Group group;
    int is_inter = 0;
    int code = kind == SCOPE_COMM     ? PMPI_Comm_group((MPI_Comm)handle, &group)
               : kind == SCOPE_WINDOW ? PMPI_Win_get_group((MPI_Win)handle, &group)
                                      : PMPI_File_get_group((MPI_File)handle, &group);
    if (code != MPI_SUCCESS)
        return NULL;
    struct scope *scope = allocate(kind, handle);
    if (scope) {
        PMPI_Group_rank(group, &scope->rank);
        scope->local = ranks_within(group, world_group());
    }
    PMPI_Group_free(&group);
    if (!scope || kind != SCOPE_COMM)
        return scope;
    PMPI_Comm_test_inter((MPI_Comm)handle, &is_inter);
    if (!is_inter) {
        find_neighbours(scope, (MPI_Comm)handle);
    } else if (PMPI_Comm_remote_group((MPI_Comm)handle, &group) == MPI_SUCCESS) {
        scope->remote = ranks_within(group, world_group());
        PMPI_Group_free(&group);
    }
    return scope;
}

struct scope *scope_hold(struct scope *scope)
{
    if (scope)
        scope->references++;
    return scope;
}

void scope_put(struct scope *scope)
{
    if (!scope || --scope->references)
        return;
    free(scope->local.ranks);
    free(scope->remote.ranks);
    free(scope->sources.ranks);
    free(scope->destinations.ranks);
    free(scope);
}

/* With the lock held. False after a fault. */
static bool keep(struct map *map, uint64_t key, void *value)
{
    if (map_put(map, map_word(key), value))
        return true;
    monitor_fault("out of memory");
    return false;
}

/* Takes over the reference. */
static void file(struct scope *scope)
{
    pthread_mutex_lock(&lock);
    struct scope *stale = map_get(&by_handle[scope->kind], map_word(scope->handle));
    if (!keep(&by_handle[scope->kind], scope->handle, scope))
        stale = scope;
    pthread_mutex_unlock(&lock);
    if (stale) {
        monitor.epoch++;
        scope_put(stale);
    }
}

/* With the lock held. Members that make several such scopes must make them in the same order. */
static void identify_orphan(struct scope *scope, int tag)
{
    uint64_t kin = random_mix(hash_members(scope) + (uint64_t)(tag % TAG_CLASSES)) + scope->kind;
    uintptr_t count = (uintptr_t)map_get(&orphan_counts, map_word(kin)) + 1;
    keep(&orphan_counts, kin, (void *)count);
    scope->identity = random_mix(kin + count);
}

struct scope *scopes_get(enum scope_kind kind, uintptr_t handle)
{
    pthread_mutex_lock(&lock);
    struct scope *scope = scope_hold(map_get(&by_handle[kind], map_word(handle)));
    if (!scope && (scope = inspect(kind, handle))) {
        identify_orphan(scope, handle == HANDLE(MPI_COMM_WORLD)  ? TAG_OF_WORLD
                               : handle == HANDLE(MPI_COMM_SELF) ? TAG_OF_SELF
                                                                 : TAG_OF_UNSEEN);
        if (keep(&by_handle[kind], handle, scope))
            scope_hold(scope);
    }
    pthread_mutex_unlock(&lock);
    return scope;
}

/* MPI orders the collective calls on one communicator, so all its members count alike. */
static void adopt(struct scope *parent, struct scope *child)
{
    uint64_t birth = random_mix(parent->identity + ++parent->children);
    if (child) {
        child->identity = random_mix(birth + hash_members(child));
        file(child);
    }
    scope_put(parent);
}

void scopes_add_copy(MPI_Comm parent_comm, enum scope_kind kind, uintptr_t handle)
{
    struct scope *parent = scopes_get(SCOPE_COMM, HANDLE(parent_comm));
    if (!parent)
        return;
    struct scope *child = allocate(kind, handle);
    if (child) {
        child->rank = parent->rank;
        child->local = copy_ranks(parent->local);
        child->remote = copy_ranks(parent->remote);
        child->sources = copy_ranks(parent->sources);
        child->destinations = copy_ranks(parent->destinations);
    }
    adopt(parent, child);
}

void scopes_add_child(MPI_Comm parent_comm, MPI_Comm child)
{
    struct scope *parent = scopes_get(SCOPE_COMM, HANDLE(parent_comm));
    if (parent)
        adopt(parent, child == MPI_COMM_NULL ? NULL : inspect(SCOPE_COMM, HANDLE(child)));
}

void scopes_add_orphan(MPI_Comm comm, int tag)
{
    struct scope *scope = comm == MPI_COMM_NULL ? NULL : inspect(SCOPE_COMM, HANDLE(comm));
    if (!scope)
        return;
    pthread_mutex_lock(&lock);
    identify_orphan(scope, tag);
    pthread_mutex_unlock(&lock);
    file(scope);
}

struct scope *scopes_start_release(enum scope_kind kind, uintptr_t handle)
{
    pthread_mutex_lock(&lock);
    struct scope *scope = map_take(&by_handle[kind], map_word(handle));
    pthread_mutex_unlock(&lock);
    monitor.epoch++;
    return scope;
}

void scopes_finish_release(struct scope *scope, bool freed)
{
    if (freed)
        scope_put(scope);
    else
        file(scope);
}
