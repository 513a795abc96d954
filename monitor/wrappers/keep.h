/* Following handles as they are made and freed, whether or not the call is recorded. */
#ifndef MPITARE_MONITOR_WRAPPERS_KEEP_H
#define MPITARE_MONITOR_WRAPPERS_KEEP_H

#include "monitor/engine/call.h"

/* An object with its parent's members, which need not be usable yet. */
void keep_copy(struct call *call, MPI_Comm parent, enum scope_kind kind, uintptr_t handle);

/* A communicator that all of `parent` made together; it may be null on this rank. */
void keep_child(struct call *call, MPI_Comm parent, MPI_Comm child);

/* A communicator that only its own members made. */
void keep_orphan(struct call *call, MPI_Comm comm, int tag);

/* An inter-communicator, or null, whose other side may be processes of another run. */
void keep_outsiders(struct call *call, MPI_Comm comm);

/* Files the described operation under its request, and leaves a local call. */
void keep_persistent(struct call *call);

/* All of `comm` have just met, so sinks that act together may do so now. */
void keep_in_step(struct call *call, MPI_Comm comm);

/* These come before the call: after it, another thread may already have the handle. */
void release_scope(struct call *call, enum scope_kind kind, uintptr_t handle);
void release_type(struct call *call);

#endif
