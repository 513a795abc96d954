/*
 * Runs a workload in pairs of blocks, one through MPI_* and one through PMPI_*. Every monitored
 * call lies in a timed block, so the true tare of the whole run is monitored less bare.
 */
#ifndef MPITARE_PERTURB_TWIN_H
#define MPITARE_PERTURB_TWIN_H

#include "perturb/truth.h"
#include "perturb/workloads/workload.h"

#include <stdbool.h>

struct twin_result {
    struct truth truth;
    size_t pair_count;
    uint64_t wrong_values; /* over all ranks */
};

/*
 * Collective, with the same arguments and result everywhere. Aborts the run if memory is short.
 * Without `own_cores` the ranks preempt each other all the time, and no account is taken of it.
 */
struct twin_result twin_run(const struct workload *workload, uint64_t duration_ns, uint64_t seed,
                            bool own_cores);

#endif
