#include "monitor/wrappers/keep.h"

#include "monitor/engine/thread.h"
#include "monitor/handles/resolve.h"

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

void keep_persistent(struct call *call)
{
    struct operation *operation = &call->operation;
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
