#include "analysis/match/notices.h"
#include "analysis/match/past.h"
#include "analysis/match/requests.h"

enum {
    MOST_RECLAIMS_TRIED = 4096,
};

/* The point follows. */
struct send_notice {
    struct map_key channel;
    uint64_t bytes, number;
    bool may_ask;
};

static bool is_counted(const struct message *message)
{
    return message->channel.c >> 32 <= CHANNEL_PARTITIONED;
}

static void enqueue(struct matcher *matcher, struct map_entry *entry, struct message *message)
{
    const struct message *tail = entry->value;
    message->place = tail ? tail->place + 1 : 0;
    message->queued = true;
    message->holders++;
    queue_push(&matcher->channels, entry, &message->link);
}

static inline struct message *create(struct matcher *matcher, const struct map_key *channel)
{
    struct message *message =
        matcher_check(matcher, pool_take(&matcher->message_pool, sizeof *message));
    if (!message)
        return NULL;
    message->channel = *channel;
    message->sent = message->posted = message->collected = NULL;
    message->paired_from = NULL;
    message->holders = 1;
    message->probe_flags = 0;
    message->queued = message->synchronous = message->probed = message->kept_abroad = false;
    return message;
}

/* The channel's first message if the other side left it there, and else a new one at its end. */
static inline __attribute__((always_inline)) struct message *
meet(struct matcher *matcher, const struct map_key *channel, bool sending)
{
    struct map_entry *entry = matcher_check(matcher, map_place(&matcher->channels, *channel));
    if (!entry)
        return NULL;
    struct message *message = queue_head(entry);
    if (message && !message->sent == sending) {
        queue_unlink(&matcher->channels, entry, &message->link);
        message->queued = false;
        matcher->counts.messages += is_counted(message);
        return message;
    }
    if ((message = create(matcher, channel)))
        enqueue(matcher, entry, message);
    return message;
}

static inline void note_pair(struct matcher *matcher, struct message *message)
{
    if (message->queued)
        return;
    if (message->receive_number)
        MATCHER_NOTE(matcher, NOTE_PAIR, .number = message->receive_number,
                     .send_number = message->send_number);
    if (!matcher->peers[channel_receiver(message->channel)].threaded)
        return;
    struct rank_state *receiver = &matcher->ranks[channel_receiver(message->channel)];
    if ((message->next_paired = receiver->paired))
        receiver->paired->paired_from = &message->next_paired;
    message->paired_from = &receiver->paired;
    receiver->paired = message;
}

static inline void forget_pair(struct message *message)
{
    if (message->paired_from && (*message->paired_from = message->next_paired))
        message->next_paired->paired_from = message->paired_from;
    message->paired_from = NULL;
}

static inline struct message *arrive(struct matcher *matcher, const struct map_key *channel,
                                     struct point *sent, uint64_t bytes, uint64_t number)
{
    struct message *message = meet(matcher, channel, true);
    if (!message)
        return NULL;
    message->sent = point_hold(sent);
    message->bytes = bytes;
    message->send_number = number;
    note_pair(matcher, message);
    uint32_t receiver = channel_receiver(*channel);
    /* A probe waits for any message at all. */
    if (matcher->awaited[receiver] == message ||
        matcher->awaited[receiver] == &matcher->ranks[receiver])
        matcher_wake(matcher, receiver);
    return message;
}

/* The sender's own copy stands in no channel. */
static struct message *send_abroad(struct matcher *matcher, struct point *sent,
                                   struct send_notice notice)
{
    uint32_t worker = matcher->peers[channel_receiver(notice.channel)].worker;
    struct parcel *parcel = notice_begin(matcher, worker, NOTICE_SEND);
    PARCEL_PUT(parcel, notice);
    notice_put_point(matcher, parcel, sent);
    struct message *message = create(matcher, &notice.channel);
    if (message) {
        message->sent = point_hold(sent);
        message->bytes = notice.bytes;
        message->send_number = notice.number;
        message->kept_abroad = notice.may_ask;
    }
    return message;
}

struct message *message_send(struct matcher *matcher, const struct thread *thread,
                             const struct map_key *channel, uint64_t bytes, uint64_t number,
                             bool may_ask)
{
    struct point *sent = thread->step.entry;
    if (!matcher_owns(matcher, channel_receiver(*channel)))
        return send_abroad(matcher, sent, (struct send_notice){*channel, bytes, number, may_ask});
    struct message *message = arrive(matcher, channel, sent, bytes, number);
    if (message)
        message->sender_resumes = thread->state->resumes;
    return message;
}

void messages_take_send(struct matcher *matcher, uint32_t worker, struct delivery *delivery)
{
    struct send_notice notice;
    DELIVERY_TAKE(delivery, notice);
    struct point *sent = notice_take_point(matcher, delivery);
    struct message *message =
        sent ? arrive(matcher, &notice.channel, sent, notice.bytes, notice.number) : NULL;
    point_release(matcher, sent);
    if (message && notice.may_ask)
        matcher->out_of_memory |=
            !map_put(&matcher->kept_messages, (struct map_key){worker, notice.number, 0}, message);
    else
        message_release(matcher, message);
}

struct message *message_claim(struct matcher *matcher, uint32_t worker, uint64_t send_number)
{
    return map_take(&matcher->kept_messages, (struct map_key){worker, send_number, 0});
}

void messages_take_no_question(struct matcher *matcher, uint32_t worker, struct delivery *delivery)
{
    uint64_t send_number;
    DELIVERY_TAKE(delivery, send_number);
    message_release(matcher, message_claim(matcher, worker, send_number));
}

/* Sends that the receiver probably took while it was not recording would shift all later pairs. */
static void drop_stale_sends(struct matcher *matcher, struct map_key channel)
{
    const struct rank_state *receiver = &matcher->ranks[channel_receiver(channel)];
    struct message *head;
    while ((head = channel_first_send(matcher, channel)) &&
           (head->sent->gross_ns < receiver->kept_from_ns ||
            (head->sent->gross_ns < receiver->resumed_ns &&
             head->sender_resumes < receiver->resumes))) {
        matcher->counts.unmatched += is_counted(head);
        message_withdraw(matcher, head);
    }
}

struct message *message_receive(struct matcher *matcher, const struct map_key *channel,
                                struct point *posted, uint64_t number)
{
    if (matcher->counts.calls_missing && matcher->in_order)
        drop_stale_sends(matcher, *channel);
    struct message *message = meet(matcher, channel, false);
    if (message) {
        struct rank_state *receiver = &matcher->ranks[channel_receiver(*channel)];
        past_close(matcher, receiver, channel, posted, message);
        message->joined = receiver->now;
        message->posted = point_hold(posted);
        message->receive_number = number;
        message->receive_flags = 0;
        message->received_bytes = BYTES_UNKNOWN;
        note_pair(matcher, message);
    }
    return message;
}

void message_withdraw(struct matcher *matcher, struct message *message)
{
    struct map_entry *entry =
        message->queued ? map_find(&matcher->channels, message->channel) : NULL;
    if (!entry)
        return;
    queue_unlink(&matcher->channels, entry, &message->link);
    message->queued = false;
    message_release(matcher, message);
}

void message_move_to_front(struct matcher *matcher, struct message *message)
{
    message_withdraw(matcher, message);
    struct map_entry *entry =
        matcher_check(matcher, map_place(&matcher->channels, message->channel));
    if (!entry)
        return;
    void *tail = entry->value;
    enqueue(matcher, entry, message);
    entry->value = tail ? tail : message;
}

void message_destroy(struct matcher *matcher, struct message *message)
{
    if (message->kept_abroad && !matcher->ended)
        PARCEL_PUT(notice_begin(matcher, matcher->peers[channel_receiver(message->channel)].worker,
                                NOTICE_NO_QUESTION),
                   message->send_number);
    forget_pair(message);
    point_release(matcher, message->sent);
    point_release(matcher, message->posted);
    point_release(matcher, message->collected);
    pool_give(&matcher->message_pool, &message->link);
}

/* MPI sees the receives of several threads in any order, not in that of their entries. */
void message_reclaim(struct matcher *matcher, const struct thread *thread, struct message *message)
{
    struct message *other = message->queued || message->sent ? thread->state->paired : NULL;
    for (size_t tried = 0; other && (other->collected == thread->step.entry ||
                                     !map_keys_equal(other->channel, message->channel));)
        other = ++tried < MOST_RECLAIMS_TRIED ? other->next_paired : NULL;
    if (other)
        matcher_need_order(matcher, "threads of one rank receive with the same source and tag");
    if (!other || !matcher->in_order)
        return;
    message_withdraw(matcher, message);
    message->sent = other->sent;
    message->bytes = other->bytes;
    message->send_number = other->send_number;
    note_pair(matcher, message);
    other->sent = NULL;
    forget_pair(other);
    message_move_to_front(matcher, other);
}

void message_see(struct matcher *matcher, struct thread *thread, const struct need *need,
                 const struct message *message, uint32_t flags)
{
    uint32_t rank = message->sent->caller.rank, link = edge_link(matcher, thread->step.rank, rank);
    bool arrived = message->probed && !thread->state->threaded;
    if (!arrived)
        thread_add_edge(matcher, thread, message->sent,
                        is_counted(message) ? WAIT_SENDER : WAIT_WINDOW, flags | link,
                        message->bytes);
    if (!message_may_await_sender(matcher, thread, message))
        return;
    struct sighting sender = question_answer(matcher, thread, need, rank, NULL);
    if (thread_seen_waiting(matcher, thread, sender.entered) &&
        sender.outside_since_ns <=
            later(thread_enter_ns(thread), message->sent->gross_ns + matcher->rules.held_up_ns))
        thread_add_edge(matcher, thread, sender.entered, WAIT_SENDER,
                        EDGE_RENDEZVOUS | (arrived ? 0 : EDGE_SAME_DATA) | link, message->bytes);
}

void message_take(struct matcher *matcher, struct thread *thread, const struct need *need)
{
    struct message *message = need->message;
    if (!thread_sees(thread, message->sent)) {
        if (message->sent)
            matcher_need_order(matcher, "a receive ends long before its channel's next send");
        matcher->counts.unmatched += message->queued && is_counted(message);
        message_withdraw(matcher, message);
        return;
    }
    forget_pair(message);
    message_see(matcher, thread, need, message, EDGE_REQUIRED);
    struct step *step = &thread->step;
    if (!is_counted(message) ||
        !matcher_reserve(matcher, &matcher->messages, &matcher->message_capacity,
                         step->message_count, sizeof(void *)))
        return;
    matcher->messages[step->message_count++] = message;
    message->receive_flags |= message->probe_flags;
    message->contested = thread->state->has_wildcards;
    if (message->received_bytes == BYTES_UNKNOWN || message->received_bytes == message->bytes)
        return;
    if (thread->state->threaded || matcher->peers[message->sent->caller.rank].threaded)
        matcher->counts.threaded_guesses++;
    else
        matcher->counts.mismatched++;
}

void message_deliver(struct matcher *matcher, struct thread *thread, const struct need *need)
{
    const struct message *message = need->message;
    uint32_t rank = channel_receiver(message->channel);
    if (rank == thread->step.rank)
        return;
    uint32_t link = edge_link(matcher, thread->step.rank, rank);
    struct sighting receiver = question_answer(matcher, thread, need, rank, message);
    /* MPI moves data only inside calls: the one that waits for it, or whichever was running. */
    const struct point *cause = receiver.entered;
    if (cause && cause->gross_ns > thread_leave_ns(thread))
        return;
    /* With many messages unreceived, a slow eager send was out of buffers. */
    if (receiver.backlog && cause && cause->gross_ns > thread_enter_ns(thread) &&
        thread_was_held_up(matcher, thread)) {
        thread_add_edge(matcher, thread, cause, WAIT_RECEIVER, link, 0);
    } else if (cause && receiver.expected) {
        bool held = receiver.posted_to_wait && message->sent == thread->step.entry &&
                    thread_seen_waiting(matcher, thread, cause);
        uint32_t flags = message->synchronous ? 0 : EDGE_RENDEZVOUS | (held ? EDGE_HELD : 0);
        thread_add_edge(matcher, thread, cause, WAIT_RECEIVER, flags | link, message->bytes);
    } else if (!message->synchronous && !matcher->counts.calls_missing) {
        thread_add_edge(matcher, thread, NULL, WAIT_RECEIVER, EDGE_RENDEZVOUS | EDGE_UNMET | link,
                        message->bytes);
    }
}

static void give_up(void *context, void *item)
{
    struct matcher *matcher = context;
    struct message *message = item;
    matcher->counts.unmatched += is_counted(message);
    message->queued = false;
    message_release(matcher, message);
}

void messages_give_up(struct matcher *matcher)
{
    queues_drain(&matcher->channels, give_up, matcher);
    map_clear(&matcher->kept_messages, NULL);
}
