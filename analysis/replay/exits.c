/*
 * A call becomes ready at the later of its own entry and its cause's entry plus a flight time. It
 * then takes as long as it took after becoming ready in gross time.
 */
#include "analysis/replay/arithmetic.h"

/* A call in gross time. */
struct span {
    const struct step *step;
    double enter_ns, last_poll_ns, leave_ns;
    double real_share; /* of the time up to the last poll; the rest was in probes */
    double alone_ns;   /* how long it takes if it waits for nothing */
    const struct edge *cause;
    const double *entry_ns; /* these two are net, in every scenario */
    double *exit_ns;
    bool has_flight;
    double flight_ns[LINE_COUNT], rest_ns[LINE_COUNT]; /* from the shortest flight to the longest */
};

static inline double rest_after(const struct span *span, double ready_ns)
{
    ready_ns = later(ready_ns, span->enter_ns);
    return span->leave_ns - ready_ns -
           (1 - span->real_share) * later(span->last_poll_ns - ready_ns, 0);
}

static inline void start_span(struct span *span, const struct step *step)
{
    const struct polling *polling = step->polling;
    span->step = step;
    span->enter_ns = span->last_poll_ns = step->entry->gross_ns;
    span->leave_ns = step_leave_ns(step);
    span->alone_ns = span->leave_ns - span->enter_ns;
    span->real_share = 1;
    span->cause = NULL;
    span->has_flight = false;
    if (!polling || !polling->site_count)
        return;
    span->last_poll_ns = later(step->call->enter_ns + step->shift_ns, span->enter_ns);
    if (span->last_poll_ns > span->enter_ns)
        span->real_share = earlier(later(polling->real_ns - polling->work_ns, 0) /
                                       (span->last_poll_ns - span->enter_ns),
                                   1);
    span->alone_ns = rest_after(span, span->enter_ns);
}

static void find_flight(const struct model *model, struct span *span)
{
    const struct step *step = span->step;
    const struct edge *cause = span->cause;
    struct estimate flight = model_flight_ns(model, step, cause);
    /* Where nothing else tells a flight, it is known to have ended between the last two polls. */
    double most_ns = span->last_poll_ns - cause->gross_ns;
    if (flight.value == 0 && cause->bytes <= SMALL_BYTES && cause->gross_ns >= span->enter_ns &&
        most_ns > 0 && step->polling) {
        double poll_ns = (span->last_poll_ns - span->enter_ns) / (double)step->polling->polls;
        flight = (struct estimate){later(most_ns - poll_ns / 2, 0), 0, most_ns};
    }
    double clocks_ns = clock_error_between(model->recording, step->rank, cause->caller.rank);
    const double flights_ns[] = {later(flight.low - clocks_ns, 0), flight.value,
                                 flight.high + clocks_ns};
    FOR_EACH_LINE (line) {
        span->flight_ns[line] = earlier(flights_ns[line], span->leave_ns - cause->gross_ns);
        span->rest_ns[line] = rest_after(span, cause->gross_ns + span->flight_ns[line]);
    }
    span->has_flight = true;
}

static inline double exit_after(const struct span *span, double entry_ns, double needed_ns,
                                enum line flight)
{
    return later(entry_ns, needed_ns + span->flight_ns[flight]) + span->rest_ns[flight];
}

static double share_between(double from_ns, double ns, double to_ns)
{
    return to_ns > from_ns ? earlier(later(ns - from_ns, 0) / (to_ns - from_ns), 1) : 0;
}

/* The interval's ends take the other reading of the polls that came before the call was ready. */
static void span_polling(struct replay *replay, const struct span *span, size_t scenario,
                         const double *entry_ns, const double *needed_ns, double *exit_ns)
{
    const struct polling *polling = span->step->polling;
    double ready_ns = span->cause->gross_ns + span->flight_ns[LINE_BEST];
    double waited_ns =
        polling->doubtful_work_ns * share_between(polling->from_ns, ready_ns, span->enter_ns);
    double low_ns =
        exit_after(span, entry_ns[LINE_LOW] - waited_ns,
                   needed_ns[LINE_LOW] + polling->doubtful_work_ns - waited_ns, LINE_BEST);
    if (!scenario)
        replay->result->doubtful_polls_ns += later(exit_ns[LINE_LOW] - low_ns, 0);
    exit_ns[LINE_LOW] = earlier(exit_ns[LINE_LOW], low_ns);
    double worked_ns =
        polling->doubtful_wait_ns * share_between(span->enter_ns, ready_ns, span->last_poll_ns);
    exit_ns[LINE_HIGH] = later(exit_ns[LINE_HIGH], exit_after(span, entry_ns[LINE_HIGH] + worked_ns,
                                                              needed_ns[LINE_HIGH], LINE_BEST));
}

SPECIALIZED void wait_for_flight(struct replay *replay, struct span *span, size_t scenario,
                                 bool has_probes, const double *entry_ns, const double *needed_ns,
                                 double *exit_ns)
{
    if (!span->has_flight)
        find_flight(replay->model, span);
    if (!scenario)
        replay->result->unobserved_transfers +=
            needed_ns[LINE_BEST] + span->flight_ns[LINE_BEST] > entry_ns[LINE_BEST] &&
            span->cause->gross_ns + span->flight_ns[LINE_BEST] < span->enter_ns;
    if (has_probes) {
        FOR_EACH_LINE (line)
            exit_ns[line] = exit_after(span, entry_ns[line], needed_ns[line], LINE_BEST);
        return;
    }
    exit_ns[LINE_BEST] = exit_after(span, entry_ns[LINE_BEST], needed_ns[LINE_BEST], LINE_BEST);
    exit_ns[LINE_LOW] =
        earlier(exit_after(span, entry_ns[LINE_LOW], needed_ns[LINE_LOW], LINE_LOW),
                exit_after(span, entry_ns[LINE_LOW], needed_ns[LINE_LOW], LINE_HIGH));
    exit_ns[LINE_HIGH] =
        later(exit_after(span, entry_ns[LINE_HIGH], needed_ns[LINE_HIGH], LINE_LOW),
              exit_after(span, entry_ns[LINE_HIGH], needed_ns[LINE_HIGH], LINE_HIGH));
    if (span->step->polling)
        span_polling(replay, span, scenario, entry_ns, needed_ns, exit_ns);
}

static inline bool is_no_earlier(const double *one_ns, const double *other_ns)
{
    return one_ns[LINE_LOW] >= other_ns[LINE_LOW] && one_ns[LINE_BEST] >= other_ns[LINE_BEST] &&
           one_ns[LINE_HIGH] >= other_ns[LINE_HIGH];
}

/* A call that waits in gross time and on every line ends as long after its cause as it did. */
SPECIALIZED void wait_for(struct replay *replay, struct span *span, size_t scenario,
                          bool has_probes, const double *entry_ns, const double *needed_ns,
                          double *exit_ns)
{
    if (span->cause->gross_ns < span->enter_ns || span->step->polling ||
        !is_no_earlier(needed_ns, entry_ns)) {
        wait_for_flight(replay, span, scenario, has_probes, entry_ns, needed_ns, exit_ns);
        return;
    }
    double rest_ns = span->leave_ns - span->cause->gross_ns;
    FOR_EACH_LINE (line)
        exit_ns[line] = needed_ns[line] + rest_ns;
}

static void note_forced_wait(struct replay *replay, const struct step *step, size_t scenario,
                             double wait_ns)
{
    if (wait_ns <= 0 || (step->polling && step->polling->only_spins))
        return;
    replay->forced_wait_ns[step->stream * replay->scenario_count + scenario] += wait_ns;
    replay->has_forced_waits = true;
}

/* Finds when all that the step needs has come, in each scenario. */
SPECIALIZED void gather(struct replay *replay, struct span *span, size_t count,
                        struct replayed_call *event)
{
    const struct step *step = span->step;
    double *needed_ns = replay->needed_ns;
    for (const struct edge *edge = step->edges; edge < step->edges + step->edge_count; edge++) {
        if (!model_keeps(replay->model, edge))
            continue;
        double former_ns = needed_ns[LINE_BEST];
        for (size_t index = 0; index < count; index++) {
            if (!span->cause)
                FOR_EACH_LINE (line)
                    needed_ns[index * LINE_COUNT + line] = -INFINITY;
            edge_raise(edge, index, needed_ns + index * LINE_COUNT);
        }
        if (!span->cause || needed_ns[LINE_BEST] > former_ns)
            event->net_cause = edge;
        if (!span->cause || edge->gross_ns > span->cause->gross_ns)
            span->cause = edge;
    }
    if (!span->cause)
        return;
    event->net_caller = replay_net_caller(replay, event->net_cause->cause);
    event->needed_ns = needed_ns;
    event->gross_cause = span->cause;
    event->gross_wait_ns = later(span->cause->gross_ns - span->enter_ns, 0);
    event->net_wait_ns = later(needed_ns[LINE_BEST] - event->entry_ns[LINE_BEST], 0);
}

SPECIALIZED void settle(struct replay *replay, struct span *span, const struct scenario *scenario,
                        size_t index, enum excuse excuse)
{
    const struct step *step = span->step;
    uint32_t flags = step->call->operations->flags;
    const double *entry_ns = span->entry_ns + index * LINE_COUNT;
    double *exit_ns = span->exit_ns + index * LINE_COUNT;
    double *needed_ns = replay->needed_ns + index * LINE_COUNT;
    struct payload payload;
    if (scenario->network)
        network_delay(replay, step, index, needed_ns, &payload);
    if (excuse)
        FOR_EACH_LINE (line)
            needed_ns[line] = -INFINITY;
    if (span->cause) {
        wait_for(replay, span, index, scenario->probes, entry_ns, needed_ns, exit_ns);
        if ((flags & OPERATION_POLL) && !scenario->probes)
            note_forced_wait(replay, step, index,
                             exit_ns[LINE_LOW] - entry_ns[LINE_LOW] - span->alone_ns);
    } else {
        double duration_ns = span->alone_ns;
        if (scenario->slowness && call_polls_in_vain(step->call))
            duration_ns *= scenario->slowness[step->rank];
        FOR_EACH_LINE (line)
            exit_ns[line] = entry_ns[line] + duration_ns;
    }
    if (scenario->network)
        network_finish(replay, step, index, needed_ns, &payload);
    if (excuse == EXCUSE_CALL)
        FOR_EACH_LINE (line)
            exit_ns[line] = entry_ns[line];
    if (scenario->probes)
        FOR_EACH_LINE (line)
            exit_ns[line] +=
                replay
                    ->after_ns[(step->stream * replay->scenario_count + index) * LINE_COUNT + line];
    else if (flags & OPERATION_UNGAUGED)
        exit_ns[LINE_LOW] -= step->call->leave_ns - step->call->enter_ns - step->call->between_ns;
}

/* Each scenario is asked once about a call site, for as long as that is remembered. */
static inline const uint8_t *find_excuses(const struct replay *replay, const struct caller *caller)
{
    uint64_t key = ((uint64_t)caller->function + 1) << 32 | caller->site;
    size_t place = (key * 0x9e3779b97f4a7c15U >> 40) % REMEMBERED_SITES;
    uint8_t *excuses = replay->excuses->by_scenario + place * replay->scenario_count;
    if (replay->excuses->keys[place] == key)
        return excuses;
    replay->excuses->keys[place] = key;
    for (size_t index = 0; index < replay->scenario_count; index++) {
        const struct scenario *scenario = &replay->scenarios[index];
        excuses[index] =
            (uint8_t)(scenario->excuse ? scenario->excuse(scenario->context, caller) : EXCUSE_NONE);
    }
    return excuses;
}

static inline void tell(const struct replay *replay, const struct replayed_call *event)
{
    for (const struct replay_observer *observer = replay->observer; observer;
         observer = observer->next)
        if (observer->call)
            observer->call(observer->context, event);
}

/* The polls of a wait shrink or stretch to fill it, up to the one that succeeds. */
static void tell_polls(const struct replay *replay, struct replayed_call *event)
{
    const struct step *step = event->step;
    const struct polling *polling = step->polling;
    double net_ns =
        event->net_enter_ns - scenario_slowness(replay->scenarios, step->rank) * polling->work_ns;
    event->net_enter_ns = later(
        event->net_enter_ns, event->net_leave_ns - (step->call->leave_ns - step->call->enter_ns));
    double scale = polling->real_ns > 0 ? (event->net_enter_ns - net_ns) / polling->real_ns : 0;
    for (size_t index = 0; index < polling->site_count; index++) {
        const struct call *call = &polling->sites[index].call;
        struct replayed_call polls = {step, call, .net_enter_ns = net_ns,
                                      .net_between_ns = call->between_ns * earlier(scale, 1)};
        polls.net_leave_ns = net_ns += (call->leave_ns - call->enter_ns) * scale;
        tell(replay, &polls);
    }
}

SPECIALIZED void leave(struct replay *replay, const struct step *step,
                       const struct scenario *scenarios, size_t count)
{
    if (replay->out_of_memory)
        return;
    struct replayed_call event;
    struct span span;
    start_span(&span, step);
    event.step = step;
    event.call = step->call;
    event.entry_ns = span.entry_ns = step->entry->kept;
    event.exit_ns = span.exit_ns = step->own->kept;
    event.needed_ns = NULL;
    event.net_caller = NULL;
    event.gross_cause = event.net_cause = NULL;
    event.gross_wait_ns = event.net_wait_ns = 0;
    if (step->edge_count)
        gather(replay, &span, count, &event);
    const uint8_t *excuses =
        scenarios == &plain_scenario ? NULL : find_excuses(replay, &step->entry->caller);
    for (size_t index = 0; index < count; index++)
        settle(replay, &span, &scenarios[index], index, excuses ? excuses[index] : EXCUSE_NONE);
    event.net_enter_ns = event.entry_ns[LINE_BEST];
    event.net_leave_ns = event.exit_ns[LINE_BEST];
    event.net_between_ns = step->call->between_ns;
    if (call_polls_in_vain(step->call))
        event.entry_ns = event.exit_ns = NULL;
    if (step->polling && step->polling->site_count)
        tell_polls(replay, &event);
    tell(replay, &event);
}

void replay_leave(void *context, const struct step *step)
{
    struct replay *replay = context;
    leave(replay, step, replay->scenarios, replay->scenario_count);
}

static __attribute__((noinline)) void leave_in_full(struct replay *replay, const struct step *step)
{
    leave(replay, step, &plain_scenario, 1);
}

/* Most calls need nothing, or plainly wait for one thing. These are the same sums, for those two.
 */
void replay_leave_plainly(void *context, const struct step *step)
{
    struct replay *replay = context;
    const struct call *call = step->call;
    const struct edge *edge = step->edge_count ? step->edges : NULL;
    double enter_ns = step->entry->gross_ns;
    if (step->edge_count > 1 || step->polling || replay->out_of_memory || call->count > 1 ||
        (call->operations->flags & (OPERATION_POLL | OPERATION_EMPTY | OPERATION_UNGAUGED)) ||
        (edge &&
         (!(edge->flags & EDGE_REQUIRED) || edge->runner_up || edge->gross_ns < enter_ns))) {
        leave_in_full(replay, step);
        return;
    }
    const double *entry_ns = step->entry->kept, *from_ns = edge ? edge->cause->kept : entry_ns;
    if (edge && !is_no_earlier(from_ns, entry_ns)) {
        leave_in_full(replay, step);
        return;
    }
    double *exit_ns = step->own->kept, ready_ns = edge ? edge->gross_ns : enter_ns;
    double rest_ns = step_leave_ns(step) - ready_ns;
    FOR_EACH_LINE (line)
        exit_ns[line] = from_ns[line] + rest_ns;
    tell(replay,
         &(struct replayed_call){step, call, entry_ns[LINE_BEST], exit_ns[LINE_BEST],
                                 call->between_ns, entry_ns, exit_ns, edge ? from_ns : NULL,
                                 edge ? replay_net_caller(replay, edge->cause) : NULL, edge, edge,
                                 ready_ns - enter_ns, from_ns[LINE_BEST] - entry_ns[LINE_BEST]});
}
