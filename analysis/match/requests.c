#include "analysis/match/requests.h"

#include <stdlib.h>

struct completion {
    struct request *request;
    const struct operation *operation;
};

/* A peer outside the run leaves its message unmatched; MPI_PROC_NULL makes none. */
static bool has_partner(struct matcher *matcher, const struct operation *operation)
{
    matcher->counts.unmatched += operation->peer >= 0 && operation->partner < 0;
    return operation->partner >= 0;
}

struct request *request_create(struct matcher *matcher, struct thread *thread,
                               const struct operation *operation)
{
    struct map_key key = request_key(thread, operation->handle);
    struct map_entry *entry = matcher_check(matcher, map_place(&matcher->requests, key));
    if (!entry)
        return NULL;
    /* The receive of MPI_Isendrecv shares its send's request. */
    const struct operation *main = thread->call.operations;
    if (operation != main && (main->flags & OPERATION_NONBLOCKING) && entry->value &&
        main->action != ACTION_LOCAL && main->handle == operation->handle &&
        ((struct request *)entry->value)->receive == RECEIVE_NONE)
        return entry->value;
    struct request *request =
        matcher_check(matcher, pool_take(&matcher->request_pool, sizeof *request));
    if (!request)
        return NULL;
    request->older = entry->value;
    request->made = point_hold(thread->step.entry);
    request->made_ns = thread_leave_ns(thread);
    request->sent = request->received = NULL;
    request->participant = NULL;
    request->receive = RECEIVE_NONE;
    request->cancelled = false;
    request->flags = 0;
    request->number = 0;
    map_fill(&matcher->requests, entry, request);
    return request;
}

/* A handle may be given out again, to another thread, while the wait that ends it is under way. */
struct request *request_find(struct matcher *matcher, const struct thread *thread, uint64_t handle,
                             bool take)
{
    struct map_entry *entry = map_find(&matcher->requests, request_key(thread, handle));
    if (!entry)
        return NULL;
    struct request *request = entry->value, *newer = NULL;
    while (request && thread->state->threaded && request->made->stream != thread->step.stream)
        request = (newer = request)->older;
    if (!request) {
        double enter_ns = thread->call.enter_ns + thread->step.shift_ns;
        for (request = entry->value, newer = NULL; request && request->made_ns > enter_ns;)
            request = (newer = request)->older;
    }
    if (!request || !take)
        return request;
    if (newer)
        newer->older = request->older;
    else if (request->older)
        entry->value = request->older;
    else
        map_remove(&matcher->requests, entry);
    return request;
}

void request_destroy(struct matcher *matcher, struct request *request)
{
    if (request->flags & WILDCARDS)
        scout_forget(matcher, request);
    point_release(matcher, request->made);
    message_release(matcher, request->sent);
    message_release(matcher, request->received);
    if (request->participant)
        collective_release(matcher, request->participant);
    pool_give(&matcher->request_pool, &request->link);
}

/* A quick eager send needs nothing, and teaches nothing. */
static inline bool may_await_receiver(const struct matcher *matcher, const struct thread *thread,
                                      uint32_t receiver, uint64_t bytes)
{
    return thread_was_held_up(matcher, thread) ||
           bytes > matcher->rules.eager_bytes[matcher_remote(matcher, thread->step.rank, receiver)];
}

/* Takes the hold on the message. */
static void need_receiver(struct matcher *matcher, struct thread *thread, struct message *message)
{
    if (message->synchronous)
        MATCHER_NOTE(matcher, NOTE_DELIVERED, &thread->step, .number = message->send_number);
    if (message->synchronous ||
        may_await_receiver(matcher, thread, channel_receiver(message->channel), message->bytes))
        thread_need(matcher, thread, (struct need){NEED_RECEIVER, .message = message});
    else
        message_release(matcher, message);
}

static void need_sender(struct matcher *matcher, struct thread *thread, struct message *message,
                        uint32_t flags, uint64_t bytes)
{
    message->receive_flags = flags & WILDCARDS;
    /* A receive in no known order may have taken this one's message, and left it the next. */
    if (!thread->state->unplaced_receives &&
        !(flags & (OPERATION_PARTITIONED | OPERATION_FAILED | OPERATION_TRUNCATED)))
        message->received_bytes = bytes;
    thread_need(matcher, thread, (struct need){NEED_MESSAGE, .message = message});
}

void requests_send(struct matcher *matcher, struct thread *thread,
                   const struct operation *operation)
{
    struct message *message = NULL;
    if (has_partner(matcher, operation)) {
        struct map_key channel = channel_between(operation, thread->step.rank, operation->partner);
        uint64_t number = ++matcher->sends;
        MATCHER_NOTE(matcher, NOTE_SEND, &thread->step, operation, .number = number);
        if (matcher->in_order && matcher->ranks[operation->partner].freed_wildcards)
            postings_offer(matcher, channel);
        bool may_ask =
            matcher->worker_count > 1 &&
            (operation->flags & OPERATION_NONBLOCKING ||
             operation->action == ACTION_SYNCHRONOUS_SEND ||
             may_await_receiver(matcher, thread, (uint32_t)operation->partner, operation->bytes));
        message = message_send(matcher, thread, &channel, operation->bytes, number, may_ask);
    }
    if (message)
        message->synchronous = operation->action == ACTION_SYNCHRONOUS_SEND;
    if (operation->action == ACTION_BUFFERED_SEND) {
        message_release(matcher, message);
        message = NULL;
    }
    if (operation->flags & OPERATION_NONBLOCKING) {
        struct request *request = request_create(matcher, thread, operation);
        if (request)
            request->sent = message;
    } else if (message) {
        need_receiver(matcher, thread, message);
    }
}

static void post_receive(struct matcher *matcher, struct thread *thread,
                         const struct operation *operation, uint64_t number)
{
    struct request *request = request_create(matcher, thread, operation);
    bool wildcard = operation->peer == PEER_ANY || (operation->flags & WILDCARDS);
    if (!request || operation->peer == PEER_NULL || (!wildcard && !has_partner(matcher, operation)))
        return;
    request->wildcard = wildcard;
    request->flags = operation->flags;
    request->number = number;
    request->channel = channel_between(operation, operation->partner, thread->step.rank);
    if (wildcard) {
        request->scope = operation->scope;
        request->flags |=
            operation->peer == PEER_ANY && operation->scope.local ? OPERATION_ANY_SOURCE : 0;
        request->handle = operation->handle;
        request->record = thread->records;
    }
    postings_add(matcher, request);
}

void requests_receive(struct matcher *matcher, struct thread *thread,
                      const struct operation *operation)
{
    uint64_t number = ++matcher->receives;
    thread->state->has_wildcards |= (operation->flags & OPERATION_ANY_SOURCE) != 0;
    MATCHER_NOTE(matcher, NOTE_RECEIVE, &thread->step, operation, .number = number);
    if (operation->flags & OPERATION_NONBLOCKING) {
        post_receive(matcher, thread, operation, number);
        return;
    }
    MATCHER_NOTE(matcher, NOTE_RECEIVED, &thread->step, operation, .number = number);
    bool probes = operation->action == ACTION_PROBE;
    if (probes ? operation->partner < 0 : !has_partner(matcher, operation))
        return;
    struct map_key channel = channel_between(operation, operation->partner, thread->step.rank);
    if (thread->state->open_receives)
        postings_settle(matcher, channel, number);
    if (probes) {
        thread_need(matcher, thread,
                    (struct need){NEED_PROBED, .operation = operation, .number = number});
        return;
    }
    struct message *message = message_receive(matcher, &channel, thread->step.entry, number);
    if (!message)
        return;
    /* The data of a matched probe moves in a later call. */
    if (operation->action != ACTION_MATCHED_PROBE)
        message->collected = point_hold(thread->step.entry);
    need_sender(matcher, thread, message, operation->flags, operation->bytes);
}

static void complete_receive(struct matcher *matcher, struct thread *thread,
                             struct request *request, const struct operation *outcome)
{
    MATCHER_NOTE(matcher, NOTE_RECEIVED, &thread->step, outcome, .number = request->number);
    bool cancelled = outcome->flags & OPERATION_CANCELLED;
    if (cancelled || (request->wildcard && !postings_narrow(request, outcome))) {
        matcher->counts.unmatched += !cancelled && outcome->peer >= 0;
        postings_remove(matcher, request);
        if (request->received) {
            matcher_need_order(matcher, "a receive was cancelled after a later one had ended");
            message_withdraw(matcher, request->received);
        }
        return;
    }
    postings_join(matcher, request);
    struct message *message = request->received;
    if (!message)
        return;
    request->received = NULL;
    message->collected = point_hold(thread->step.entry);
    uint32_t failure = outcome->flags & (OPERATION_FAILED | OPERATION_TRUNCATED);
    /* MPICH leaves the status of MPI_Isendrecv unset. */
    need_sender(matcher, thread, message, request->flags | failure,
                request->sent ? BYTES_UNKNOWN : outcome->bytes);
}

static void complete(struct matcher *matcher, struct thread *thread, struct request *request,
                     const struct operation *outcome)
{
    thread->state->open_cancels -= thread->state->open_cancels > 0;
    if (request->receive != RECEIVE_NONE)
        complete_receive(matcher, thread, request, outcome);
    if (request->sent && (outcome->flags & OPERATION_CANCELLED)) {
        matcher_need_order(matcher, "a send was cancelled");
        message_withdraw(matcher, request->sent);
    } else if (request->sent) {
        need_receiver(matcher, thread, request->sent);
        request->sent = NULL;
    }
    if (request->participant)
        collective_need(matcher, thread, request->participant);
    request->participant = NULL;
    request_destroy(matcher, request);
}

static int compare_numbers(const void *left, const void *right)
{
    uint64_t a = ((const struct completion *)left)->request->number;
    uint64_t b = ((const struct completion *)right)->request->number;
    return (a > b) - (a < b);
}

void requests_complete(struct matcher *matcher, struct thread *thread)
{
    size_t count = 0;
    for (size_t index = 0; index < thread->call.operation_count; index++) {
        const struct operation *operation = &thread->call.operations[index];
        if (operation->action != ACTION_COMPLETION ||
            !matcher_reserve(matcher, &matcher->completions, &matcher->completion_capacity, count,
                             sizeof *matcher->completions))
            continue;
        struct request *request = request_find(matcher, thread, operation->handle, true);
        if (request)
            matcher->completions[count++] = (struct completion){request, operation};
    }
    if (count > 1 && thread->state->open_wildcards + thread->state->unplaced_receives)
        qsort(matcher->completions, count, sizeof *matcher->completions, compare_numbers);
    for (size_t index = 0; index < count; index++)
        complete(matcher, thread, matcher->completions[index].request,
                 matcher->completions[index].operation);
}

static void peek(struct matcher *matcher, struct thread *thread, struct request *request)
{
    if (request->receive == RECEIVE_POSTED && !request->wildcard && !request->cancelled)
        postings_join(matcher, request);
    if (!request->received)
        return;
    request->received->holders++;
    thread_need(matcher, thread, (struct need){NEED_ARRIVAL, .message = request->received});
}

void requests_touch(struct matcher *matcher, struct thread *thread,
                    const struct operation *operation)
{
    bool frees = operation->action == ACTION_FREE_REQUEST;
    struct request *request = request_find(matcher, thread, operation->handle, frees);
    if (!request)
        return;
    if (frees) {
        request->cancelled |= thread->state->open_cancels > 0;
        thread->state->open_cancels -= thread->state->open_cancels > 0;
        if (request->receive == RECEIVE_NONE)
            request_destroy(matcher, request);
        else
            postings_free(matcher, request);
    } else if (operation->action == ACTION_CANCEL) {
        request->cancelled = true;
    } else if (operation->action == ACTION_PEEK_REQUEST) {
        peek(matcher, thread, request);
    } else if (request->sent && request->sent->sent) {
        matcher_need_order(matcher, "the program sends in partitions");
        point_raise(matcher, &request->sent->sent, thread->step.entry);
    }
}

void requests_give_up(struct matcher *matcher)
{
    postings_give_up(matcher);
    for (size_t at = 0; at < matcher->requests.capacity; at++)
        for (struct request *request = matcher->requests.entries[at].value, *older; request;
             request = older) {
            older = request->older;
            if (request->receive == RECEIVE_UNPLACED) {
                matcher->counts.unmatched += !request->scope.local;
                postings_remove(matcher, request);
            }
            request_destroy(matcher, request);
        }
    map_clear(&matcher->requests, NULL);
}
