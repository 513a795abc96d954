/*
 * Thousands of ranks do not fit in the cache, and each takes only a few turns at a time. So as one
 * moves up the ring of those that are ready, what it will need is fetched, by one more pointer at
 * each place. That halves the time of a wide run, and changes nothing else.
 */
#include "analysis/match/schedule.h"

enum {
    FORESEEN_NEEDS = 4,
};

PREFETCHING const struct rank_state *ready_rank(const struct matcher *matcher, size_t place)
{
    const struct ready *ready = &matcher->ready;
    return &matcher->ranks[ready->ranks[(ready->first + place) & ready->mask]];
}

void foresee_ranks(const struct matcher *matcher)
{
    const struct recording *recording = matcher->recording;
    const struct thread *thread = ready_rank(matcher, 1)->thread;
    stream_foresee(recording, thread->stream, FORESEE_OPERATIONS);
    for (size_t index = 0; index < thread->need_count && index < FORESEEN_NEEDS; index++)
        if (thread->needs[index].kind == NEED_MESSAGE)
            __builtin_prefetch(thread->needs[index].message->sent);

    thread = ready_rank(matcher, 2)->thread;
    stream_foresee(recording, thread->stream, FORESEE_RECORDS);
    for (size_t index = 0; index < thread->need_count && index < FORESEEN_NEEDS; index++)
        prefetch(thread->needs[index].message, sizeof(struct message));

    thread = ready_rank(matcher, 3)->thread;
    stream_foresee(recording, thread->stream, FORESEE_STATE);
    prefetch(thread->needs, 2 * sizeof *thread->needs);
    __builtin_prefetch(thread->step.own);
    __builtin_prefetch(thread->step.entry);
    __builtin_prefetch(&recording->ranks[thread->step.rank].clock);
    prefetch(thread->call.operations, sizeof *thread->call.operations);

    prefetch(ready_rank(matcher, 4)->thread, offsetof(struct thread, loop));
    prefetch(ready_rank(matcher, FORESEEN_RANKS), offsetof(struct rank_state, resumed_ns));
}
