/* Seeded samples with a known overhead, heavy tails, and a shift from launch to launch. */
#ifndef MPITARE_TESTS_OVERHEAD_SIMULATED_H
#define MPITARE_TESTS_OVERHEAD_SIMULATED_H

#include <jansson.h>
#include <stdint.h>

struct simulated {
    double cost_ns;  /* of every call */
    double stall_ns; /* what rare stalls add to the mean */
    double speed;    /* scales the cost and the floor; 0 is 1 */
    double slowed;   /* the same, in about half of the launches */
    const char *mpi_library;
    double real_cost_ns;      /* added to operations that communicate */
    double first_cost_ns;     /* added at the start of a launch, as by a tool that then throttles */
    double interrupted_share; /* of all time, in both arms */
};

json_t *simulated_pairs(struct simulated truth, size_t count, uint64_t *random);

/* Writes results of `none` and of a monitor "m", for the probe and three sizes of ping-pong. */
void simulated_results(const char *folder, struct simulated truth, uint64_t seed);

/* The same for a monitor with that spec. */
void simulated_results_of(const char *folder, const char *spec, struct simulated truth,
                          uint64_t seed);

#endif
