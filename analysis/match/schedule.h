/* A pass over the recording, in either of its two orders. */
#ifndef MPITARE_ANALYSIS_MATCH_SCHEDULE_H
#define MPITARE_ANALYSIS_MATCH_SCHEDULE_H

#include "analysis/match/matcher.h"

struct schedule {
    struct matcher matcher;
    uint32_t *own_ranks; /* that have a stream */
    size_t own_count;
    uint64_t records, next_check, size_bytes;
    size_t most_in_flight;
    uint64_t last_moment; /* no turn is taken after it */
    bool stopped;
    void *rank_block, *thread_block;
    struct error *error;
};

/* turns.c. Each is -1 for damage; the matcher tells of other failures. */
int turns_take_in_order(struct schedule *schedule);

/* Takes the turns of the ranks that are ready, up to the moment, until so many calls are read. */
int turns_take_freely(struct schedule *schedule, uint64_t last_moment, uint64_t records);

/* foresee.c: before each rank's turns, if more than so many are ready. */
enum {
    FORESEEN_RANKS = 5,
};
void foresee_ranks(const struct matcher *matcher);

/* rounds.c: does that again and again, with an exchange between the workers each time. */
int rounds_run(struct schedule *schedule);

/* match.c: now and then. */
void schedule_check(struct schedule *schedule);
size_t matcher_in_flight(const struct matcher *matcher);

#endif
