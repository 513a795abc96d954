/* From the arguments of an operation to what they mean. This is the slow path of a probe. */
#ifndef MPITARE_MONITOR_HANDLES_RESOLVE_H
#define MPITARE_MONITOR_HANDLES_RESOLVE_H

#include "monitor/handles/scopes.h"

struct resolved {
    enum action action;
    uint32_t flags;
    int peer; /* in the scope, or PEER_* */
    int tag;
    uint64_t bytes;
    struct scope *scope; /* a reference for the caller to put, or NULL */
};

struct resolved resolve(const struct raw_operation *operation);

/* Keeps a persistent request's operation for each time that it is started. */
void resolve_remember(const struct raw_operation *operation);

/* Whether this rank's send arguments count, in a collective with a root. */
bool resolve_contributes(const struct raw_operation *operation, const struct scope *scope);

uint64_t resolve_type(MPI_Datatype type);

/* The peer as a world rank, or PEER_*. */
int resolve_world_peer(const struct resolved *resolved);

#endif
