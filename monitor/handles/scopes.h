/* The communicators, windows and files that the program holds, with identities that ranks share. */
#ifndef MPITARE_MONITOR_HANDLES_SCOPES_H
#define MPITARE_MONITOR_HANDLES_SCOPES_H

#include "monitor/engine/call.h"

/* With no array, the ranks are 0, 1, 2 and so on. */
struct ranks {
    int count;
    int *ranks;
};

struct scope {
    uint64_t identity;
    uint64_t serial; /* in this process, from 1 */
    int rank;
    struct ranks local, remote;         /* as world ranks */
    struct ranks sources, destinations; /* the topology's neighbours; below 0 for none */
    enum scope_kind kind;
    uintptr_t handle;
    uint64_t children;
    int persistent_collectives; /* made on it so far */
    _Atomic unsigned references;
};

static inline int ranks_at(const struct ranks *ranks, int index)
{
    return ranks->ranks ? ranks->ranks[index] : index;
}

/* The group that a peer's rank refers to. */
static inline const struct ranks *scope_peers(const struct scope *scope)
{
    return scope->remote.count ? &scope->remote : &scope->local;
}

/* The ranks in `whole` of the members of `part`, -1 for a stranger. The caller frees the array. */
struct ranks ranks_within(MPI_Group part, MPI_Group whole);

/* A reference to give back with scope_put, which takes NULL. The handle must be valid. */
struct scope *scopes_get(enum scope_kind kind, uintptr_t handle);
struct scope *scope_hold(struct scope *scope);
void scope_put(struct scope *scope);

void scopes_add_copy(MPI_Comm parent, enum scope_kind kind, uintptr_t handle);
void scopes_add_child(MPI_Comm parent, MPI_Comm child);
void scopes_add_orphan(MPI_Comm comm, int tag);

/* Forgets a handle that is about to be freed, and remembers it again if that fails. */
struct scope *scopes_start_release(enum scope_kind kind, uintptr_t handle);
void scopes_finish_release(struct scope *scope, bool freed);

#endif
