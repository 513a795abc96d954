/*
 * The threads in the order of their next turns. With thousands of them a turn is mostly cache
 * misses, so the first few are kept sorted apart from the rest, and their memory is fetched ahead.
 */
#ifndef MPITARE_ANALYSIS_MATCH_TURNS_H
#define MPITARE_ANALYSIS_MATCH_TURNS_H

#include "analysis/match/matcher.h"
#include "analysis/match/tournament.h"

enum {
    TURNS_AHEAD = 8, /* a power of two */
};

/* Out of line, a function that only prefetches has no effect, and GCC drops the call. */
#define FETCHING static inline __attribute__((always_inline))

struct turns {
    struct turn next[TURNS_AHEAD]; /* a sorted ring; it is full unless `later` is empty */
    size_t first, next_count;
    struct tournament later; /* none is earlier than any of `next` */
};

static inline struct turn *turns_at(struct turns *turns, size_t place)
{
    return &turns->next[(turns->first + place) % TURNS_AHEAD];
}

FETCHING void fetch_ahead(const void *start, size_t size_bytes)
{
    for (size_t offset = 0; offset < size_bytes; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
}

/* Each step follows the pointers that the step before it fetched. */
FETCHING void turns_fetch_ahead(struct turns *turns)
{
    fetch_ahead(turns_at(turns, TURNS_AHEAD - 1)->thread, offsetof(struct thread, loop));
    const struct thread *thread = turns_at(turns, 5)->thread;
    fetch_ahead(thread->state, offsetof(struct rank_state, resumes));
    fetch_ahead(thread->call.operations, sizeof(struct operation));
    /* A batch is read once, and would only push the rest out of the caches. */
    for (size_t offset = 0; offset < sizeof(struct call) + sizeof(struct operation);
         offset += CACHE_LINE_BYTES)
        __builtin_prefetch(thread->batch.next + offset, 0, 0);
    __builtin_prefetch(thread->needs);
    __builtin_prefetch(thread->step.entry);
    __builtin_prefetch(thread->step.own);
    thread = turns_at(turns, 3)->thread;
    __builtin_prefetch(thread->state->entered);
    for (size_t index = 0; index < thread->need_count && index < 4; index++)
        fetch_ahead(thread->needs[index].message, 2 * (size_t)CACHE_LINE_BYTES);
    thread = turns_at(turns, 1)->thread;
    for (size_t index = 0; index < thread->need_count && index < 4; index++)
        if (thread->needs[index].kind <= NEED_ARRIVAL ||
            thread->needs[index].kind == NEED_RECEIVER) {
            const struct message *message = thread->needs[index].message;
            __builtin_prefetch(message->sent);
            __builtin_prefetch(message->posted);
        }
}

/* Fetches what the next few calls will look up in the maps. The ring must be full. */
void turns_look_ahead(struct turns *turns, const struct matcher *matcher);

static inline void turns_add_next(struct turns *turns, struct turn turn)
{
    size_t place = turns->next_count++;
    for (; place && turn.gross_ns < turns_at(turns, place - 1)->gross_ns; place--)
        *turns_at(turns, place) = *turns_at(turns, place - 1);
    *turns_at(turns, place) = turn;
}

static inline void turns_top_up(struct turns *turns)
{
    while (turns->later.count && turns->next_count < TURNS_AHEAD)
        turns_add_next(turns, tournament_take(&turns->later));
}

/* Once every thread's first turn is entered in `later`. */
static inline void turns_start(struct turns *turns)
{
    tournament_start(&turns->later);
    turns_top_up(turns);
}

static inline struct turn turns_take(struct turns *turns)
{
    struct turn turn = *turns_at(turns, 0);
    turns->first++;
    turns->next_count--;
    return turn;
}

/* Gives the thread that was taken its next turn. If it has none, call turns_top_up instead. */
static inline void turns_return(struct turns *turns, struct turn turn)
{
    if (!turns->later.count || !tournament_has_earlier(&turns->later, turn.gross_ns)) {
        turns_add_next(turns, turn);
        return;
    }
    turns_add_next(turns, tournament_exchange(&turns->later, turn));
    turns_fetch_ahead(turns);
}

#endif
