/* The non-blocking wildcard receives that have not yet been seen to complete. */
#ifndef MPITARE_PERTURB_STRATEGIES_PENDING_H
#define MPITARE_PERTURB_STRATEGIES_PENDING_H

#include "monitor/engine/monitor.h"

struct receive {
    void *buffer;
    MPI_Count count;
    MPI_Datatype type;
    int source, tag;
    MPI_Comm comm;
};

#pragma GCC visibility push(hidden)
extern size_t pending_count;

/* Under replay, a watchdog thread shares these. The lock is recursive. */
void pending_lock(void);
void pending_unlock(void);
bool pending_try_lock(void);

/* With `forced`, replay has posted it for one source, or with a wildcard where nobody sends. */
void pending_add(MPI_Request request, uint64_t ordinal, const struct receive *forced);

/* The rest need the lock, and take any request. */

/* The request that now stands in for the program's. */
MPI_Request pending_actual(MPI_Request request);

/* Its stand-in has ended: with a status, or by being freed. */
void pending_end(MPI_Request request, const MPI_Status *status);

bool pending_has_forced(void);

/* Whether it was forced to a real source. */
bool pending_is_aimed(MPI_Request request);

/* The program is cancelling it, so it is never to be posted again. */
void pending_let_go(MPI_Request request);

/* Whether a forced receive still waits, while a message lies there that a wildcard would take. */
bool pending_blocks_a_message(void);

/* Gives every forced receive that has not matched its wildcard back. */
void pending_release(void);
#pragma GCC visibility pop

#endif
