/*
 * Describing point-to-point calls, and the calls that start and end requests. Include either
 * general_steps.h or hot_steps.h first, for call_add_part.
 */
#ifndef MPITARE_MONITOR_WRAPPERS_MESSAGES_H
#define MPITARE_MONITOR_WRAPPERS_MESSAGES_H

#include "monitor/wrappers/arguments.h"

#include <string.h>

INLINE void add_flags(struct call *call, uint32_t flags)
{
    call->operation.flags |= flags;
}

INLINE void start_part(struct raw_operation *part, const struct call *call, enum action action)
{
    operation_start(part, call->operation.function, call->operation.site);
    part->action = (uint8_t)action;
}

INLINE void set_envelope(struct raw_operation *operation, int peer, int tag, MPI_Comm comm)
{
    operation->peer = peer;
    operation->tag = tag;
    operation->scope = HANDLE(comm);
    operation->scope_kind = SCOPE_COMM;
}

INLINE uint32_t wildcards(int source, int tag)
{
    return (source == MPI_ANY_SOURCE ? OPERATION_ANY_SOURCE : 0U) |
           (tag == MPI_ANY_TAG ? OPERATION_ANY_TAG : 0U);
}

INLINE void set_status(struct raw_operation *operation, const MPI_Status *status)
{
    operation->peer = status->MPI_SOURCE;
    operation->tag = status->MPI_TAG;
    operation->count = status_bytes(status);
    operation->type = MPI_BYTE;
}

INLINE void set_match(const struct call *call, struct raw_operation *operation, int source, int tag,
                      MPI_Comm comm, const void *status)
{
    MPI_Status converted;
    set_envelope(operation, source, tag, comm);
    operation->flags |= wildcards(source, tag);
    if (operation->action == ACTION_RECEIVE)
        operation->flags |= OPERATION_RECEIVES;
    set_status(operation, status_at(call, status, 0, &converted));
}

INLINE void describe_new_request(struct call *call, MPI_Request request)
{
    call->operation.handle = HANDLE(request);
    add_flags(call, OPERATION_NONBLOCKING);
}

INLINE void describe_send(struct call *call, enum action action, MPI_Count count, MPI_Datatype type,
                          int destination, int tag, MPI_Comm comm)
{
    call->operation.action = (uint8_t)action;
    call->operation.count = count;
    call->operation.type = type;
    add_flags(call, OPERATION_SENDS);
    set_envelope(&call->operation, destination, tag, comm);
}

INLINE void describe_match(struct call *call, enum action action, int source, int tag,
                           MPI_Comm comm, const void *status)
{
    call->operation.action = (uint8_t)action;
    set_match(call, &call->operation, source, tag, comm, status);
}

INLINE void add_match(struct call *call, int source, int tag, MPI_Comm comm, const void *status)
{
    struct raw_operation part;
    start_part(&part, call, ACTION_RECEIVE);
    set_match(call, &part, source, tag, comm, status);
    call_add_part(call, &part);
}

INLINE void describe_posted(struct call *call, int source, int tag, MPI_Comm comm)
{
    call->operation.action = ACTION_RECEIVE;
    add_flags(call, OPERATION_RECEIVES | wildcards(source, tag));
    set_envelope(&call->operation, source, tag, comm);
}

INLINE void add_posted(struct call *call, int source, int tag, MPI_Comm comm)
{
    struct raw_operation part;
    start_part(&part, call, ACTION_RECEIVE);
    part.handle = call->operation.handle;
    part.flags = OPERATION_NONBLOCKING | OPERATION_RECEIVES | wildcards(source, tag);
    set_envelope(&part, source, tag, comm);
    call_add_part(call, &part);
}

/* Returns whether the poll found something. An empty one keeps no arguments, so that it folds. */
INLINE bool describe_poll(struct call *call, enum action action, int found)
{
    call->operation.action = (uint8_t)action;
    add_flags(call, found ? OPERATION_POLL : OPERATION_POLL | OPERATION_EMPTY);
    return found;
}

INLINE void describe_matched_probe(struct call *call, int source, int tag, MPI_Comm comm,
                                   MPI_Message message, const void *status)
{
    describe_match(call, ACTION_MATCHED_PROBE, source, tag, comm, status);
    call->operation.handle = HANDLE(message);
}

INLINE void prepare_message(struct call *call, MPI_Message message)
{
    call->message = HANDLE(message);
}

/* With no status if it is non-blocking. */
INLINE void describe_matched_receive(struct call *call, const void *status)
{
    MPI_Status converted;
    struct raw_operation part;
    start_part(&part, call, ACTION_MESSAGE);
    part.handle = call->message;
    call_add_part(call, &part);
    call->operation.action = ACTION_MATCHED_RECEIVE;
    add_flags(call, OPERATION_RECEIVES);
    if (status)
        set_status(&call->operation, status_at(call, status, 0, &converted));
}

INLINE void describe_request(struct call *call, enum action action, MPI_Request request)
{
    call->operation.action = (uint8_t)action;
    call->operation.handle = HANDLE(request);
}

INLINE void describe_starts(struct call *call, int count, const void *requests)
{
    for (int index = 0; index < count; index++) {
        struct raw_operation part;
        start_part(&part, call, ACTION_START);
        part.scope_kind = SCOPE_PERSISTENT;
        part.handle = request_at(call, requests, index);
        call_add_part(call, &part);
    }
}

INLINE void *prepare_status(struct call *call, void *status)
{
    return status_is_ignored(call, status) ? &call->thread->status : status;
}

/* MPI overwrites the handles of the requests that it ends. */
INLINE void prepare_requests(struct call *call, int count, const void *requests)
{
    struct scratch *handles = &call->thread->handles;
    call->handle_count = 0;
    if (!(call->needs & NEEDS_COMPLETIONS) || count <= 0 || !requests ||
        !scratch_reserve(handles, (size_t)count * sizeof(uintptr_t)))
        return;
    call->handle_count = count;
    for (int index = 0; index < count; index++)
        ((uintptr_t *)handles->memory)[index] = request_at(call, requests, index);
}

INLINE void *prepare_statuses(struct call *call, int count, void *statuses)
{
    struct scratch *own = &call->thread->statuses;
    if (!call->handle_count || !status_is_ignored(call, statuses))
        return statuses;
    if (!scratch_reserve(own, (size_t)count * sizeof(MPI_Status))) {
        call->handle_count = 0;
        return statuses;
    }
    call->owns_statuses = true;
    return own->memory;
}

/* Only a call that can end several requests sets the error in each status. */
__attribute__((cold, noinline, unused)) static int request_error_class(int code, int status_code)
{
    int error_class = MPI_ERR_OTHER;
    PMPI_Error_class(code, &error_class);
    if (error_class == MPI_ERR_IN_STATUS)
        PMPI_Error_class(status_code, &error_class);
    return error_class;
}

INLINE void add_completion(struct call *call, int request, void *statuses, int index)
{
    uintptr_t handle = ((const uintptr_t *)call->thread->handles.memory)[request];
    if (handle == HANDLE(MPI_REQUEST_NULL))
        return;
    MPI_Status converted;
    const MPI_Status *status = status_at(call, statuses, index, &converted);
    int error_class = UNLIKELY(call->code != MPI_SUCCESS)
                          ? request_error_class(call->code, status->MPI_ERROR)
                          : MPI_SUCCESS;
    if (error_class == MPI_ERR_PENDING)
        return;
    struct raw_operation part;
    start_part(&part, call, ACTION_COMPLETION);
    part.handle = handle;
    part.scope = call->operation.flags & OPERATION_SOME ? (uintptr_t)request : 0;
    part.flags = status_cancelled(status) ? OPERATION_CANCELLED : 0;
    if (error_class != MPI_SUCCESS)
        part.flags |= error_class == MPI_ERR_TRUNCATE ? OPERATION_TRUNCATED : OPERATION_FAILED;
    set_status(&part, status);
    /* MPI leaves a send's status alone, and stale contents would make new signatures. */
    if (call->owns_statuses)
        memset((MPI_Status *)statuses + index, 0, sizeof(MPI_Status));
    call_add_part(call, &part);
}

INLINE void describe_all(struct call *call, void *statuses)
{
    call->operation.action = ACTION_WAIT;
    for (int index = 0; index < call->handle_count; index++)
        add_completion(call, index, statuses, index);
}

INLINE void describe_some(struct call *call, int done, const int *indices, void *statuses)
{
    call->operation.action = ACTION_WAIT;
    add_flags(call, OPERATION_SOME);
    int first = call->binding == BINDING_C ? 0 : fortran_first_index(call->fortran, call->thread);
    for (int index = 0; call->handle_count && index < done; index++)
        if (indices[index] >= first && indices[index] - first < call->handle_count)
            add_completion(call, indices[index] - first, statuses, index);
}

INLINE void describe_freed_request(struct call *call)
{
    call->operation.action = ACTION_FREE_REQUEST;
    if (call->handle_count)
        call->operation.handle = *(const uintptr_t *)call->thread->handles.memory;
}

#endif
