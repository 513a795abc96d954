/* Describing collectives, one-sided calls and file access. */
#ifndef MPITARE_MONITOR_WRAPPERS_COLLECTIVES_H
#define MPITARE_MONITOR_WRAPPERS_COLLECTIVES_H

#include "monitor/engine/thread.h"

INLINE void describe_on(struct call *call, enum action action, int peer, enum scope_kind kind,
                        uintptr_t scope)
{
    call->operation.action = (uint8_t)action;
    call->operation.peer = peer;
    call->operation.scope_kind = (uint8_t)kind;
    call->operation.scope = scope;
}

INLINE void describe_collective(struct call *call, enum action action, MPI_Comm comm)
{
    describe_on(call, action, NO_PEER, SCOPE_COMM, HANDLE(comm));
}

INLINE void describe_rooted(struct call *call, enum action action, int root, MPI_Comm comm)
{
    describe_on(call, action, root, SCOPE_COMM, HANDLE(comm));
}

/* MPI promises no synchronisation when it makes or frees an object, but often gives it. */
INLINE void describe_making(struct call *call, MPI_Comm comm)
{
    if (comm == MPI_COMM_NULL)
        return;
    describe_collective(call, ACTION_ALL_TO_ALL, comm);
    call->operation.flags |= OPERATION_LOOSE;
}

INLINE void describe_released(struct call *call)
{
    if (!call->released)
        return;
    describe_on(call, ACTION_ALL_TO_ALL, NO_PEER, SCOPE_RELEASED, (uintptr_t)call->released);
    call->operation.flags |= OPERATION_LOOSE;
}

INLINE void describe_window(struct call *call, enum action action, int target, MPI_Win window)
{
    describe_on(call, action, target, SCOPE_WINDOW, HANDLE(window));
}

INLINE void describe_file(struct call *call, enum action action, MPI_File file)
{
    describe_on(call, action, NO_PEER, SCOPE_FILE, HANDLE(file));
    if (action != ACTION_FILE_ACCESS)
        call->operation.flags |= OPERATION_LOOSE;
}

INLINE void add_data(struct call *call, MPI_Count count, MPI_Datatype type)
{
    call->operation.count = count;
    call->operation.type = type;
    call->operation.flags |= OPERATION_SENDS;
}

INLINE void add_fetch(struct call *call, MPI_Count count, MPI_Datatype type, MPI_Op op)
{
    call->operation.count = count;
    call->operation.type = type;
    call->operation.flags |= OPERATION_RECEIVES | (op == MPI_NO_OP ? 0U : OPERATION_SENDS);
}

INLINE void add_either(struct call *call, const void *send_buffer, MPI_Count send_count,
                       MPI_Datatype send_type, MPI_Count receive_count, MPI_Datatype receive_type)
{
    bool in_place = send_buffer == MPI_IN_PLACE;
    add_data(call, in_place ? receive_count : send_count, in_place ? receive_type : send_type);
}

/* An array of int or of MPI_Count. */
struct counts {
    const void *array;
    bool is_wide;
};

INLINE struct counts narrow_counts(const int *array)
{
    return (struct counts){array, false};
}

INLINE struct counts wide_counts(const MPI_Count *array)
{
    return (struct counts){array, true};
}

/* A block for each peer, of `type` or of `types`. The arrays are read only where they count. */
void add_blocks(struct call *call, struct counts counts, MPI_Datatype type, const void *types);

/* In place, this rank's entry in the receive counts is what it sends. */
void add_own_block(struct call *call, const void *send_buffer, MPI_Count send_count,
                   MPI_Datatype send_type, struct counts receive_counts, MPI_Datatype receive_type);

void add_members(struct call *call, MPI_Group group, MPI_Win window);

#endif
