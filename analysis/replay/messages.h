/* Pairs sends with receives, in order within each channel: MPI's messages never overtake. */
#ifndef MPITARE_ANALYSIS_REPLAY_MESSAGES_H
#define MPITARE_ANALYSIS_REPLAY_MESSAGES_H

#include "analysis/replay/engine.h"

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

static inline uint32_t channel_receiver(struct map_key channel)
{
    return (uint32_t)channel.b;
}

#define BYTES_UNKNOWN UINT64_MAX

struct message {
    struct link link;
    struct map_key channel;
    uint32_t holders;
    bool has_send, has_receive, queued;
    bool awaited; /* `collected` is set */
    bool synchronous;
    bool probed; /* so it has arrived */
    uint32_t receive_flags, sender_resumes;
    uint64_t bytes, received_bytes, place; /* `place` counts up along its queue */
    struct moment sent, posted;
    struct moment collected; /* the entry of the call that waits for it */
};

/* Each gives the caller a hold on the message; NULL when out of memory. */
struct message *message_send(struct replay *replay, const struct lane *lane,
                             const struct map_key *channel, uint64_t bytes);
struct message *message_receive(struct replay *replay, const struct map_key *channel,
                                const struct moment *posted);

/* Takes a message that has no partner out of its channel. */
void message_withdraw(struct replay *replay, struct message *message);

static inline void message_release(struct replay *replay, struct message *message)
{
    if (message && !--message->holders)
        pool_give(&replay->message_pool, &message->link);
}

/* A probe stands in the channel as a receive, and then puts the send back at its head. */
void message_put_back(struct replay *replay, struct message *message);

/* What the two ends of a message waited for, as the lane's call is left. */
void message_await_sender(struct replay *replay, const struct lane *lane, const struct need *need,
                          struct awaited *awaited);
void message_await_receiver(struct replay *replay, const struct lane *lane,
                            const struct message *message, struct awaited *awaited);

/* Counts a received message's faults, and tells the observer of it. */
void message_finish(struct replay *replay, const struct message *message,
                    const struct moment *received);

void messages_give_up(struct replay *replay);

#endif
