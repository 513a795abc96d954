/* Small programs whose times on any machine are worked out directly, with no replay. */
#ifndef MPITARE_TESTS_EXPLAIN_MODEL_H
#define MPITARE_TESTS_EXPLAIN_MODEL_H

#include "analysis/explain/explain.h"

enum {
    MODEL_RANKS = 8,
    MODEL_LINES = 16,
    MODEL_LARGE_BYTES = 1 << 20, /* such a send waits for its receiver */
};

#define MODEL_LATENCY_NS 300.0
#define MODEL_BYTE_NS 0.01

enum step_kind {
    STEP_WORK,
    STEP_CHATTER, /* a local call, which costs a probe */
    STEP_MESSAGE,
    STEP_ALLREDUCE,
};

/* A send is at `line`, and its receive at the next. A site reads as "model+0xLINE". */
struct statement {
    enum step_kind kind;
    uint32_t rank, line, receiver;
    uint64_t size; /* nanoseconds, or bytes */
};

struct program {
    uint32_t rank_count;
    const struct statement *steps; /* each rank takes its own in this order */
    size_t step_count, rounds;
};

/* All zero is the bare program on the machine that records it. */
struct setting {
    double probe_ns;
    double speeds[MODEL_RANKS];
    const uint32_t *hosts; /* if given, the next two hold only between hosts */
    double latency_ns, byte_ns;
    double overhead_ns;    /* that no send or step of a collective takes less than */
    uint32_t excused_line; /* whose calls never wait */
};

struct outcome {
    double run_ns;
    double wait_ns[MODEL_LINES][MODEL_RANKS]; /* by the line that waits and the rank that is late */
    double work_ns[MODEL_RANKS], path_work_ns[MODEL_RANKS];
};

struct outcome model_run(const struct program *model, const struct setting *setting);
int model_record(const struct program *model, double probe_ns, const char *folder,
                 struct error *error);

/* Fills `steps`, and gives one round of them. */
struct program model_draw(uint64_t seed, uint32_t rank_count, struct statement *steps,
                          size_t step_count);

/* A seeded program, hosts and network: what `explain` chooses, against every allocation. */
struct allocation_trial {
    double in_order_ns, chosen_ns, best_ns; /* all three by the model */
    double predicted_ns;                    /* of the chosen one, by the replay */
    size_t allocations, replays;
};

int model_try_allocation(uint64_t seed, uint32_t rank_count, const char *folder,
                         struct allocation_trial *trial, struct error *error);

#endif
