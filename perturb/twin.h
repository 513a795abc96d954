/*
 * Runs a workload in pairs of blocks, one through MPI_* and one through PMPI_*. Every monitored
 * call lies in a timed block, so the true tare of the whole run is monitored less bare.
 */
#ifndef MPITARE_PERTURB_TWIN_H
#define MPITARE_PERTURB_TWIN_H

#include "perturb/truth.h"
#include "perturb/workloads/workload.h"

struct twin_result {
    struct truth truth;
    size_t pair_count;
    uint64_t wrong_values; /* over all ranks */
};

/* Collective, with the same arguments and result everywhere. Aborts the run if memory is short. */
struct twin_result twin_run(const struct workload *workload, uint64_t duration_ns, uint64_t seed);

#endif
