/*
 * Forcing outcomes from a plan. A call is made only once its planned outcome is there to be had.
 * If that does not come, or the call is not the planned one, the rank says so and runs free.
 */
#ifndef MPITARE_PERTURB_STRATEGIES_REPLAY_H
#define MPITARE_PERTURB_STRATEGIES_REPLAY_H

#include "perturb/strategies/pending.h"

enum verdict {
    VERDICT_FREE, /* nothing is planned */
    VERDICT_MISS,
    VERDICT_HIT,
    VERDICT_SOME, /* a hit, of chosen requests */
};

#pragma GCC visibility push(hidden)
/* Stays true after a departure. */
extern bool replay_is_on;

/* The source to name for a blocking wildcard, once its message is there; or the wildcard. */
int replay_await_source(enum function function, uint64_t ordinal, int tag, MPI_Comm comm);

/* Changes a non-blocking wildcard receive to match as planned. False if it is left free. */
bool replay_aim_receive(enum function function, uint64_t ordinal, struct receive *receive);

enum verdict replay_judge_poll(enum function function);
void replay_await_message(enum function function, int source, int tag, MPI_Comm comm);

/*
 * Waits until a wait or test would end as planned. For VERDICT_SOME, `chosen` is `requests` with
 * the others made null. Needs the pending lock.
 */
enum verdict replay_await_requests(enum function function, int count, const MPI_Request *requests,
                                   MPI_Request *chosen, bool is_poll, bool chooses);

/* A cancel that came too late in the recording must do so again. Needs the pending lock. */
void replay_before_cancel(MPI_Request request);

/* For polls that are to find nothing: they still reach MPI, and any tool beneath. */
MPI_Comm replay_silent_comm(void);
MPI_Request *replay_silent_request(void);

void replay_depart(enum function function, const char *cause);
#pragma GCC visibility pop

#endif
