/* The ways to time a task. Each is collective over its team, and rank 0's answer counts. */
#ifndef MPITARE_BENCH_PASSES_H
#define MPITARE_BENCH_PASSES_H

#include "bench/task.h"

/* Samples come in batches, which rank 0 sizes from the time left and never from their values. */
struct quota {
    double budget_ns;
    unsigned least, most;
    unsigned granted;
    uint64_t start_ticks;
};

enum {
    QUOTA_MAX_BATCH = 64,
};

/* The size of the next batch; 0 ends the pass. */
unsigned quota_next(struct quota *quota, struct task *task);

/* From a short pilot. The times are of one repetition. */
struct pace {
    unsigned repetitions; /* in a block */
    double bare_ns, monitored_ns;
};

struct pace blocks_find_pace(struct task *task, double budget_ns);

/* Blocks of the first `arm_count` arms in random order; adds the samples to `cell`. */
void blocks_measure(struct task *task, struct pace pace, unsigned arm_count, struct quota quota,
                    json_t *cell);

/* How many pairs would know the overhead to `precision`, a fraction of the bare time. */
unsigned blocks_count_needed(struct task *task, struct pace pace, double precision,
                             double budget_ns);

/* The median bare time of one operation, on all ranks of the team. */
double blocks_bare_ns(struct task *task, double budget_ns);

/* Repetitions that start together, in windows on a common clock or after barriers. */
struct starts {
    double window_ns; /* 0: barriers */
    unsigned late;
};

enum {
    STARTS_MAX_REPETITIONS = 16,
};

/* Keeps the common clock fresh. Collective over all ranks. */
void starts_synchronise(struct session *session);

/* The slowest rank's times, summed over that many punctual starts; NaN if they would not come. */
double starts_time_ns(struct task *task, struct starts *starts, unsigned repetitions);

/* The tail: repetitions timed one at a time, on rank 0. */
json_t *singles_measure(struct task *task, struct pace pace, double budget_ns);

/* Probe costs: each of rank 0's calls timed by itself, at a moment when it need not wait. */
json_t *calls_measure(struct task *task, struct pace pace, bool cold, double budget_ns);

/* The same calls through the monitor alone, between two marks that a recording will show. */
void calls_demonstrate(struct task *task, struct pace pace, bool cold, double budget_ns,
                       int segment);

/* The rest are collective over all ranks. */

/* Every cell of the plan, in the way that the plan's mode asks. */
void cells_run(struct session *session, double budget_ns);
void cells_refine(struct session *session);

/* What pairing cannot see. Adds to the output. */
void background_measure(struct session *session, double budget_ns);
void network_measure(struct session *session, double budget_ns);

/* Whether the monitor is told of the program's functions, and what it then takes for each. */
bool regions_are_watched(void);
void regions_measure(struct session *session, double budget_ns);

#endif
