/* The model machine, as the patterns of the simulator use it. */
#ifndef MPITARE_TESTS_SIMULATE_MACHINE_H
#define MPITARE_TESTS_SIMULATE_MACHINE_H

#include "analysis/recording/writer.h"
#include "tests/simulate/simulate.h"

/* A call that needs another ends at max(entry + HANDLING_NS, the other's entry + TRANSFER_NS). */
#define HANDLING_NS 100.0
#define TRANSFER_NS 300.0
#define LOCAL_NS 40.0

/* The same point of the program in its two runs. */
struct instant {
    double bare_ns, gross_ns;
};

struct simulated_rank {
    struct instant now; /* inside a call: its entry */
    double before_ns;
    uint64_t calls;
    double pace; /* how much work it does, from 0 to 1 */
    struct writer *writer;
};

struct machine {
    const struct simulation *simulation;
    uint64_t random;
    uint32_t rank_count;
    struct simulated_rank *ranks;
    struct instant *marks[2]; /* for a pattern's own use: one for each rank */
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

void machine_work(struct machine *machine, uint32_t rank);

/* Passes the probe, and gives the entry into the real call. */
struct instant machine_enter(struct machine *machine, uint32_t rank);
void machine_leave(struct machine *machine, uint32_t rank, struct instant exit,
                   const struct operation *operations, size_t operation_count);

/* Polls in vain until a poll would be entered after `ready`. */
void machine_poll(struct machine *machine, uint32_t rank, const struct operation *operation,
                  struct instant ready);

void patterns_run(struct machine *machine, enum pattern pattern);

#endif
