/*
 * How another rank stood at the moment when a call was left. That rank may be behind, and the call
 * then waits for it; or ahead, and its past is kept for as long as any rank may still ask.
 */
#ifndef MPITARE_ANALYSIS_MATCH_PAST_H
#define MPITARE_ANALYSIS_MATCH_PAST_H

#include "analysis/match/matcher.h"

struct sighting {
    struct link link;
    struct point *entered; /* the call that waits for the message, or else its latest; or NULL */
    double outside_since_ns;
    bool answered;

    /* Of a message that was sent to it. */
    bool expected;       /* a receive that may take it had been posted */
    bool posted_to_wait; /* `entered` both posted its receive, and waited for it */
    bool backlog;        /* many before it were still unreceived */
};

/* What held for a rank until some moment. */
struct memory {
    uint64_t until, older_until;
    const struct memory *older; /* is gone once `older_until` is behind the horizon */
    uint64_t posted;            /* the moment when a receive was, or 0 for a call's entry */
    union {
        struct {
            struct point *entered;
            double outside_since_ns;
            bool has_unplaced;
        };
        struct {
            struct map_key pattern;
            const struct message *joined; /* NULL unless the receive joined that very channel */
        };
    };
};

bool past_grow(struct matcher *matcher);

/* NULL if no rank can be behind this one, or when out of memory. */
static inline struct memory *past_add(struct matcher *matcher, struct rank_state *state)
{
    struct past *past = &matcher->past;
    if (matcher->in_order || (past->next == past->end && !past_grow(matcher)))
        return NULL;
    struct memory *memory = past->next++;
    memory->until = state->now;
    memory->older = state->memory;
    memory->older_until = state->memory_until;
    state->memory = memory;
    state->memory_until = state->now;
    past->latest = moment_later(past->latest, state->now);
    return memory;
}

/* The rank enters a call that can make progress. */
static inline void past_enter(struct matcher *matcher, struct rank_state *state,
                              struct point *entry)
{
    struct memory *memory = past_add(matcher, state);
    if (memory) {
        memory->posted = 0;
        memory->entered = state->entered;
        memory->outside_since_ns = state->outside_since_ns;
        memory->has_unplaced = state->unplaced_receives;
    } else {
        point_release(matcher, state->entered);
    }
    state->entered = point_hold(entry);
    state->outside_since_ns = state->left_ns;
}

/* A receive is open no longer. */
static inline void past_close(struct matcher *matcher, struct rank_state *state,
                              const struct map_key *pattern, const struct point *posted,
                              const struct message *joined)
{
    struct memory *memory = past_add(matcher, state);
    if (!memory)
        return;
    memory->posted = posted->moment;
    memory->pattern = *pattern;
    memory->joined = joined;
}

/* Drops what lies behind the horizon. */
void past_forget(struct matcher *matcher);
void past_clear(struct past *past);

/* Of a rank of this worker that has reached the moment. `message` may be NULL. Nothing is held. */
struct sighting past_recall(const struct matcher *matcher, uint32_t rank, uint64_t moment,
                            const struct message *message);

/* questions.c: false if the thread must wait for the sighting, which is then on its way. */
bool question_ask(struct matcher *matcher, struct thread *thread, struct need *need, uint32_t rank,
                  struct message *message);

static inline struct sighting question_answer(const struct matcher *matcher,
                                              const struct thread *thread, const struct need *need,
                                              uint32_t rank, const struct message *message)
{
    return need->sighting ? *need->sighting
                          : past_recall(matcher, rank, thread->state->now, message);
}

/* Answers those that waited for the rank to get as far as it now is. */
void questions_settle(struct matcher *matcher, uint32_t rank);
void questions_take(struct matcher *matcher, uint32_t worker, struct delivery *delivery);
void questions_take_answer(struct matcher *matcher, struct delivery *delivery);

#endif
