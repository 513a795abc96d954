#include "analysis/replay/messages.h"

enum {
    BACKLOG_MESSAGES = 8, /* with this many unreceived, a slow eager send was out of buffers */
};

static bool is_counted(const struct message *message)
{
    return message->channel.c >> 32 <= CHANNEL_PARTITIONED;
}

static void enqueue(struct replay *replay, struct map_entry *entry, struct message *message)
{
    const struct message *tail = entry->value;
    message->place = tail ? tail->place + 1 : 0;
    message->queued = true;
    message->holders++;
    queue_push(&replay->channels, entry, &message->link);
}

/* The channel's first message if the other side left it there, and else a new one at its end. */
static inline __attribute__((always_inline)) struct message *
meet(struct replay *replay, const struct map_key *channel, bool sending)
{
    struct map_entry *entry = replay_check(replay, map_place(&replay->channels, *channel));
    if (!entry)
        return NULL;
    struct message *message = queue_head(entry);
    if (message && message->has_send != sending) {
        queue_unlink(&replay->channels, entry, &message->link);
        message->queued = false;
        replay->counts.messages += is_counted(message);
        return message;
    }
    message = replay_check(replay, pool_take(&replay->message_pool, sizeof *message));
    if (!message)
        return NULL;
    message->channel = *channel;
    message->holders = 1;
    message->has_send = message->has_receive = message->awaited = message->synchronous = false;
    message->probed = false;
    message->receive_flags = 0;
    message->received_bytes = BYTES_UNKNOWN;
    enqueue(replay, entry, message);
    return message;
}

struct message *message_send(struct replay *replay, const struct lane *lane,
                             const struct map_key *channel, uint64_t bytes)
{
    struct message *message = meet(replay, channel, true);
    if (message) {
        message->has_send = true;
        moment_copy(&message->sent, &lane->entry);
        message->bytes = bytes;
        message->sender_resumes = lane->state->resumes;
    }
    return message;
}

/* Sends that the receiver probably took while it was not recording would shift all later pairs. */
static void drop_stale_sends(struct replay *replay, struct map_key channel)
{
    const struct rank_state *receiver = &replay->ranks[channel_receiver(channel)];
    struct message *head;
    while ((head = queue_head(map_find(&replay->channels, channel))) && head->has_send &&
           (head->sent.gross_ns < receiver->kept_from_ns ||
            (head->sent.gross_ns < receiver->resumed_ns &&
             head->sender_resumes < receiver->resumes))) {
        replay->counts.unmatched += is_counted(head);
        message_withdraw(replay, head);
    }
}

struct message *message_receive(struct replay *replay, const struct map_key *channel,
                                const struct moment *posted)
{
    if (replay->gaps)
        drop_stale_sends(replay, *channel);
    struct message *message = meet(replay, channel, false);
    if (message) {
        message->has_receive = true;
        moment_copy(&message->posted, posted);
    }
    return message;
}

void message_withdraw(struct replay *replay, struct message *message)
{
    struct map_entry *entry =
        message->queued ? map_find(&replay->channels, message->channel) : NULL;
    if (!entry)
        return;
    queue_unlink(&replay->channels, entry, &message->link);
    message->queued = false;
    message_release(replay, message);
}

void message_put_back(struct replay *replay, struct message *message)
{
    struct map_entry *entry = replay_check(replay, map_place(&replay->channels, message->channel));
    struct message *head = queue_head(entry), *tail = head ? entry->value : NULL;
    if (!entry)
        return;
    if (head && !head->has_send) {
        /* Another thread has come to receive it meanwhile. */
        queue_unlink(&replay->channels, entry, &head->link);
        head->queued = false;
        head->has_send = true;
        head->sent = message->sent;
        head->bytes = message->bytes;
        message_release(replay, head);
        return;
    }
    replay->counts.messages--;
    message->has_receive = false;
    message->probed = true;
    enqueue(replay, entry, message);
    if (tail) {
        entry->value = tail;
        message->place = head->place - 1;
    }
}

void message_await_sender(struct replay *replay, const struct lane *lane, const struct need *need,
                          struct awaited *awaited)
{
    struct message *message = need->message;
    if (!message->has_send) {
        if (need->strict) {
            replay->counts.unmatched += need->takes && message->queued && is_counted(message);
            message_withdraw(replay, message);
        }
        return;
    }
    if (!need->strict && message->sent.gross_ns > lane_leave_ns(lane))
        return;
    if (!message->probed || lane->state->threaded)
        awaited_add(awaited, &message->sent, is_counted(message) ? WAIT_SENDER : WAIT_WINDOW,
                    message->bytes);
    /* A large message may move only while its sender is inside MPI. */
    const struct rank_state *sender = &replay->ranks[message->sent.rank];
    if (message->bytes > SMALL_BYTES && lane_seen_waiting(lane, &sender->entered) &&
        sender != lane->state &&
        sender->outside_since_ns <=
            later(lane->entry.gross_ns, message->sent.gross_ns + HELD_UP_NS) &&
        !network_eager(replay->network, replay_remote(replay, lane->rank, message->sent.rank),
                       message->bytes))
        awaited_add(awaited, &sender->entered, WAIT_SENDER, message->bytes);
}

static bool has_backlog(const struct replay *replay, const struct message *message)
{
    const struct message *head = queue_head(map_find(&replay->channels, message->channel));
    return message->queued && head && message->place - head->place >= BACKLOG_MESSAGES;
}

void message_await_receiver(struct replay *replay, const struct lane *lane,
                            const struct message *message, struct awaited *awaited)
{
    uint32_t rank = channel_receiver(message->channel);
    const struct rank_state *receiver = &replay->ranks[rank];
    /* MPI moves data only inside calls: the one that waits for it, or whichever was running. */
    const struct moment *cause = message->awaited ? &message->collected : &receiver->entered;
    if (rank == lane->rank || cause->gross_ns > lane_leave_ns(lane))
        return;
    bool remote = replay_remote(replay, lane->rank, rank);
    bool posted = message->has_receive || receiver->open_wildcards ||
                  (receiver->open_receives && map_find(&replay->postings, message->channel));
    if (has_backlog(replay, message) && lane_leave_ns(lane) - lane->entry.gross_ns > HELD_UP_NS &&
        cause->gross_ns > lane->entry.gross_ns) {
        awaited_add(awaited, cause, WAIT_RECEIVER, 0);
    } else if (!posted) {
        if (!message->synchronous && !replay->gaps)
            network_note_eager(replay->network, remote, message->bytes);
    } else if (message->synchronous || !network_eager(replay->network, remote, message->bytes)) {
        awaited_add(awaited, cause, WAIT_RECEIVER, message->bytes);
    } else if (message->awaited && message->sent.gross_ns == lane->entry.gross_ns &&
               lane_seen_waiting(lane, cause) && message->posted.gross_ns == cause->gross_ns &&
               !network_surely_eager(replay->network, remote, message->bytes)) {
        network_note_held(replay->network, remote, message->bytes);
    }
}

void message_finish(struct replay *replay, const struct message *message,
                    const struct moment *received)
{
    if (!is_counted(message))
        return;
    replay->counts.any_source_receives += (message->receive_flags & OPERATION_ANY_SOURCE) != 0;
    replay->counts.mismatched +=
        message->received_bytes != BYTES_UNKNOWN && message->received_bytes != message->bytes;
    if (replay->observer->message)
        replay->observer->message(
            replay->observer->context,
            &(struct replayed_message){.sent = &message->sent,
                                       .posted = &message->posted,
                                       .received = received,
                                       .scope_identity = message->channel.a,
                                       .bytes = message->bytes,
                                       .tag = (int32_t)message->channel.c,
                                       .receive_flags = message->receive_flags});
}

static void give_up(void *context, void *item)
{
    struct replay *replay = context;
    struct message *message = item;
    replay->counts.unmatched += is_counted(message);
    message->queued = false;
    message_release(replay, message);
}

void messages_give_up(struct replay *replay)
{
    queues_drain(&replay->channels, give_up, replay);
}
