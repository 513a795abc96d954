/*
 * A recording holds only what each member gave to a collective. Scalasca looks for waits only where
 * bytes were received too, so those are worked out, from the other members' calls where need be.
 */
#include "analysis/export/otf2.h"

#include <stdlib.h>

/* One member's collectives on one communicator. A persistent one is a series of its own. */
struct series {
    uint64_t entered, written;
};

/* What the members have given to one collective so far, by the side of an inter-communicator. */
struct gifts {
    uint64_t bytes[2];
    uint32_t takers;
};

static bool is_second_side(const struct scope *scope)
{
    return scope->remote && scope->remote->members[0] < scope->local->members[0];
}

static uint32_t member_count(const struct scope *scope)
{
    return scope->local->size + (scope->remote ? scope->remote->size : 0);
}

static struct map_key collective_key(const struct operation *operation, uint64_t number)
{
    const struct scope *scope = &operation->scope;
    uint32_t first = (uint32_t)(is_second_side(scope) ? scope->remote : scope->local)->members[0];
    return (struct map_key){scope->identity, (uint64_t)(uint32_t)operation->tag << 32 | first,
                            number};
}

static void *obtain(struct export *export, struct map *map, struct map_key key, size_t size_bytes)
{
    void *value = map_obtain(map, key, size_bytes);
    export->out_of_memory |= !value;
    return value;
}

static struct series *find_series(struct export *export, uint32_t rank,
                                  const struct operation *operation)
{
    struct exported_archive *state = export->state;
    return obtain(export, &state->series, collective_key(operation, rank), sizeof(struct series));
}

static uint64_t sent_bytes(const struct operation *operation)
{
    return operation->flags & OPERATION_SENDS ? operation->bytes : 0;
}

void otf2_received_enter(struct export *export, uint32_t rank, const struct operation *operation)
{
    struct exported_archive *state = export->state;
    struct series *series = find_series(export, rank, operation);
    struct gifts *gifts = series
                              ? obtain(export, &state->gifts,
                                       collective_key(operation, series->entered++), sizeof *gifts)
                              : NULL;
    if (gifts)
        gifts->bytes[is_second_side(&operation->scope)] += sent_bytes(operation);
}

uint64_t otf2_received_number(struct export *export, uint32_t rank,
                              const struct operation *operation)
{
    struct series *series = find_series(export, rank, operation);
    return series ? series->written++ : 0;
}

static uint64_t take_gifts(struct export *export, const struct operation *operation,
                           uint64_t number)
{
    struct exported_archive *state = export->state;
    const struct scope *scope = &operation->scope;
    struct map_key key = collective_key(operation, number);
    struct gifts *gifts = map_get(&state->gifts, key);
    uint64_t bytes = gifts ? gifts->bytes[scope->remote && !is_second_side(scope)] : 0;
    if (gifts && ++gifts->takers == member_count(scope))
        free(map_take(&state->gifts, key));
    return bytes;
}

static uint64_t even_share(uint64_t bytes, uint32_t members)
{
    return bytes / members + (bytes % members != 0);
}

uint64_t otf2_received_bytes(struct export *export, const struct operation *operation,
                             OTF2_CollectiveOp kind, uint64_t number)
{
    const struct scope *scope = &operation->scope;
    uint64_t all = take_gifts(export, operation, number), own = sent_bytes(operation);
    bool is_root = operation->peer == (scope->remote ? PEER_ROOT : (int32_t)scope->rank);
    if (operation->peer == PEER_NULL)
        return 0;
    /* Another tool's archive may tell it. */
    if (!own && (operation->flags & OPERATION_RECEIVES))
        return operation->bytes;
    switch (kind) {
    case OTF2_COLLECTIVE_OP_BCAST:
        return is_root ? 0 : all;
    case OTF2_COLLECTIVE_OP_SCATTER:
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return even_share(all, scope->local->size);
    case OTF2_COLLECTIVE_OP_GATHER:
    case OTF2_COLLECTIVE_OP_GATHERV:
        return is_root ? all : 0;
    case OTF2_COLLECTIVE_OP_ALLGATHER:
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
        return all;
    case OTF2_COLLECTIVE_OP_REDUCE:
        return !is_root ? 0 : scope->remote ? even_share(all, scope->remote->size) : own;
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK:
        return even_share(own, scope->local->size);
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return scope->rank ? own : 0;
    default:
        return own;
    }
}
