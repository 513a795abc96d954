/* Leaves a call, once it is known what had come by then of all that it needs. */
#include "analysis/match/past.h"
#include "analysis/match/requests.h"

#define FIRST_RETRY_NS 250.0

/* The message that the need is to see, whether or not that had been sent by now; or NULL. */
static inline struct message *message_of(const struct matcher *matcher, const struct thread *thread,
                                         const struct need *need)
{
    if (need->kind != NEED_PROBED)
        return need->message;
    const struct operation *probe = need->operation;
    return channel_first_send(matcher, channel_between(probe, probe->partner, thread->step.rank));
}

/* Whether it can be told if the message had been sent. */
static inline bool is_send_known(struct matcher *matcher, const struct thread *thread,
                                 const struct need *need, const struct message *message)
{
    /* A partition that is made ready moves its send. */
    if (message && message->sent && message->channel.c >> 32 != CHANNEL_PARTITIONED)
        return true;
    return thread_sees_all(matcher, thread,
                           need->kind == NEED_PROBED ? (const void *)thread->state : message);
}

/* Of what the call cannot have ended without. EXIT_LEFT if that had come. */
static inline enum exit find_required(struct matcher *matcher, struct thread *thread,
                                      const struct need *need)
{
    if (need->kind == NEED_COLLECTIVE)
        return !collective_is_lacking(thread, need->participant)         ? EXIT_LEFT
               : collective_is_known(matcher, thread, need->participant) ? EXIT_OVERDUE
                                                                         : EXIT_UNKNOWN;
    bool threaded = thread->state->threaded;
    /* Another thread may have taken a probed message since. */
    if (need->kind != NEED_MESSAGE && (need->kind != NEED_PROBED || threaded))
        return EXIT_LEFT;
    struct message *message = message_of(matcher, thread, need);
    if (!is_send_known(matcher, thread, need, message))
        return EXIT_UNKNOWN;
    if (threaded && !thread_sees(thread, message->sent))
        message_reclaim(matcher, thread, message);
    return message && thread_sees(thread, message->sent) ? EXIT_LEFT : EXIT_OVERDUE;
}

static inline enum exit find_all_required(struct matcher *matcher, struct thread *thread)
{
    enum exit outcome = EXIT_LEFT;
    bool threaded = thread->state->threaded; /* what has come may then be taken away */
    for (size_t index = thread->met_count; index < thread->need_count; index++) {
        enum exit own = find_required(matcher, thread, &thread->needs[index]);
        if (own == EXIT_UNKNOWN || (own == EXIT_OVERDUE && !threaded))
            return own;
        outcome = own == EXIT_OVERDUE ? own : outcome;
        thread->met_count += !threaded;
    }
    return outcome;
}

/* How long a receive waits for a send that should have come before it. */
static double patience_ns(const struct matcher *matcher, double now_ns)
{
    const struct match_rules *rules = &matcher->rules;
    double ns = rules->least_patience_ns + 2 * matcher->clock_error_ns;
    /* Where calls are missing, a late send is more likely the next one than a clock's fault. */
    if (matcher->clock_error_ns != 0 && !matcher->counts.calls_missing)
        ns += rules->straying_clock_ns + rules->straying_share * later(now_ns, 0);
    return ns;
}

/* It may still come, if its partner's clock runs ahead. */
static bool waits_on(const struct matcher *matcher, struct thread *thread)
{
    double most_ns = patience_ns(matcher, thread_leave_ns(thread));
    if (!(thread->step.overdue_ns < most_ns))
        return false;
    thread->step.overdue_ns = earlier(later(2 * thread->step.overdue_ns, FIRST_RETRY_NS), most_ns);
    return true;
}

static inline bool is_known(struct matcher *matcher, struct thread *thread, struct need *need)
{
    switch (need->kind) {
    case NEED_RECEIVER: {
        uint32_t rank = channel_receiver(need->message->channel);
        return rank == thread->step.rank ||
               question_ask(matcher, thread, need, rank, need->message);
    }
    case NEED_COLLECTIVE:
        return collective_is_known(matcher, thread, need->participant);
    case NEED_LOCK:
        return !matcher->in_order || thread_sees_all(matcher, thread, matcher);
    case NEED_PROGRESS:
        return question_ask(matcher, thread, need, (uint32_t)need->number, NULL);
    default: {
        const struct message *message = message_of(matcher, thread, need);
        return is_send_known(matcher, thread, need, message) &&
               (!message || !thread_sees(thread, message->sent) ||
                !message_may_await_sender(matcher, thread, message) ||
                question_ask(matcher, thread, need, message->sent->caller.rank, NULL));
    }
    }
}

static void see_probed(struct matcher *matcher, struct thread *thread, const struct need *need)
{
    struct message *message = message_of(matcher, thread, need);
    if (!message || !thread_sees(thread, message->sent))
        return;
    MATCHER_NOTE(matcher, NOTE_PAIR, .number = need->number, .send_number = message->send_number);
    message_see(matcher, thread, need, message, EDGE_REQUIRED);
    message->probed = true;
    message->probe_flags |= need->operation->flags & WILDCARDS;
}

static inline void add_edges(struct matcher *matcher, struct thread *thread,
                             const struct need *need)
{
    switch (need->kind) {
    case NEED_MESSAGE:
        message_take(matcher, thread, need);
        break;
    case NEED_ARRIVAL:
        if (thread_sees(thread, need->message->sent) &&
            need->message->sent->gross_ns <= thread_leave_ns(thread))
            message_see(matcher, thread, need, need->message, 0);
        break;
    case NEED_PROBED:
        see_probed(matcher, thread, need);
        break;
    case NEED_RECEIVER:
        message_deliver(matcher, thread, need);
        break;
    case NEED_COLLECTIVE:
        collective_add_edges(matcher, thread, need->participant);
        break;
    case NEED_LOCK:
        window_add_lock_edge(matcher, thread, need->operation);
        break;
    case NEED_PROGRESS:
        window_add_progress_edge(matcher, thread, need);
        break;
    }
}

/* The call is stretched, and all that follows on its rank moves with it: local intervals stay. */
static void repair_clock(struct matcher *matcher, struct thread *thread)
{
    const struct edge *edge = thread->step.edges;
    for (size_t index = 1; index < thread->step.edge_count; index++)
        if (thread->step.edges[index].gross_ns > edge->gross_ns)
            edge = &thread->step.edges[index];
    struct match_counts *counts = &matcher->counts;
    double repair_ns = edge->gross_ns - thread_leave_ns(thread) + 1;
    counts->repairs++;
    counts->unexplained_repairs +=
        repair_ns > clock_error_between(matcher->recording, thread->step.rank, edge->caller.rank) +
                        matcher->rules.held_up_ns;
    counts->largest_repair_ns = later(counts->largest_repair_ns, repair_ns);
    thread->step.shift_ns += repair_ns;
    thread->state->shift_ns = later(thread->state->shift_ns, thread->step.shift_ns);
}

static inline void drop(struct matcher *matcher, struct thread *thread)
{
    for (const struct need *need = thread->needs + thread->need_count; need-- > thread->needs;) {
        if (need->kind == NEED_COLLECTIVE)
            collective_release(matcher, need->participant);
        else if (need->kind <= NEED_ARRIVAL || need->kind == NEED_RECEIVER)
            message_release(matcher, need->message);
        if (!need->sighting)
            continue;
        point_release(matcher, need->sighting->entered);
        pool_give(&matcher->sighting_pool, &need->sighting->link);
    }
    thread->need_count = thread->met_count = 0;
}

void needs_drop(struct matcher *matcher, struct thread *thread)
{
    if (thread->need_count)
        drop(matcher, thread);
}

static inline void leave(struct matcher *matcher, struct thread *thread)
{
    struct step *step = &thread->step;
    for (size_t index = 0; index < thread->need_count; index++)
        add_edges(matcher, thread, &thread->needs[index]);
    step->edges = matcher->edges;
    step->messages = matcher->messages;
    for (size_t index = 0; index < step->edge_count; index++) {
        if (step->edges[index].gross_ns > thread_leave_ns(thread))
            repair_clock(matcher, thread);
        if (step->edges[index].cause)
            thread->state->progressed_ns = thread_leave_ns(thread);
    }
    call_pass(matcher, thread);
    step->overdue_ns = 0;
    if (thread->need_count)
        drop(matcher, thread);
}

enum exit needs_meet(struct matcher *matcher, struct thread *thread)
{
    enum exit required = find_all_required(matcher, thread);
    if (required == EXIT_UNKNOWN || (required == EXIT_OVERDUE && waits_on(matcher, thread)))
        return required;
    /* Giving up changes what later calls are paired with, so none may have been. */
    if (required == EXIT_OVERDUE && !thread_sees_all(matcher, thread, matcher))
        return EXIT_UNKNOWN;
    bool known = true;
    matcher->lacking = matcher;
    for (size_t index = 0; index < thread->need_count; index++)
        known &= is_known(matcher, thread, &thread->needs[index]);
    if (!known)
        return EXIT_UNKNOWN;
    if (required == EXIT_OVERDUE)
        matcher->results[thread->step.rank].unmatched_ns +=
            thread_leave_ns(thread) - thread_enter_ns(thread);
    leave(matcher, thread);
    return EXIT_LEFT;
}
