/* Pairs sends with receives, in order within each channel: MPI's messages never overtake. */
#ifndef MPITARE_ANALYSIS_MATCH_MESSAGES_H
#define MPITARE_ANALYSIS_MATCH_MESSAGES_H

#include "analysis/match/matcher.h"

/* The notices of post-start-complete-wait travel as messages, and are not counted as such. */
enum channel_kind {
    CHANNEL_PLAIN,
    CHANNEL_PARTITIONED,
    CHANNEL_POST,
    CHANNEL_COMPLETE,
};

static inline struct map_key channel_of(uint64_t scope, uint32_t sender, uint32_t receiver,
                                        int32_t tag, enum channel_kind kind)
{
    return (struct map_key){scope, (uint64_t)sender << 32 | receiver,
                            (uint64_t)kind << 32 | (uint32_t)tag};
}

static inline struct map_key channel_between(const struct operation *operation, int64_t sender,
                                             int64_t receiver)
{
    return channel_of(
        operation->scope.identity, (uint32_t)sender, (uint32_t)receiver, operation->tag,
        operation->flags & OPERATION_PARTITIONED ? CHANNEL_PARTITIONED : CHANNEL_PLAIN);
}

static inline uint32_t channel_receiver(struct map_key channel)
{
    return (uint32_t)channel.b;
}

/* The channel's first message, if it has been sent and nothing is posted for it. */
static inline struct message *channel_first_send(const struct matcher *matcher,
                                                 struct map_key channel)
{
    struct message *head = queue_head(map_find(&matcher->channels, channel));
    return head && head->sent ? head : NULL;
}

static inline bool message_is_collected(const struct message *message, uint64_t moment)
{
    return message->collected && message->collected->moment < moment;
}

/*
 * Each gives the caller a hold on the message; NULL when out of memory. The number of an epoch's
 * notice is 0. Only with `may_ask` can the sender later ask what became of it.
 */
struct message *message_send(struct matcher *matcher, const struct thread *thread,
                             const struct map_key *channel, uint64_t bytes, uint64_t number,
                             bool may_ask);
struct message *message_receive(struct matcher *matcher, const struct map_key *channel,
                                struct point *posted, uint64_t number);

/* Puts a receive that has no partner at the head of its channel. */
void message_move_to_front(struct matcher *matcher, struct message *message);

/* Takes a message that has no partner out of its channel. */
void message_withdraw(struct matcher *matcher, struct message *message);

void message_destroy(struct matcher *matcher, struct message *message);

static inline void message_release(struct matcher *matcher, struct message *message)
{
    if (message && !--message->holders)
        message_destroy(matcher, message);
}

/* For a receive that ends with no send: another thread may hold the one that it took. */
void message_reclaim(struct matcher *matcher, const struct thread *thread, struct message *message);

/* A large message may move only while its sender is inside MPI. */
static inline bool message_may_await_sender(const struct matcher *matcher,
                                            const struct thread *thread,
                                            const struct message *message)
{
    if (message->bytes <= matcher->rules.small_bytes)
        return false;
    uint32_t sender = message->sent->caller.rank, rank = thread->step.rank;
    return message->bytes > matcher->rules.eager_bytes[matcher_remote(matcher, sender, rank)] &&
           sender != rank && thread_was_held_up(matcher, thread);
}

/* What the two ends of a message waited for, as the thread's call is left. */
void message_take(struct matcher *matcher, struct thread *thread, const struct need *need);
void message_see(struct matcher *matcher, struct thread *thread, const struct need *need,
                 const struct message *message, uint32_t flags);
void message_deliver(struct matcher *matcher, struct thread *thread, const struct need *need);

/* From another worker. A message that is kept for its question passes to the caller. */
void messages_take_send(struct matcher *matcher, uint32_t worker, struct delivery *delivery);
void messages_take_no_question(struct matcher *matcher, uint32_t worker, struct delivery *delivery);
struct message *message_claim(struct matcher *matcher, uint32_t worker, uint64_t send_number);

void messages_give_up(struct matcher *matcher);

#endif
