/* One call's way through the matcher: its step is begun, its needs listed, and its edges found. */
#include "analysis/match/requests.h"
#include "analysis/recording/activity.h"

#include <string.h>

#define FIRST_RETRY_NS 250.0

/* A point that only its thread holds serves again. */
static inline bool place_point(struct matcher *matcher, const struct step *step,
                               struct point **point, double gross_ns)
{
    if (!*point || (*point)->holders > 1) {
        struct point *fresh = point_create(matcher);
        if (!fresh)
            return false;
        point_release(matcher, *point);
        *point = fresh;
    }
    const struct operation *main = step->call->operations;
    (*point)->gross_ns = gross_ns;
    (*point)->caller = (struct caller){main->function, main->site, step->rank};
    (*point)->stream = step->stream;
    return true;
}

bool call_begin(struct matcher *matcher, struct thread *thread)
{
    struct step *step = &thread->step;
    double begin_ns = step->call->probe_enter_ns, enter_ns = step->call->enter_ns,
           inner_work_ns = 0;
    const struct call *first = step->call;
    if (step->polling && step->polling->site_count) {
        first = &step->polling->sites->call;
        inner_work_ns = step->polling->work_ns;
        begin_ns = first->probe_enter_ns;
        enter_ns = begin_ns + call_before_ns(first) / (double)first->count + inner_work_ns;
    }
    if (!place_point(matcher, step, &step->entry, enter_ns + step->shift_ns))
        return false;
    double gap_ns = later(begin_ns + step->shift_ns - thread->idle_ns, 0);
    step->hooks = (struct hooks){first->hooks.visits, earlier(first->hooks.tare_ns, gap_ns)};
    step->work_ns = gap_ns - step->hooks.tare_ns + inner_work_ns;
    step->edge_count = step->message_count = 0;
    if (matcher->observer.enter)
        matcher->observer.enter(matcher->observer.context, step);
    return true;
}

static void pause_or_resume(struct matcher *matcher, struct thread *thread, bool pause)
{
    struct rank_state *state = thread->state;
    matcher->counts.calls_missing |= pause;
    matcher->counts.pauses += pause && !state->paused;
    if (!pause && state->paused) {
        state->resumes++;
        state->resumed_ns = thread_enter_ns(thread);
    }
    state->paused = pause;
}

static inline void enter_operation(struct matcher *matcher, struct thread *thread,
                                   const struct operation *operation)
{
    switch (operation->action) {
    case ACTION_PAUSE:
    case ACTION_RESUME:
        pause_or_resume(matcher, thread, operation->action == ACTION_PAUSE);
        break;
    case ACTION_SEND:
    case ACTION_SYNCHRONOUS_SEND:
    case ACTION_BUFFERED_SEND:
        requests_send(matcher, thread, operation);
        break;
    case ACTION_RECEIVE:
    case ACTION_MATCHED_PROBE:
    case ACTION_PROBE:
        requests_receive(matcher, thread, operation);
        break;
    case ACTION_CANCEL:
    case ACTION_FREE_REQUEST:
    case ACTION_PEEK_REQUEST:
    case ACTION_READY_PARTITION:
        requests_touch(matcher, thread, operation);
        break;
    case ACTION_ALL_TO_ALL:
    case ACTION_ROOT_TO_ALL:
    case ACTION_ALL_TO_ROOT:
    case ACTION_PREFIX:
    case ACTION_NEIGHBOURS:
    case ACTION_FENCE:
        collective_enter(matcher, thread, operation);
        break;
    case ACTION_PUT:
    case ACTION_GET:
    case ACTION_ACCUMULATE:
    case ACTION_POST:
    case ACTION_START:
    case ACTION_COMPLETE:
    case ACTION_WAIT_EXPOSURE:
    case ACTION_LOCK:
    case ACTION_UNLOCK:
    case ACTION_FLUSH:
        window_enter(matcher, thread, operation);
        break;
    default:
        break;
    }
}

/* Whether nothing that any rank does later can bear on the need. */
static inline bool is_settled(const struct matcher *matcher, const struct thread *thread,
                              const struct need *need)
{
    switch (need->kind) {
    case NEED_MESSAGE:
    case NEED_ARRIVAL:
        return need->message->sent && need->message->bytes <= matcher->rules.small_bytes;
    case NEED_RECEIVER:
        return need->message->collected;
    case NEED_COLLECTIVE:
        return collective_is_settled(matcher, thread, need->participant);
    default:
        return false;
    }
}

bool call_enter(struct matcher *matcher, struct thread *thread)
{
    const struct call *call = &thread->call;
    struct rank_state *state = thread->state;
    if (call->operations->action == ACTION_LOCAL && call->operation_count == 1) {
        /* Where a cancellation does not name its request, it is that of the next to end. */
        if (state->open_receives + state->unplaced_receives)
            state->open_cancels +=
                !strcmp(recording_function(matcher->recording, call->operations->function)->name,
                        "MPI_Cancel");
        return true;
    }
    point_replace(matcher, &state->entered, thread->step.entry);
    state->outside_since_ns = state->left_ns;
    state->left_ns = thread_leave_ns(thread);
    bool completes = false;
    for (size_t index = 0; index < call->operation_count; index++) {
        const struct operation *operation = &call->operations[index];
        completes |= operation->action == ACTION_COMPLETION;
        if (!(operation->flags & OPERATION_FAILED))
            enter_operation(matcher, thread, operation);
    }
    if (completes)
        requests_complete(matcher, thread);
    for (size_t index = 0; index < thread->need_count; index++)
        if (!is_settled(matcher, thread, &thread->needs[index]))
            return false;
    return true;
}

static struct message *probed_message(const struct matcher *matcher, const struct thread *thread,
                                      const struct operation *probe)
{
    return channel_first_send(matcher, channel_between(probe, probe->partner, thread->step.rank));
}

/* Whether something that the call cannot have ended without is still missing. */
static bool is_overdue(struct matcher *matcher, const struct thread *thread)
{
    bool overdue = false, threaded = thread->state->threaded;
    for (size_t index = 0; index < thread->need_count; index++) {
        const struct need *need = &thread->needs[index];
        if (need->kind == NEED_MESSAGE && threaded && !need->message->sent)
            message_reclaim(matcher, thread, need->message);
        if (need->kind == NEED_MESSAGE)
            overdue |= !need->message->sent;
        else if (need->kind == NEED_COLLECTIVE)
            overdue |= collective_is_overdue(need->participant);
        else if (need->kind == NEED_PROBED) /* another thread may have taken it since */
            overdue |= !threaded && !probed_message(matcher, thread, need->operation);
    }
    return overdue;
}

static void see_probed(struct matcher *matcher, struct thread *thread, const struct need *need)
{
    struct message *message = probed_message(matcher, thread, need->operation);
    if (!message)
        return;
    MATCHER_NOTE(matcher, NOTE_PAIR, .number = need->number, .send_number = message->send_number);
    message_see(matcher, thread, message, EDGE_REQUIRED);
    message->probed = true;
    message->probe_flags |= need->operation->flags & WILDCARDS;
}

static inline void add_edges(struct matcher *matcher, struct thread *thread,
                             const struct need *need)
{
    switch (need->kind) {
    case NEED_MESSAGE:
        message_take(matcher, thread, need->message);
        break;
    case NEED_ARRIVAL:
        if (need->message->sent && need->message->sent->gross_ns <= thread_leave_ns(thread))
            message_see(matcher, thread, need->message, 0);
        break;
    case NEED_PROBED:
        see_probed(matcher, thread, need);
        break;
    case NEED_RECEIVER:
        message_deliver(matcher, thread, need->message);
        break;
    case NEED_COLLECTIVE:
        collective_add_edges(matcher, thread, need->participant);
        break;
    case NEED_TARGET:
        window_add_edges(matcher, thread, need->operation);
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

/*
 * A sample that fell in a wait cost nothing. What samples took once the call had all that it needed
 * goes over to its probe. The last is taken to lie evenly around its time, and the rest before it.
 */
static __attribute__((noinline)) void take_off_samples(const struct matcher *matcher,
                                                       struct thread *thread)
{
    const struct step *step = &thread->step;
    struct call *call = &thread->call;
    double each_ns = sample_tare_ns(&matcher->recording->ranks[step->rank].sampling);
    double ready_ns = call->enter_ns, last_ns = call->interruption.last_ns;
    for (size_t index = 0; index < step->edge_count; index++)
        ready_ns = later(ready_ns, step->edges[index].gross_ns - step->shift_ns);
    double tare_ns = call->interruption.tare_ns;
    if (ready_ns > call->enter_ns)
        tare_ns =
            earlier(later(last_ns + each_ns / 2 - ready_ns, 0), each_ns) +
            (tare_ns - each_ns) * later(last_ns - ready_ns, 0) / later(last_ns - call->enter_ns, 1);
    tare_ns = earlier(tare_ns, later(call->leave_ns - ready_ns, 0));
    call->leave_ns -= tare_ns;
    thread->probes_ns += tare_ns;
}

static inline void pass(struct matcher *matcher, struct thread *thread)
{
    struct step *step = &thread->step;
    if (thread->is_sampled && step->call->interruption.tare_ns > 0)
        take_off_samples(matcher, thread);
    thread->idle_ns = step->call->probe_leave_ns + step->shift_ns;
    if (thread->state->threaded && !place_point(matcher, step, &step->exit, thread->idle_ns))
        return;
    if (matcher->observer.leave)
        matcher->observer.leave(matcher->observer.context, step);
}

void call_pass(struct matcher *matcher, struct thread *thread)
{
    pass(matcher, thread);
}

bool call_must_wait(struct matcher *matcher, struct thread *thread)
{
    if (!is_overdue(matcher, thread))
        return false;
    /* It may still come, if its partner's clock runs ahead. */
    if (thread->step.overdue_ns < matcher->patience_ns) {
        thread->step.overdue_ns =
            earlier(later(2 * thread->step.overdue_ns, FIRST_RETRY_NS), matcher->patience_ns);
        return true;
    }
    matcher->results[thread->step.rank].unmatched_ns +=
        thread_leave_ns(thread) - thread_enter_ns(thread);
    return false;
}

void call_leave(struct matcher *matcher, struct thread *thread)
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
    pass(matcher, thread);
    step->overdue_ns = 0;
    while (thread->need_count) {
        const struct need *need = &thread->needs[--thread->need_count];
        if (need->kind == NEED_COLLECTIVE)
            collective_release(matcher, need->participant);
        else if (need->kind != NEED_PROBED && need->kind != NEED_TARGET)
            message_release(matcher, need->message);
    }
}
