#include "monitor/wrappers/collectives.h"

#include "monitor/engine/probe.h"
#include "monitor/handles/resolve.h"

#include <stdlib.h>

static MPI_Count count_at(struct counts counts, int index)
{
    return counts.is_wide ? ((const MPI_Count *)counts.array)[index]
                          : ((const int *)counts.array)[index];
}

static MPI_Datatype type_at(const struct call *call, const void *types, int index)
{
    return call->binding == BINDING_C ? ((const MPI_Datatype *)types)[index]
                                      : PMPI_Type_f2c(((const MPI_Fint *)types)[index]);
}

static MPI_Count sum_blocks(const struct call *call, const struct scope *scope,
                            struct counts counts, const void *types)
{
    bool to_neighbours = call->operation.action == ACTION_NEIGHBOURS;
    int blocks = to_neighbours                             ? scope->destinations.count
                 : call->operation.flags & SIZE_PER_MEMBER ? scope->local.count
                                                           : scope_peers(scope)->count;
    MPI_Count sum = 0;
    for (int index = 0; index < blocks; index++) {
        MPI_Count count = count_at(counts, index);
        if (count > 0 && !(to_neighbours && scope->destinations.ranks[index] < 0))
            sum += types ? count * (MPI_Count)resolve_type(type_at(call, types, index)) : count;
    }
    return sum;
}

void add_blocks(struct call *call, struct counts counts, MPI_Datatype type, const void *types)
{
    struct raw_operation *operation = &call->operation;
    thread_stall(call->thread);
    struct scope *scope = scopes_get(SCOPE_COMM, operation->scope);
    if (scope && resolve_contributes(operation, scope))
        add_data(call, sum_blocks(call, scope, counts, types), type);
    scope_put(scope);
    operation->flags = (operation->flags & ~(uint32_t)SIZE_FLAGS) | OPERATION_LOOSE;
}

void add_own_block(struct call *call, const void *send_buffer, MPI_Count send_count,
                   MPI_Datatype send_type, struct counts receive_counts, MPI_Datatype receive_type)
{
    call->operation.flags |= OPERATION_LOOSE;
    if (send_buffer != MPI_IN_PLACE) {
        add_data(call, send_count, send_type);
        return;
    }
    struct scope *scope = scopes_get(SCOPE_COMM, call->operation.scope);
    if (scope && resolve_contributes(&call->operation, scope))
        add_data(call, count_at(receive_counts, scope->rank), receive_type);
    scope_put(scope);
}

void add_members(struct call *call, MPI_Group group, MPI_Win window)
{
    MPI_Group window_group;
    if (!(call->needs & NEEDS_COMPLETIONS) ||
        PMPI_Win_get_group(window, &window_group) != MPI_SUCCESS)
        return;
    thread_stall(call->thread);
    struct ranks members = ranks_within(group, window_group);
    struct raw_operation part = call->operation;
    part.action = ACTION_MEMBER;
    for (int index = 0; index < members.count; index++) {
        part.peer = ranks_at(&members, index);
        probe_add_part(call, &part);
    }
    free(members.ranks);
    PMPI_Group_free(&window_group);
}
