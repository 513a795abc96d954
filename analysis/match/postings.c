/*
 * A message goes to the first posted receive that fits it. A non-blocking receive waits here, and
 * joins its channel only when it or a later one ends, since a cancellation may take it away first,
 * and a wildcard's channel is told only by its completion.
 */
#include "analysis/match/past.h"
#include "analysis/match/requests.h"

enum {
    MOST_DEPTH = 32,         /* of wildcards that stand in one another's way */
    MOST_FREED_TRIED = 16,   /* for each message */
    MOST_CHANNELS = 1 << 12, /* searched for a freed wildcard's message */
};

/* `wild` has a bit for any source, and one for any tag. */
static struct map_key widen(struct map_key channel, unsigned wild)
{
    channel.b |= wild & 1 ? (uint64_t)UINT32_MAX << 32 : 0;
    channel.c |= wild & 2 ? UINT32_MAX : 0;
    return channel;
}

static unsigned wildness(const struct request *request)
{
    return (request->flags & OPERATION_ANY_SOURCE ? 1U : 0) |
           (request->flags & OPERATION_ANY_TAG ? 2U : 0);
}

static bool fits(const struct request *request, struct map_key channel)
{
    return map_keys_equal(widen(channel, wildness(request)), request->posting);
}

bool postings_fit(struct map_key pattern, struct map_key channel)
{
    unsigned wild =
        (pattern.b >> 32 == UINT32_MAX ? 1U : 0) | ((uint32_t)pattern.c == UINT32_MAX ? 2U : 0);
    return map_keys_equal(widen(channel, wild), pattern);
}

static struct rank_state *receiver_of(const struct matcher *matcher, struct map_key channel)
{
    return &matcher->ranks[channel_receiver(channel)];
}

void postings_add(struct matcher *matcher, struct request *request)
{
    struct rank_state *state = receiver_of(matcher, request->channel);
    request->posting = widen(request->channel, wildness(request));
    /* OTF2 tells even the communicator only at the completion. */
    if (request->wildcard && !request->scope.local) {
        request->receive = RECEIVE_UNPLACED;
        state->unplaced_receives++;
        return;
    }
    struct map_entry *entry =
        matcher_check(matcher, map_place(&matcher->postings, request->posting));
    if (!entry)
        return;
    queue_push(&matcher->postings, entry, &request->link);
    request->receive = RECEIVE_POSTED;
    state->open_receives++;
    state->open_wildcards += wildness(request) != 0;
}

static void count_out(struct matcher *matcher, struct request *request)
{
    struct rank_state *state = receiver_of(matcher, request->posting);
    state->unplaced_receives -= request->receive == RECEIVE_UNPLACED;
    state->open_receives -= request->receive == RECEIVE_POSTED;
    state->open_wildcards -= request->receive == RECEIVE_POSTED && wildness(request);
    request->receive = RECEIVE_NONE;
}

/* One that joins the very channel that it asked for is remembered as it does so. */
static void remember(struct matcher *matcher, const struct request *request)
{
    past_close(matcher, receiver_of(matcher, request->posting), &request->posting, request->made,
               NULL);
}

void postings_remove(struct matcher *matcher, struct request *request)
{
    if (request->receive == RECEIVE_POSTED) {
        queue_unlink(&matcher->postings, map_find(&matcher->postings, request->posting),
                     &request->link);
        remember(matcher, request);
    }
    count_out(matcher, request);
}

static inline struct map_entry *first_posting(const struct matcher *matcher, struct map_key channel)
{
    const struct rank_state *state = receiver_of(matcher, channel);
    struct map_entry *first = state->open_receives ? map_find(&matcher->postings, channel) : NULL;
    for (unsigned wild = 1; state->open_wildcards && wild < 4; wild++) {
        struct map_entry *entry = map_find(&matcher->postings, widen(channel, wild));
        const struct request *head = queue_head(entry), *rival = queue_head(first);
        if (head && (!rival || head->number < rival->number))
            first = entry;
    }
    return first;
}

bool postings_had(const struct matcher *matcher, struct map_key channel, uint64_t moment)
{
    const struct request *first = queue_head(first_posting(matcher, channel));
    return first && first->made->moment < moment;
}

bool postings_narrow(struct request *request, const struct operation *outcome)
{
    if (!request->scope.local)
        request->scope = outcome->scope;
    int32_t sender = scope_world_rank(&request->scope, outcome->peer);
    if (sender < 0)
        return false;
    request->channel = channel_of(request->scope.identity, (uint32_t)sender,
                                  channel_receiver(request->posting), outcome->tag, CHANNEL_PLAIN);
    request->wildcard = false;
    return true;
}

static void join_channel(struct matcher *matcher, struct request *request)
{
    request->receive = RECEIVE_JOINED;
    request->received = message_receive(matcher, &request->channel, request->made, request->number);
}

/* A wildcard stands before a receive that ends. False if it can still join no channel. */
static bool foresee(struct matcher *matcher, struct request *request, struct map_key channel)
{
    const struct operation *outcome = scout_find(matcher, request);
    if (outcome && outcome->action == ACTION_FREE_REQUEST) {
        matcher->counts.guessed++;
        request->channel = channel;
        request->wildcard = false;
    } else if (!outcome) {
        matcher->counts.guessed++;
    } else if (!(outcome->flags & OPERATION_CANCELLED)) {
        postings_narrow(request, outcome);
    }
    return !request->wildcard;
}

static void settle(struct matcher *matcher, struct map_key channel, uint64_t number, unsigned depth)
{
    for (;;) {
        struct map_entry *entry = first_posting(matcher, channel);
        struct request *request = queue_head(entry);
        if (!request || request->number > number)
            return;
        queue_unlink(&matcher->postings, entry, &request->link);
        count_out(matcher, request);
        if (request->flags & WILDCARDS)
            remember(matcher, request);
        if (request->wildcard && !foresee(matcher, request, channel)) {
            request->receive = RECEIVE_UNPLACED;
            receiver_of(matcher, channel)->unplaced_receives++;
            continue;
        }
        if (!map_keys_equal(request->channel, channel) && depth < MOST_DEPTH)
            settle(matcher, request->channel, request->number, depth + 1);
        matcher->counts.guessed += depth == MOST_DEPTH;
        join_channel(matcher, request);
        if (request->number == number)
            return;
    }
}

void postings_settle(struct matcher *matcher, struct map_key channel, uint64_t number)
{
    settle(matcher, channel, number, 0);
}

void postings_join(struct matcher *matcher, struct request *request)
{
    if (request->receive != RECEIVE_JOINED)
        settle(matcher, request->channel, request->number, 0);
    if (request->receive == RECEIVE_JOINED)
        return;
    postings_remove(matcher, request);
    join_channel(matcher, request);
}

/* The first that was sent of the messages that wait, and fit. */
static const struct message *first_fitting(struct matcher *matcher, const struct request *request)
{
    if (!request->wildcard)
        return channel_first_send(matcher, request->channel);
    const struct map *channels = &matcher->channels;
    const struct message *first = NULL;
    matcher->counts.guessed += channels->capacity > MOST_CHANNELS;
    for (size_t at = 0; channels->capacity <= MOST_CHANNELS && at < channels->capacity; at++) {
        const struct message *head = queue_head(&channels->entries[at]);
        if (head && head->sent && fits(request, head->channel) &&
            (!first || head->sent->gross_ns < first->sent->gross_ns))
            first = head;
    }
    return first;
}

/* Nothing tells whether a cancellation came in time. It did unless MPI had seen the message. */
static bool take_waiting_message(struct matcher *matcher, struct request *request)
{
    double until_ns =
        request->cancelled ? receiver_of(matcher, request->posting)->progressed_ns : INFINITY;
    for (const struct message *first;
         (first = first_fitting(matcher, request)) && first->sent->gross_ns < until_ns;) {
        request->channel = first->channel;
        uint64_t send_number = first->send_number;
        settle(matcher, request->channel, request->number, 0);
        first = channel_first_send(matcher, request->channel);
        if (first && first->send_number == send_number) {
            join_channel(matcher, request);
            return true;
        }
    }
    return false;
}

void postings_free(struct matcher *matcher, struct request *request)
{
    if (request->receive == RECEIVE_POSTED && !request->wildcard && !request->cancelled)
        postings_join(matcher, request);
    bool open = request->receive == RECEIVE_POSTED;
    if (open || (request->cancelled && request->received))
        matcher_need_order(matcher, "a receive was freed that was cancelled, or from any source");
    matcher->counts.unmatched +=
        request->receive == RECEIVE_UNPLACED && !request->scope.local && !request->cancelled;
    postings_remove(matcher, request);
    if (request->cancelled && request->received)
        message_withdraw(matcher, request->received);
    if (!open || take_waiting_message(matcher, request) || request->cancelled) {
        request_destroy(matcher, request);
        return;
    }
    struct request **end = &receiver_of(matcher, request->posting)->freed_wildcards;
    for (size_t tried = 0; *end && tried < MOST_FREED_TRIED; tried++)
        end = &(*end)->older;
    request->older = *end;
    *end = request;
}

void postings_offer(struct matcher *matcher, struct map_key channel)
{
    struct request **link = &receiver_of(matcher, channel)->freed_wildcards;
    for (size_t tried = 0; *link && !fits(*link, channel); link = &(*link)->older)
        if (++tried == MOST_FREED_TRIED) {
            matcher->counts.guessed++;
            return;
        }
    struct request *freed = *link;
    if (!freed)
        return;
    settle(matcher, channel, freed->number, 0);
    const struct message *head = queue_head(map_find(&matcher->channels, channel));
    if (head && (head->sent || head->receive_number < freed->number))
        return;
    *link = freed->older;
    freed->channel = channel;
    join_channel(matcher, freed);
    if (freed->received)
        message_move_to_front(matcher, freed->received);
    request_destroy(matcher, freed);
}

static void give_up(void *context, void *item)
{
    struct request *request = item;
    count_out(context, request);
    if (!request->wildcard)
        join_channel(context, request);
}

void postings_give_up(struct matcher *matcher)
{
    queues_drain(&matcher->postings, give_up, matcher);
    for (size_t rank = 0; matcher->in_order && rank < matcher->recording->rank_count; rank++)
        for (struct request **first = &matcher->ranks[rank].freed_wildcards, *freed;
             (freed = *first); request_destroy(matcher, freed))
            *first = freed->older;
}
