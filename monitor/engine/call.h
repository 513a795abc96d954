/* One MPI call on its way through a wrapper. */
#ifndef MPITARE_MONITOR_ENGINE_CALL_H
#define MPITARE_MONITOR_ENGINE_CALL_H

#include "monitor/engine/dispatch.h"

#include <limits.h>

#define NO_PEER INT_MIN

enum binding {
    BINDING_C,
    BINDING_FORTRAN, /* mpif.h and use mpi */
    BINDING_F08,
    BINDING_F08_DESCRIPTORS, /* buffers arrive as array descriptors */
};

enum scope_kind {
    SCOPE_NONE,
    SCOPE_COMM,
    SCOPE_WINDOW,
    SCOPE_FILE,
    SCOPE_RELEASED,   /* `scope` points to the struct scope of a handle that this call freed */
    SCOPE_PERSISTENT, /* everything is that of the persistent request `handle` */
};

/* Beside enum operation_flags: how many times count and type are sent. Never recorded. */
enum size_flags {
    SIZE_PER_PEER = 1 << 24,
    SIZE_PER_MEMBER = 1 << 25, /* of the local group, even in an inter-communicator */
    SIZE_FLAGS = SIZE_PER_PEER | SIZE_PER_MEMBER,
};

/*
 * Arguments as the program gave them. Asking MPI what they mean is slow, so that is done once for
 * each distinct operation. Arguments that MPI ignores on this rank may hold junk.
 */
struct raw_operation {
    uintptr_t site;
    uintptr_t scope; /* or, for a completion, its position */
    uintptr_t handle;
    int64_t count;
    MPI_Datatype type;
    int peer, tag;
    uint32_t flags;
    uint16_t function;
    uint8_t action;
    uint8_t scope_kind;
};

struct call {
    struct raw_operation operation;
    struct thread *thread; /* NULL unless this is the program's own call to a running monitor */
    enum binding binding;
    struct fortran_routine *fortran; /* unless the binding is C */
    unsigned needs;                  /* what is to be collected */
    bool recorded;
    bool failed;
    int code;
    size_t part_count; /* the general probe keeps them in thread->parts */
    int handle_count;  /* of the requests given, in thread->handles */
    bool owns_statuses;
    uintptr_t message;
    uintptr_t first_argument;
    struct scope *released;
    uint64_t begin_ticks; /* entry into the probe, if it is weighed */
    uint64_t before_ticks, enter_ticks, leave_ticks;
};

/*
 * These two go field by field. A whole struct would be copied through memory with wide loads, which
 * stall on the narrow stores before them: that tripled the cost of a probe.
 */
INLINE void operation_copy(struct raw_operation *to, const struct raw_operation *from)
{
    to->site = from->site;
    to->scope = from->scope;
    to->handle = from->handle;
    to->count = from->count;
    to->type = from->type;
    to->peer = from->peer;
    to->tag = from->tag;
    to->flags = from->flags;
    to->function = from->function;
    to->action = from->action;
    to->scope_kind = from->scope_kind;
}

/* With no arguments yet. */
INLINE void operation_start(struct raw_operation *operation, enum function function, uintptr_t site)
{
    const struct raw_operation blank = {.peer = NO_PEER};
    operation_copy(operation, &blank);
    operation->function = (uint16_t)function;
    operation->site = site;
}

/* For the slow path. Of a receive's errors, only this one leaves it to be described. */
INLINE void operation_note_truncation(struct raw_operation *operation, int code)
{
    if (UNLIKELY(code != MPI_SUCCESS) && operation->flags & OPERATION_RECEIVES)
        operation->flags |= OPERATION_TRUNCATED;
}

INLINE void call_start(struct call *call, enum function function, enum binding binding,
                       uintptr_t site)
{
    operation_start(&call->operation, function, site);
    call->binding = binding;
    call->failed = false;
    call->owns_statuses = false;
    call->part_count = 0;
    call->handle_count = 0;
    call->code = MPI_SUCCESS;
    call->enter_ticks = 0;
    call->leave_ticks = 0;
}

#endif
