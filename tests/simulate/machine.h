/* The simulated monitor: its probes, its clocks and the recording that it writes. */
#ifndef MPITARE_TESTS_SIMULATE_MACHINE_H
#define MPITARE_TESTS_SIMULATE_MACHINE_H

#include "analysis/recording/writer.h"
#include "tests/simulate/simulate.h"

/* An empty poll, and the loop around it. */
#define POLL_NS 40.0
#define POLL_GAP_NS 10.0

/* The second threads follow all the first. */
struct simulated_thread {
    double now_ns; /* inside a call: as far as it has got */
    double enter_ns, before_ns;
    uint64_t calls;
    struct writer *writer;
};

struct machine {
    const struct simulation *simulation;
    bool monitored; /* else probes take no time, and nothing is recorded */
    uint64_t random;
    uint32_t rank_count, thread_count;
    struct simulated_thread *threads;
    struct recording names;
    struct writer_target target;
    const struct group *world, *halves[2]; /* the even and the odd ranks */
    const struct group **neighbours;
    struct simulated_truth truth;
    struct error *error;
    bool failed;
};

/* With the function's number, and the world as its scope. */
struct operation machine_operation(struct machine *machine, uint32_t rank, const char *function,
                                   enum action action);

/* Each passes a probe. Between the two, the thread is in the real call. */
void machine_enter(struct machine *machine, uint32_t thread);
void machine_leave(struct machine *machine, uint32_t thread, const struct operation *operations,
                   size_t operation_count);

/* Polls in vain until a poll would be entered after `ready_ns`. */
void machine_poll(struct machine *machine, uint32_t thread, const struct operation *operation,
                  double ready_ns);

/* network.c: runs the simulation's patterns, from time 0. */
void network_run(struct machine *machine);

#endif
