/*
 * Whether the monitor changed the winner of a race, as the replay goes and in bounded memory. It
 * needs no search: a rival that is sent before the winner in net time cannot depend on its match.
 */
#ifndef MPITARE_ANALYSIS_CORRECT_FLIPS_H
#define MPITARE_ANALYSIS_CORRECT_FLIPS_H

#include "analysis/replay/replay.h"

struct send_time {
    double gross_ns, net_ns;
};

/* The tare changed the winner if a rival that was sent after it would have been sent before. */
static inline bool race_is_flipped(struct send_time winner, struct send_time rival)
{
    return rival.gross_ns >= winner.gross_ns && winner.net_ns - rival.net_ns > LEAST_LEAD_NS;
}

/* The caller sets the first, and zeroes the rest. */
struct flips {
    size_t rank_count;
    struct inbox *inboxes;
    bool found;
    double time_ns; /* when that receive ended, in gross time */
    double seen_ns; /* ... and the one that showed it, which is the earliest to show any */
    bool unchecked; /* a rival came too many messages after a receive to be set against it */
    bool out_of_memory;
};

void flips_add(struct flips *flips, const struct replayed_call *event,
               const struct message *message);

/* Each worker gets the verdict of all. */
int flips_share(struct flips *flips, struct workers *workers, struct error *error);
void flips_clear(struct flips *flips);

#endif
