#include "monitor/wrappers/keep.h"

#include "monitor/engine/process.h"
#include "monitor/engine/thread.h"
#include "monitor/engine/world.h"
#include "monitor/handles/resolve.h"

#include <stdlib.h>

void keep_copy(struct call *call, MPI_Comm parent, enum scope_kind kind, uintptr_t handle)
{
    thread_stall(call->thread);
    scopes_add_copy(parent, kind, handle);
}

void keep_child(struct call *call, MPI_Comm parent, MPI_Comm child)
{
    thread_stall(call->thread);
    scopes_add_child(parent, child);
}

void keep_orphan(struct call *call, MPI_Comm comm, int tag)
{
    thread_stall(call->thread);
    scopes_add_orphan(comm, tag);
}

static bool reaches_outside(MPI_Comm comm)
{
    MPI_Group group;
    if (comm == MPI_COMM_NULL || PMPI_Comm_remote_group(comm, &group) != MPI_SUCCESS)
        return false;
    struct ranks remote = ranks_within(group, world_group());
    bool found = false;
    for (int index = 0; index < remote.count; index++)
        found |= ranks_at(&remote, index) < 0;
    free(remote.ranks);
    PMPI_Group_free(&group);
    return found;
}

void keep_outsiders(struct call *call, MPI_Comm comm)
{
    static _Atomic bool is_noted;
    uint64_t start_ticks = monitor_now();
    if (is_noted || !reaches_outside(comm) || atomic_exchange(&is_noted, true))
        return;
    const char *name = function_name(call->operation.function);
    process_write(&(struct record){RECORD_OUTSIDERS, .outsiders = text_of(name)});
    if (monitor.rank == 0)
        monitor_say("warning: the processes that %s reaches are not part of this recording", name);
    thread_charge(call, start_ticks);
}

void keep_persistent(struct call *call)
{
    struct raw_operation *operation = &call->operation;
    thread_stall(call->thread);
    resolve_remember(operation);
    operation_start(operation, operation->function, operation->site);
}

void keep_in_step(struct call *call, MPI_Comm comm)
{
    if (comm != MPI_COMM_WORLD)
        return;
    for (size_t index = 0; index < call->thread->lane_count; index++) {
        const struct sink *sink = monitor.layers[index].sink;
        if (sink && sink->at_collective)
            sink->at_collective(&call->thread->lanes[index]->stream);
    }
}

void release_scope(struct call *call, enum scope_kind kind, uintptr_t handle)
{
    if (call->thread)
        thread_stall(call->thread);
    call->released = scopes_start_release(kind, handle);
}

void release_type(struct call *call)
{
    (void)call;
    monitor.epoch++;
}
