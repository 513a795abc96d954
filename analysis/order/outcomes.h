/* The outcomes of a run (core/base/outcomes.h), from an order or a trace recording. */
#ifndef MPITARE_ANALYSIS_ORDER_OUTCOMES_H
#define MPITARE_ANALYSIS_ORDER_OUTCOMES_H

#include "core/base/error.h"
#include "core/base/outcomes.h"

#include <stdbool.h>
#include <stddef.h>

/* Of each list, on each rank. */
#define OUTCOMES_MAX ((size_t)1 << 28)

/* The times say when each outcome was settled. An order recording has none, and they are 0. */
struct rank_outcomes {
    size_t source_count, choice_count;
    struct timed_source {
        int32_t source; /* a rank in the operation's communicator, or NO_SOURCE */
        double time_ns;
    } * sources;
    struct timed_choice {
        struct outcome outcome; /* misses that follow one another are one */
        double time_ns;
    } * choices;
    size_t source_capacity, choice_capacity;
};

struct outcomes {
    bool complete;
    bool from_trace;
    unsigned flags; /* enum outcome_flags, of any rank */
    size_t rank_count;
    struct rank_outcomes ranks[];
};

/*
 * Uses the trace if the recording has a whole one, and else its order. Fails for a recording with
 * neither, and where a rank has outcomes in more than one thread.
 */
struct outcomes *outcomes_read(const char *path, struct error *error);
void outcomes_destroy(struct outcomes *outcomes);

#endif
