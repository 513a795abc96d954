/*
 * A non-blocking receive joins its channel only when it completes, since only then are a wildcard's
 * source, and a cancellation, known. Receives that were posted before it on that channel go first.
 */
#include "analysis/replay/requests.h"

#include <stdlib.h>

struct completion {
    struct request *request;
    const struct operation *operation;
};

#define WILDCARDS (OPERATION_ANY_SOURCE | OPERATION_ANY_TAG)

/* A peer outside the run leaves its message unmatched; MPI_PROC_NULL makes none. */
static bool has_partner(struct replay *replay, const struct operation *operation)
{
    replay->counts.unmatched += operation->peer >= 0 && operation->partner < 0;
    return operation->partner >= 0;
}

static struct request *make_request(struct replay *replay, struct lane *lane,
                                    const struct operation *operation)
{
    struct map_key key = request_key(lane, operation->handle);
    struct map_entry *entry = replay_check(replay, map_place(&replay->requests, key));
    if (!entry)
        return NULL;
    /* The receive of MPI_Isendrecv shares its send's request. */
    const struct operation *main = lane->call.operations;
    if (operation != main && (main->flags & OPERATION_NONBLOCKING) && entry->value &&
        main->action != ACTION_LOCAL && main->handle == operation->handle &&
        ((struct request *)entry->value)->receive == RECEIVE_NONE)
        return entry->value;
    struct request *request =
        replay_check(replay, pool_take(&replay->request_pool, sizeof *request));
    if (!request)
        return NULL;
    request->older = entry->value;
    request->made_ns = lane->call.leave_ns;
    request->sent = request->received = NULL;
    request->attendance = NULL;
    request->receive = RECEIVE_NONE;
    request->order = 0;
    map_fill(&replay->requests, entry, request);
    return request;
}

static struct request *find_request(struct replay *replay, const struct lane *lane, uint64_t handle,
                                    bool take)
{
    struct map_entry *entry = map_find(&replay->requests, request_key(lane, handle));
    struct request *request = entry ? entry->value : NULL, *newer = NULL;
    for (; request && request->made_ns > lane->call.enter_ns; request = request->older)
        newer = request;
    if (!request || !take)
        return request;
    if (newer)
        newer->older = request->older;
    else if (request->older)
        entry->value = request->older;
    else
        map_remove(&replay->requests, entry);
    return request;
}

/* Takes the hold on the message. A quick eager send needs nothing, and teaches nothing. */
static void need_receiver(struct replay *replay, struct lane *lane, struct message *message)
{
    bool remote = replay_remote(replay, lane->rank, channel_receiver(message->channel));
    if (!message->synchronous && lane_leave_ns(lane) - lane->entry.gross_ns < HELD_UP_NS &&
        network_surely_eager(replay->network, remote, message->bytes))
        message_release(replay, message);
    else
        lane_need(replay, lane, (struct need){NEED_RECEIVER, .message = message});
}

static void need_sender(struct replay *replay, struct lane *lane, struct message *message,
                        uint32_t flags, uint64_t bytes)
{
    message->awaited = true;
    moment_copy(&message->collected, &lane->entry);
    message->receive_flags = flags & WILDCARDS;
    /* An open wildcard may have taken this one's message, and left it the next. */
    if (!lane->state->open_wildcards && !(flags & (OPERATION_PARTITIONED | WILDCARDS)))
        message->received_bytes = bytes;
    lane_need(replay, lane, (struct need){NEED_MESSAGE, true, true, .message = message});
}

void requests_send(struct replay *replay, struct lane *lane, const struct operation *operation)
{
    struct message *message = NULL;
    struct map_key channel = channel_between(operation, lane->rank, operation->partner);
    if (has_partner(replay, operation))
        message = message_send(replay, lane, &channel, operation->bytes);
    if (message)
        message->synchronous = operation->action == ACTION_SYNCHRONOUS_SEND;
    if (operation->action == ACTION_BUFFERED_SEND) {
        message_release(replay, message);
        message = NULL;
    }
    if (operation->flags & OPERATION_NONBLOCKING) {
        struct request *request = make_request(replay, lane, operation);
        if (request)
            request->sent = message;
    } else if (message) {
        need_receiver(replay, lane, message);
    }
}

static void join_channel(struct replay *replay, struct request *request)
{
    request->receive = RECEIVE_JOINED;
    request->received = message_receive(replay, &request->channel, &request->posted);
}

static void join_posted(void *context, void *item)
{
    struct replay *replay = context;
    struct request *request = item;
    replay->ranks[channel_receiver(request->channel)].open_receives--;
    join_channel(replay, request);
}

static void join_postings_up_to(struct replay *replay, const struct lane *lane,
                                struct map_key channel, uint64_t order)
{
    while (lane->state->open_receives) {
        struct map_entry *entry = map_find(&replay->postings, channel);
        struct request *head = queue_head(entry);
        if (!head || head->order > order)
            return;
        queue_unlink(&replay->postings, entry, &head->link);
        join_posted(replay, head);
    }
}

static void post_receive(struct replay *replay, struct lane *lane,
                         const struct operation *operation)
{
    struct request *request = make_request(replay, lane, operation);
    bool wildcard = operation->peer == PEER_ANY || (operation->flags & WILDCARDS);
    if (!request || operation->peer == PEER_NULL || (!wildcard && !has_partner(replay, operation)))
        return;
    request->flags = operation->flags;
    request->order = ++lane->state->receives_posted;
    request->posted = lane->entry;
    request->channel = channel_between(operation, operation->partner, lane->rank);
    if (wildcard) {
        request->receive = RECEIVE_WILDCARD;
        request->scope = operation->scope;
        lane->state->open_wildcards++;
        return;
    }
    struct map_entry *entry = replay_check(replay, map_place(&replay->postings, request->channel));
    if (entry) {
        request->receive = RECEIVE_POSTED;
        queue_push(&replay->postings, entry, &request->link);
        lane->state->open_receives++;
    }
}

static struct message *receive_now(struct replay *replay, struct lane *lane,
                                   const struct operation *operation)
{
    struct map_key channel = channel_between(operation, operation->partner, lane->rank);
    if (lane->state->open_receives)
        join_postings_up_to(replay, lane, channel, UINT64_MAX);
    return message_receive(replay, &channel, &lane->entry);
}

void requests_receive(struct replay *replay, struct lane *lane, const struct operation *operation)
{
    if (operation->flags & OPERATION_NONBLOCKING) {
        post_receive(replay, lane, operation);
        return;
    }
    struct message *message =
        has_partner(replay, operation) ? receive_now(replay, lane, operation) : NULL;
    if (!message)
        return;
    need_sender(replay, lane, message, operation->flags, operation->bytes);
    /* The data of a matched probe moves in a later call. */
    message->awaited = operation->action != ACTION_MATCHED_PROBE;
}

void requests_probe(struct replay *replay, struct lane *lane, const struct operation *operation)
{
    struct message *message = operation->partner >= 0 ? receive_now(replay, lane, operation) : NULL;
    if (message)
        lane_need(replay, lane, (struct need){NEED_MESSAGE, true, false, .message = message});
}

void requests_collective(struct replay *replay, struct lane *lane,
                         const struct operation *operation)
{
    struct attendance *attendance = collective_enter(replay, lane, operation);
    if (operation->flags & OPERATION_NONBLOCKING) {
        struct request *request = make_request(replay, lane, operation);
        if (request)
            request->attendance = attendance;
    } else if (attendance) {
        lane_need(replay, lane, collective_need(attendance));
    }
}

static void cancel_receive(struct replay *replay, struct lane *lane, struct request *request)
{
    if (request->receive == RECEIVE_POSTED) {
        queue_unlink(&replay->postings, map_find(&replay->postings, request->channel),
                     &request->link);
        lane->state->open_receives--;
    }
    lane->state->open_wildcards -= request->receive == RECEIVE_WILDCARD;
    if (request->received)
        message_withdraw(replay, request->received);
    request->receive = RECEIVE_NONE;
}

/* `outcome` holds a wildcard's source and tag. */
static void resolve_receive(struct replay *replay, struct lane *lane, struct request *request,
                            const struct operation *outcome)
{
    if (request->receive == RECEIVE_POSTED)
        join_postings_up_to(replay, lane, request->channel, request->order);
    if (request->receive != RECEIVE_WILDCARD)
        return;
    cancel_receive(replay, lane, request);
    /* OTF2 tells even the communicator only at the completion. */
    if (!request->scope.local)
        request->scope = outcome->scope;
    int32_t sender = scope_world_rank(&request->scope, outcome->peer);
    if (sender < 0) {
        replay->counts.unmatched += outcome->peer >= 0;
        return;
    }
    request->channel = channel_of(request->scope.identity, (uint32_t)sender, lane->rank,
                                  outcome->tag, CHANNEL_PLAIN);
    join_postings_up_to(replay, lane, request->channel, request->order);
    join_channel(replay, request);
}

static void discard(struct replay *replay, struct request *request)
{
    message_release(replay, request->sent);
    message_release(replay, request->received);
    if (request->attendance)
        collective_release(replay, request->attendance);
    pool_give(&replay->request_pool, &request->link);
}

static void complete(struct replay *replay, struct lane *lane, struct request *request,
                     const struct operation *outcome)
{
    if (outcome->flags & OPERATION_CANCELLED) {
        lane->state->open_cancels -= lane->state->open_cancels > 0;
        cancel_receive(replay, lane, request);
        if (request->sent)
            message_withdraw(replay, request->sent);
        discard(replay, request);
        return;
    }
    resolve_receive(replay, lane, request, outcome);
    /* MPICH leaves the status of MPI_Isendrecv unset. */
    if (request->received)
        need_sender(replay, lane, request->received, request->flags,
                    request->sent || (outcome->flags & OPERATION_FAILED) ? BYTES_UNKNOWN
                                                                         : outcome->bytes);
    if (request->sent)
        need_receiver(replay, lane, request->sent);
    if (request->attendance)
        lane_need(replay, lane, collective_need(request->attendance));
    pool_give(&replay->request_pool, &request->link);
}

static int compare_orders(const void *left, const void *right)
{
    uint64_t a = ((const struct completion *)left)->request->order;
    uint64_t b = ((const struct completion *)right)->request->order;
    return (a > b) - (a < b);
}

void requests_complete(struct replay *replay, struct lane *lane)
{
    size_t count = 0;
    for (size_t index = 0; index < lane->call.operation_count; index++) {
        const struct operation *operation = &lane->call.operations[index];
        if (operation->action != ACTION_COMPLETION ||
            !replay_reserve(replay, &replay->completions, &replay->completion_capacity, count,
                            sizeof *replay->completions))
            continue;
        struct request *request = find_request(replay, lane, operation->handle, true);
        if (request)
            replay->completions[count++] = (struct completion){request, operation};
    }
    if (count > 1 && lane->state->open_wildcards)
        qsort(replay->completions, count, sizeof *replay->completions, compare_orders);
    for (size_t index = 0; index < count; index++)
        complete(replay, lane, replay->completions[index].request,
                 replay->completions[index].operation);
}

/* A receive of which the recording tells only that it was posted. */
static bool is_nameless(const struct request *request)
{
    return request->receive == RECEIVE_WILDCARD && !request->scope.local;
}

static void free_request(struct replay *replay, struct lane *lane, struct request *request)
{
    /* After MPI_Request_free, nothing tells whether a cancellation took hold: suppose so. */
    bool cancelled = request->receive != RECEIVE_NONE && lane->state->open_cancels;
    lane->state->open_cancels -= lane->state->open_cancels > 0;
    replay->counts.unmatched += !cancelled && is_nameless(request);
    if (cancelled || request->receive == RECEIVE_WILDCARD)
        cancel_receive(replay, lane, request);
    else if (request->receive == RECEIVE_POSTED)
        join_postings_up_to(replay, lane, request->channel, request->order);
    discard(replay, request);
}

static void peek(struct replay *replay, struct lane *lane, struct request *request)
{
    if (request->receive == RECEIVE_POSTED)
        join_postings_up_to(replay, lane, request->channel, request->order);
    if (!request->received)
        return;
    request->received->holders++;
    lane_need(replay, lane, (struct need){NEED_MESSAGE, .message = request->received});
}

void requests_touch(struct replay *replay, struct lane *lane, const struct operation *operation)
{
    struct request *request =
        find_request(replay, lane, operation->handle, operation->action == ACTION_FREE_REQUEST);
    if (!request)
        return;
    if (operation->action == ACTION_FREE_REQUEST)
        free_request(replay, lane, request);
    else if (operation->action == ACTION_PEEK_REQUEST)
        peek(replay, lane, request);
    else if (request->sent)
        moment_join(&request->sent->sent, &lane->entry);
}

void requests_give_up(struct replay *replay)
{
    queues_drain(&replay->postings, join_posted, replay);
    for (size_t at = 0; at < replay->requests.capacity; at++)
        for (struct request *request = replay->requests.entries[at].value, *older; request;
             request = older) {
            older = request->older;
            replay->counts.unmatched += is_nameless(request);
            if (request->receive == RECEIVE_WILDCARD)
                replay->ranks[channel_receiver(request->channel)].open_wildcards--;
            discard(replay, request);
        }
    map_clear(&replay->requests, NULL);
}
