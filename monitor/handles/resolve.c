#include "monitor/handles/resolve.h"

#include "core/base/map.h"
#include "monitor/engine/monitor.h"
#include "monitor/handles/deferred.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map persistent_requests;

uint64_t resolve_type(MPI_Datatype type)
{
    MPI_Count size_bytes = 0;
    if (type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size_bytes);
    return size_bytes > 0 ? (uint64_t)size_bytes : 0;
}

bool resolve_contributes(const struct raw_operation *operation, const struct scope *scope)
{
    bool is_inter = scope->remote.count > 0;
    int root = operation->peer;
    if (operation->action == ACTION_ROOT_TO_ALL)
        return root == (is_inter ? MPI_ROOT : scope->rank);
    if (operation->action == ACTION_ALL_TO_ROOT)
        return !is_inter || (root != MPI_ROOT && root != MPI_PROC_NULL);
    return true;
}

static uint64_t copies_sent(const struct raw_operation *operation, const struct scope *scope)
{
    if (!resolve_contributes(operation, scope))
        return 0;
    if (operation->flags & SIZE_PER_MEMBER)
        return (uint64_t)scope->local.count;
    if (!(operation->flags & SIZE_PER_PEER))
        return 1;
    if (operation->action != ACTION_NEIGHBOURS)
        return (uint64_t)scope_peers(scope)->count;
    uint64_t neighbours = 0;
    for (int index = 0; index < scope->destinations.count; index++)
        neighbours += scope->destinations.ranks[index] >= 0;
    return neighbours;
}

static int resolve_peer(int peer)
{
    if (peer >= 0)
        return peer;
    return peer == MPI_PROC_NULL    ? PEER_NULL
           : peer == MPI_ANY_SOURCE ? PEER_ANY
           : peer == MPI_ROOT       ? PEER_ROOT
                                    : PEER_NONE;
}

static struct resolved recall(uintptr_t request)
{
    pthread_mutex_lock(&lock);
    const struct resolved *kept = map_get(&persistent_requests, map_word(request));
    struct resolved resolved = kept ? *kept : (struct resolved){.peer = PEER_NONE};
    scope_hold(resolved.scope);
    pthread_mutex_unlock(&lock);
    return resolved;
}

struct resolved resolve(const struct raw_operation *operation)
{
    if (operation->scope_kind == SCOPE_PERSISTENT)
        return recall(operation->handle);
    struct resolved resolved = {
        .action = operation->action,
        .flags = operation->flags & ~(uint32_t)SIZE_FLAGS,
        .peer = resolve_peer(operation->peer),
        .tag = operation->tag,
    };
    if (operation->scope_kind == SCOPE_RELEASED)
        resolved.scope = scope_hold((struct scope *)operation->scope);
    else if (operation->scope_kind != SCOPE_NONE && operation->function != FUNCTION_Calibration)
        resolved.scope = scopes_get(operation->scope_kind, deferred_scope(operation));

    /* The type may be junk unless something moved. */
    uint64_t copies = resolved.scope ? copies_sent(operation, resolved.scope) : 1;
    if (operation->count > 0 && copies && resolved.peer != PEER_NULL)
        resolved.bytes =
            copies * (uint64_t)operation->count * resolve_type(deferred_type(operation));
    return resolved;
}

void resolve_remember(const struct raw_operation *operation)
{
    struct resolved resolved = resolve(operation);
    pthread_mutex_lock(&lock);
    /* They match in the order of their making, and may be started in any. */
    if (resolved.scope && resolved.action >= ACTION_ALL_TO_ALL &&
        resolved.action <= ACTION_NEIGHBOURS)
        resolved.tag = resolved.scope->persistent_collectives =
            resolved.scope->persistent_collectives % INT_MAX + 1;
    struct resolved *kept =
        map_obtain(&persistent_requests, map_word(operation->handle), sizeof *kept);
    struct scope *stale = kept ? kept->scope : resolved.scope;
    if (kept)
        *kept = resolved;
    else
        monitor_fault("out of memory");
    pthread_mutex_unlock(&lock);
    scope_put(stale);
    monitor.epoch++;
}

int resolve_world_peer(const struct resolved *resolved)
{
    if (resolved->peer < 0)
        return resolved->peer;
    if (!resolved->scope || resolved->peer >= scope_peers(resolved->scope)->count)
        return PEER_NONE;
    return ranks_at(scope_peers(resolved->scope), resolved->peer);
}
