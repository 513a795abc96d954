/* What one thread of a rank may have waited for from another, outside MPI. */
#include "analysis/match/requests.h"

static void tell(const struct matcher *matcher, const struct thread *thread,
                 struct handover handover)
{
    handover.step = &thread->step;
    if (matcher->observer.handover)
        matcher->observer.handover(matcher->observer.context, &handover);
}

/* The hooks of the step that is under way. */
static struct hooks *coming_hooks(struct thread *thread)
{
    const struct polling *polling = thread->step.polling;
    return polling && polling->site_count ? &polling->sites->call.hooks : &thread->call.hooks;
}

/* The step ends at `now_ns`, and its hooks are taken to lie evenly in it. */
static void idle_until(struct matcher *matcher, struct thread *thread, const struct point *point,
                       bool surely, double now_ns)
{
    struct hooks *hooks = coming_hooks(thread), passed = {0};
    double idle_ns = point->gross_ns - thread->idle_ns;
    if (idle_ns > 0 && now_ns >= point->gross_ns) {
        double share = idle_ns / (now_ns - thread->idle_ns);
        passed = (struct hooks){share * hooks->visits, earlier(share * hooks->tare_ns, idle_ns)};
        hooks->visits -= passed.visits;
        hooks->tare_ns -= passed.tare_ns;
    }
    tell(matcher, thread,
         (struct handover){surely ? HANDOVER_JOINED : HANDOVER_PERHAPS, .point = point,
                           .idle_ns = idle_ns - passed.tare_ns, .hooks = passed});
    thread->idle_ns = later(thread->idle_ns, point->gross_ns);
}

/* A new thread starts as far ahead of gross time as its rank then is. */
void threads_start(struct matcher *matcher, struct thread *thread)
{
    struct rank_state *state = thread->state;
    thread->step.shift_ns = state->shift_ns;
    if (!state->first_thread)
        state->first_thread = thread;
    else if (state->last_exit)
        idle_until(matcher, thread, state->last_exit, true, -INFINITY);
}

/* A request cannot be ended before another thread has made it. */
static void follow_requests(struct matcher *matcher, struct thread *thread, double now_ns)
{
    for (size_t index = 0; index < thread->call.operation_count; index++) {
        const struct operation *operation = &thread->call.operations[index];
        const struct request *request =
            operation->action >= ACTION_COMPLETION && operation->action <= ACTION_CANCEL
                ? request_find(matcher, thread, operation->handle, false)
                : NULL;
        if (request && request->made->stream != thread->step.stream && request->made_ns <= now_ns)
            tell(matcher, thread,
                 (struct handover){
                     HANDOVER_AFTER, .point = request->made,
                     .idle_ns = later(now_ns - thread->idle_ns - coming_hooks(thread)->tare_ns, 0),
                     .lag_ns = request->made_ns - request->made->gross_ns});
    }
}

/*
 * The first thread is taken to have joined those that ended while it made no call. Any other call
 * that was left meanwhile may or may not have been waited for, and the interval holds both cases.
 */
void threads_resume(struct matcher *matcher, struct thread *thread)
{
    const struct rank_state *state = thread->state;
    const struct polling *polling = thread->step.polling;
    double now_ns =
        thread->step.shift_ns +
        (polling && polling->site_count ? thread->loop.begin_ns : thread->call.probe_enter_ns);
    const struct point *joined = state->joined, *other = state->last_exit;
    if (thread == state->first_thread && joined && joined->gross_ns > thread->idle_ns &&
        joined->gross_ns <= now_ns)
        idle_until(matcher, thread, joined, true, now_ns);
    if (other && other->gross_ns > thread->idle_ns && other->gross_ns <= now_ns) {
        matcher->counts.unseen_handovers++;
        idle_until(matcher, thread, other, false, now_ns);
    }
    follow_requests(matcher, thread, now_ns);
}

/* A rank enters MPI_Finalize once all its threads have ended. */
void threads_end(struct matcher *matcher, struct rank_state *state, struct thread *first,
                 double end_ns)
{
    if (state->joined)
        idle_until(matcher, first, state->joined, true, end_ns);
}
