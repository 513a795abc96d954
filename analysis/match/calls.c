/* One call's way through the matcher: its step is begun, and its needs are listed. */
#include "analysis/match/past.h"
#include "analysis/match/requests.h"
#include "analysis/recording/activity.h"

#include <string.h>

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
    (*point)->moment = 0;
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
    if (pause)
        matcher_need_order(matcher, "recording was paused");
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

void call_enter(struct matcher *matcher, struct thread *thread)
{
    const struct call *call = &thread->call;
    struct rank_state *state = thread->state;
    if (call->operations->action == ACTION_LOCAL && call->operation_count == 1) {
        /* Where a cancellation does not name its request, it is that of the next to end. */
        if (state->open_receives + state->unplaced_receives)
            state->open_cancels +=
                !strcmp(recording_function(matcher->recording, call->operations->function)->name,
                        "MPI_Cancel");
        return;
    }
    thread->step.entry->moment = state->now;
    past_enter(matcher, state, thread->step.entry);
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

void call_pass(struct matcher *matcher, struct thread *thread)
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
