/* What one thread does in one round, down to the packets that MPI would send for it. */
#ifndef MPITARE_TESTS_SIMULATE_PROGRAM_H
#define MPITARE_TESTS_SIMULATE_PROGRAM_H

#include "tests/simulate/machine.h"

/* A packet is known to its receiver by its key. Nobody awaits one whose key is 0. */
struct instruction {
    enum {
        DO_WORK,
        DO_ENTER,
        DO_BUSY, /* inside MPI, for about that long */
        DO_PUT,
        DO_AWAIT,
        DO_LEAVE,
        DO_SPIN,          /* polls with its operation, until the packet is there */
        DO_TEST,          /* once, unless an earlier one succeeded: its operations, or the first */
        DO_UNLESS_TESTED, /* skips the wait that follows, if a test succeeded */
    } kind;
    uint32_t peer; /* a rank */
    uint64_t key;
    uint64_t amount; /* nanoseconds, or bytes */
    uint32_t first_operation, operation_count;
};

struct round {
    struct instruction *instructions;
    struct operation *operations;
    size_t count, operation_count, capacity, operation_capacity;
    uint64_t calls, messages; /* but for polls; and received */
};

/* The same for every run of one simulation, and so for every monitor. */
void round_write(struct round *round, struct machine *machine, uint32_t thread, uint64_t number);

#endif
