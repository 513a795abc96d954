/* Wildcard receives that could have matched another message. docs/races.md gives the method. */
#ifndef MPITARE_ANALYSIS_RACES_RACES_H
#define MPITARE_ANALYSIS_RACES_RACES_H

#include "analysis/correct/correct.h"

/* Past these, a run that has wildcard receives is refused. */
enum {
    RACES_MAX_THREADS = 8192,    /* of all ranks */
    RACES_MAX_EVENTS = 20000000, /* sends, receives and collective calls */
    RACES_MAX_RIVALS = 250000000,
};

/* Sources are ranks in the communicator, or in the remote group of an inter-communicator. */
struct race {
    uint32_t rank; /* the receiver's, in the world */
    uint32_t function, site;
    uint64_t ordinal; /* how many receives and probes from any source it posted before this one */
    double time_ns;   /* when it completed, in gross time */
    const struct group *senders; /* turns a source into a world rank */
    int32_t winner, net_winner;
    bool flipped;       /* they differ */
    double net_lead_ns; /* by how much the net winner was sent first */
    size_t rival_count;
    const int32_t *rivals; /* the other sources that could have won, rising */
};

struct races {
    uint64_t wildcards; /* receives and probes from any source that found a message */
    uint64_t unknown;   /* ... and those whose message is not in the recording */
    uint64_t cycles;    /* dependencies left out, as the run contradicts them */
    struct doubts doubts;
    size_t count, flipped_count;
    struct race *items; /* by time; users know items[0] as race 1 */
    int32_t *rivals;
};

struct races_options {
    const struct table *table; /* optional */
    void (*progress)(void *context, double done);
    void *context;
};

/* Takes a trace of ours. `options` may be NULL. The result must not outlive the recording. */
struct races *races_find(struct recording *recording, const struct races_options *options,
                         struct error *error);
void races_destroy(struct races *races);

#endif
