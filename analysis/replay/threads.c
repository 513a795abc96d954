/* Threads also wait for one another outside MPI, which no monitor of MPI can see. */
#include "analysis/replay/engine.h"

/* A new thread starts as far ahead of gross time as its rank then is. */
void threads_start_lane(struct lane *lane)
{
    struct rank_state *state = lane->state;
    lane->idle = state->last_exit;
    lane->shift_ns = state->shift_ns;
    if (!state->first_lane)
        state->first_lane = lane;
    else
        lane_reach(lane, lane->call.probe_enter_ns + lane->shift_ns, &lane->idle);
}

/*
 * The first thread is taken to have joined those that ended while it made no call. Any other call
 * that was left meanwhile may or may not have been waited for, and the interval holds both cases.
 */
void threads_resume_lane(struct replay *replay, struct lane *lane, double gross_ns)
{
    const struct rank_state *state = lane->state;
    if (lane == state->first_lane && state->joined.gross_ns > lane->idle.gross_ns &&
        state->joined.gross_ns <= gross_ns)
        moment_join(&lane->idle, &state->joined);
    const struct moment *other = &state->last_exit;
    if (other->gross_ns <= lane->idle.gross_ns || other->gross_ns > gross_ns)
        return;
    replay->counts.unseen_handovers++;
    struct moment waited = lane->idle;
    moment_join(&waited, other);
    lane_reach(lane, other->gross_ns, &lane->idle);
    lane->idle.net_ns[LINE_LOW] = earlier(lane->idle.net_ns[LINE_LOW], waited.net_ns[LINE_LOW]);
    lane->idle.net_ns[LINE_HIGH] = later(lane->idle.net_ns[LINE_HIGH], waited.net_ns[LINE_HIGH]);
}
