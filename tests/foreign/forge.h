/* Archives as a tracer would write them, of a ping-pong whose times are known with any probe. */
#ifndef MPITARE_TESTS_FOREIGN_FORGE_H
#define MPITARE_TESTS_FOREIGN_FORGE_H

#include "core/base/error.h"

#include <stdbool.h>
#include <stdint.h>

struct forgery {
    uint64_t round_trips;
    uint64_t cost_ns, region_ns; /* in tens; 60% of the first lies inside its call */
    uint64_t ticks_per_ns;       /* 0: one */
    uint64_t offset_ticks;       /* where the clock starts; the archive declares 0 */
    uint64_t skew_ns;            /* rank 1 is on another host, whose clock is so far behind */
    uint64_t drift_ns;           /* ... and falls so much further behind in each round trip */
    uint64_t flush_ns;           /* in rank 0's first send */
    uint64_t init_spread_ns;     /* rank 1 is on another host, and leaves MPI_Init so much later */
    int64_t miscount;            /* added to the number of events that each location states */
    bool barriers;     /* rank 0 works, and is last into a barrier, in place of messages */
    bool asks_outside; /* MPI_Initialized is called at the very start, and at the end */
    bool nonblocking, uncompleted;
    bool polling; /* a receive is tested until it ends */
    bool paused;
    bool unbracketed; /* it has neither MPI_Init nor MPI_Finalize, as from EZTrace */
    bool mapped;      /* each location has a clock offset of 0, as from Score-P */
    bool bridged;     /* the ranks talk through an inter-communicator, each to its remote rank 0 */
    bool relayed;     /* a second thread of rank 0 makes its receives */
    bool worker;      /* rank 0 has a second thread, which calls no MPI */
};

/* Rank 1 is location 1073741823. Each rank works for 2 us in a user region before it sends. */
int forge(const char *folder, struct forgery forgery, struct error *error);

#endif
