/*
 * A tool may communicate inside a collective, so all members must take one arm, whatever their
 * clocks say. One of them leases its window's arm to the rest, for as many collectives as it
 * expects that window to hold. The lease travels in a broadcast just before a collective in which
 * everyone waits for that member anyway.
 */
#ifndef MPITARE_MONITOR_SWITCH_LEASES_H
#define MPITARE_MONITOR_SWITCH_LEASES_H

#include "monitor/switch/switch.h"

struct lease {
    enum arm arm;
    int64_t calls_left;
    int rank, size; /* a size of 0: it has strangers, and always goes through the tool */
    int64_t granted_calls;
    uint64_t granted_ticks;
    double recent_calls, recent_ticks;
};

enum {
    LEASES_REMEMBERED = 8,
};

struct remembered_lease {
    MPI_Comm comm;
    uint64_t epoch;
    struct lease *lease;
};

#pragma GCC visibility push(hidden)
extern THREAD_LOCAL struct remembered_lease leases_remembered[LEASES_REMEMBERED];
extern _Atomic uint64_t leases_epoch; /* moves on when a communicator is freed */

struct lease *leases_look_up(MPI_Comm comm, struct remembered_lease *memory);
void leases_renew(struct lease *lease, MPI_Comm comm, int root);
#pragma GCC visibility pop

INLINE struct lease *leases_find(MPI_Comm comm)
{
    uint64_t hash = HANDLE(comm) * 0x9e3779b97f4a7c15U;
    struct remembered_lease *memory = &leases_remembered[(hash >> 40) % LEASES_REMEMBERED];
    return LIKELY(memory->comm == comm &&
                  memory->epoch == atomic_load_explicit(&leases_epoch, memory_order_relaxed))
               ? memory->lease
               : leases_look_up(comm, memory);
}

#endif
