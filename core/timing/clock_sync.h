/* Relates each rank's clock to rank 0's, by measurement: a host name proves nothing. */
#ifndef MPITARE_CORE_TIMING_CLOCK_SYNC_H
#define MPITARE_CORE_TIMING_CLOCK_SYNC_H

#include "core/base/clock.h"

#include <mpi.h>

/* Both clocks at one instant. Two of these give the drift. */
struct clock_offset {
    uint64_t local_ticks;
    uint64_t root_ticks;
    uint64_t error_ticks; /* a bound, in rank 0's ticks: half the round trips down the tree */
};

/*
 * Collective. Ranks learn the time from one another down a binomial tree, in log2(size) rounds;
 * each keeps the fastest of its round trips (Cristian's method). It uses only PMPI calls and
 * point-to-point messages, so give it a communicator with no wildcard receive pending.
 * Returns an MPI error code.
 */
int clock_sync(MPI_Comm comm, enum clock_source source, struct clock_offset *offset);

#endif
