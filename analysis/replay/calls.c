/* The arithmetic of one call: its net entry from its own rank, and its net exit from its needs. */
#include "analysis/replay/messages.h"
#include "analysis/replay/unseen.h"

#include <string.h>

#define FIRST_RETRY_NS 250.0
#define PLAIN_WAITS_A_SAMPLE 16

/* Far longer than a small message takes, and shorter than a scheduler's turn. */
#define STALL_NS 500e3
#define STALL_LATENCIES 50

void call_begin(struct replay *replay, struct lane *lane)
{
    const struct call *call = &lane->call;
    const struct operation *operation = call->operations;
    double probe_enter_ns = lane->loop.count ? lane->loop.begin_ns : call->probe_enter_ns;
    if (lane->state->threaded)
        threads_resume_lane(replay, lane, probe_enter_ns + lane->shift_ns);
    lane_reach(lane, probe_enter_ns + lane->shift_ns, &lane->entry);
    unseen_in_call(&lane->entry, call, later(lane->entry.gross_ns - lane->idle.gross_ns, 0),
                   replay->cold_probe_ns);
    if (!lane->loop.count)
        lane->entry.gross_ns = call->enter_ns + lane->shift_ns;
    else
        lane->entry.gross_ns +=
            lane->loop.work_ns + lane->loop.sites->before_ns / (double)lane->loop.sites->count;
    for (int line = 0; lane->loop.count && line < LINE_COUNT; line++)
        lane->entry.net_ns[line] += lane->slowness * lane->loop.work_ns;
    lane->entry.rank = lane->rank;
    lane->entry.function = operation->function;
    lane->entry.site = operation->site;
    if (operation->action == ACTION_LOCAL &&
        lane->state->open_receives + lane->state->open_wildcards)
        lane->state->open_cancels +=
            !strcmp(recording_function(replay->recording, operation->function)->name, "MPI_Cancel");
}

static void pause_or_resume(struct replay *replay, struct lane *lane, bool pause)
{
    struct rank_state *state = lane->state;
    replay->gaps |= pause;
    replay->counts.pauses += pause && !state->paused;
    if (!pause && state->paused) {
        state->resumes++;
        state->resumed_ns = lane->entry.gross_ns;
    }
    state->paused = pause;
}

static inline void enter_operation(struct replay *replay, struct lane *lane,
                                   const struct operation *operation)
{
    switch (operation->action) {
    case ACTION_PAUSE:
    case ACTION_RESUME:
        pause_or_resume(replay, lane, operation->action == ACTION_PAUSE);
        break;
    case ACTION_SEND:
    case ACTION_SYNCHRONOUS_SEND:
    case ACTION_BUFFERED_SEND:
        requests_send(replay, lane, operation);
        break;
    case ACTION_RECEIVE:
    case ACTION_MATCHED_PROBE:
        requests_receive(replay, lane, operation);
        break;
    case ACTION_PROBE:
        requests_probe(replay, lane, operation);
        break;
    case ACTION_FREE_REQUEST:
    case ACTION_PEEK_REQUEST:
    case ACTION_READY_PARTITION:
        requests_touch(replay, lane, operation);
        break;
    case ACTION_ALL_TO_ALL:
    case ACTION_ROOT_TO_ALL:
    case ACTION_ALL_TO_ROOT:
    case ACTION_PREFIX:
    case ACTION_NEIGHBOURS:
    case ACTION_FENCE:
        requests_collective(replay, lane, operation);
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
        window_enter(replay, lane, operation);
        break;
    default:
        break;
    }
}

bool call_enter(struct replay *replay, struct lane *lane)
{
    const struct call *call = &lane->call;
    struct rank_state *state = lane->state;
    moment_copy(&state->entered, &lane->entry);
    state->outside_since_ns = state->left_ns;
    state->left_ns = lane_leave_ns(lane);
    bool completes = false;
    for (size_t index = 0; index < call->operation_count; index++) {
        const struct operation *operation = &call->operations[index];
        completes |= operation->action == ACTION_COMPLETION;
        if (!(operation->flags & OPERATION_FAILED))
            enter_operation(replay, lane, operation);
    }
    if (completes)
        requests_complete(replay, lane);
    return lane->need_count;
}

/* A lane that never waited has no array, and C allows no sum with NULL. */
static inline const struct need *needs_end(const struct lane *lane)
{
    return lane->need_count ? lane->needs + lane->need_count : lane->needs;
}

static bool needs_are_met(const struct lane *lane)
{
    for (const struct need *need = lane->needs, *end = needs_end(lane); need != end; need++)
        if (need->strict && !(need->kind == NEED_MESSAGE ? need->message->has_send
                                                         : collective_ready(need->attendance)))
            return false;
    return true;
}

/* Once a small message has been sent, nothing that any rank does later bears on its receive. */
bool call_is_settled(const struct lane *lane)
{
    for (const struct need *need = lane->needs, *end = needs_end(lane); need != end; need++)
        if (need->kind != NEED_MESSAGE || !need->takes || !need->message->has_send ||
            need->message->bytes > SMALL_BYTES)
            return false;
    return true;
}

static inline void gather_need(struct replay *replay, const struct lane *lane,
                               const struct need *need, struct awaited *awaited)
{
    if (need->kind == NEED_MESSAGE)
        message_await_sender(replay, lane, need, awaited);
    else if (need->kind == NEED_RECEIVER)
        message_await_receiver(replay, lane, need->message, awaited);
    else if (need->kind == NEED_COLLECTIVE)
        collective_await(replay, lane, need->attendance, awaited);
    else
        window_await(replay, lane, need->operation, awaited);
}

static void release_needs(struct replay *replay, struct lane *lane, const struct moment *exit)
{
    /* In reverse, so that probes put their messages back in order. */
    while (lane->need_count) {
        const struct need *need = &lane->needs[--lane->need_count];
        if (need->kind == NEED_COLLECTIVE)
            collective_release(replay, need->attendance);
        if (need->kind == NEED_MESSAGE && need->strict && need->message->has_send) {
            if (need->takes)
                message_finish(replay, need->message, exit);
            else
                message_put_back(replay, need->message);
        }
        if (need->kind == NEED_MESSAGE || need->kind == NEED_RECEIVER)
            message_release(replay, need->message);
    }
}

static double clock_error_between(const struct replay *replay, const struct lane *lane,
                                  uint32_t rank)
{
    const struct rank_info *own = lane->state->info, *other = replay->ranks[rank].info;
    return replay->clock_error_ns == 0 || own->clock == other->clock
               ? 0
               : own->clock_error_ns + other->clock_error_ns;
}

/* The call is stretched, and all that follows on its rank moves with it: local intervals stay. */
static void repair_clock(struct replay *replay, struct lane *lane, const struct awaited *awaited)
{
    double repair_ns = awaited->moment.gross_ns - lane_leave_ns(lane) + 1;
    replay->counts.repairs++;
    replay->counts.unexplained_repairs +=
        repair_ns > clock_error_between(replay, lane, awaited->caller.rank) + HELD_UP_NS;
    replay->counts.largest_repair_ns = later(replay->counts.largest_repair_ns, repair_ns);
    lane->shift_ns += repair_ns;
    lane->state->shift_ns = later(lane->state->shift_ns, lane->shift_ns);
}

/* A call's gross times, for working out how long it went on after it became ready. */
struct span {
    double enter_ns, last_poll_ns, leave_ns;
    double real_share; /* of the time up to the last poll; the rest was in probes */
};

static inline double rest_after(const struct span *span, double ready_ns)
{
    ready_ns = later(ready_ns, span->enter_ns);
    return span->leave_ns - ready_ns -
           (1 - span->real_share) * later(span->last_poll_ns - ready_ns, 0);
}

static struct span span_of(const struct lane *lane)
{
    struct span span = {lane->entry.gross_ns, lane->entry.gross_ns, lane_leave_ns(lane), 1};
    if (lane->loop.count) {
        span.last_poll_ns = later(lane->call.enter_ns + lane->shift_ns, span.enter_ns);
        double real_ns = lane->call.probe_enter_ns - lane->loop.begin_ns - lane->loop.probes_ns -
                         lane->loop.work_ns;
        if (span.last_poll_ns > span.enter_ns)
            span.real_share = earlier(later(real_ns, 0) / (span.last_poll_ns - span.enter_ns), 1);
    }
    return span;
}

static inline double net_exit(const struct lane *lane, const struct span *span,
                              const struct moment *cause, int line, double flight_ns)
{
    flight_ns = earlier(flight_ns, span->leave_ns - cause->gross_ns);
    const struct poll_loop *loop = &lane->loop;
    double entry_ns = lane->entry.net_ns[line];
    if (line != LINE_BEST && (loop->count || loop->doubtful_ns > 0)) {
        double from_ns = loop->doubtful_from_ns + lane->shift_ns;
        double waited =
            earlier(later(cause->gross_ns - from_ns, 0) / later(span->leave_ns - from_ns, 1), 1);
        entry_ns +=
            waited * (line == LINE_LOW ? -loop->doubtful_ns - loop->work_ns : loop->outside_ns);
    }
    return later(entry_ns, cause->net_ns[line] + flight_ns) +
           rest_after(span, cause->gross_ns + flight_ns);
}

static inline void name_cause(const struct lane *lane, const struct awaited *awaited,
                              struct replayed_call *event)
{
    double wait_ns = awaited->moment.net_ns[LINE_BEST] - lane->entry.net_ns[LINE_BEST];
    event->awaited = awaited;
    event->gross_wait_ns = later(awaited->moment.gross_ns - lane->entry.gross_ns, 0);
    if (wait_ns > 0) {
        event->wait = awaited->net_kind;
        event->net_wait_ns = wait_ns;
        event->cause = &awaited->moment;
    }
}

/*
 * A call that waits in gross time and on every line ends as long after its cause as it did,
 * whatever the flight time. Most calls do, and the network model needs only a sample of such
 * repeats.
 */
static inline bool settle_plain_wait(struct lane *lane, const struct awaited *awaited,
                                     double leave_ns, struct moment *exit)
{
    const struct moment *cause = &awaited->moment, *entry = &lane->entry;
    bool plain =
        cause->gross_ns >= entry->gross_ns && !lane->loop.count && lane->loop.doubtful_ns == 0;
    for (int line = 0; line < LINE_COUNT; line++)
        plain &= cause->net_ns[line] >= entry->net_ns[line];
    if (!plain)
        return false;
    if (lane->plain_wait.function != entry->function || lane->plain_wait.bytes != awaited->bytes) {
        lane->plain_wait.function = entry->function;
        lane->plain_wait.bytes = awaited->bytes;
        lane->plain_wait.repeats = 0;
    }
    if (lane->plain_wait.repeats++ < PLAIN_WAITS_A_SAMPLE ||
        lane->plain_wait.repeats % PLAIN_WAITS_A_SAMPLE == 0)
        return false;
    for (int line = 0; line < LINE_COUNT; line++)
        exit->net_ns[line] = cause->net_ns[line] + (leave_ns - cause->gross_ns);
    return true;
}

static void settle_wait(struct replay *replay, const struct lane *lane,
                        const struct awaited *awaited, struct moment *exit)
{
    const struct moment *cause = &awaited->moment;
    const struct span whole = span_of(lane), *span = &whole;
    struct wait_sample sample = {.function = lane->entry.function,
                                 .kind = awaited->kind,
                                 .remote = replay_remote(replay, lane->rank, awaited->caller.rank),
                                 .telling = !lane->loop.count && lane->overdue_ns == 0,
                                 .bytes = awaited->bytes,
                                 .enter_ns = span->enter_ns,
                                 .cause_ns = cause->gross_ns,
                                 .leave_ns = span->leave_ns};
    struct estimate flight = {0};
    replay->out_of_memory |= !network_flight(replay->network, &sample, &flight);
    if (lane->loop.count && flight.value == 0 && awaited->bytes <= SMALL_BYTES)
        polling_bracket_flight(lane, cause, &flight);
    double clock_error_ns = clock_error_between(replay, lane, awaited->caller.rank);
    double low_ns = later(flight.low - clock_error_ns, 0), high_ns = flight.high + clock_error_ns;
    double *net_ns = exit->net_ns;
    net_ns[LINE_BEST] = net_exit(lane, span, cause, LINE_BEST, flight.value);
    net_ns[LINE_LOW] = earlier(net_exit(lane, span, cause, LINE_LOW, low_ns),
                               net_exit(lane, span, cause, LINE_LOW, high_ns));
    net_ns[LINE_HIGH] = later(net_exit(lane, span, cause, LINE_HIGH, low_ns),
                              net_exit(lane, span, cause, LINE_HIGH, high_ns));
    double wait_ns = cause->net_ns[LINE_BEST] - lane->entry.net_ns[LINE_BEST];
    replay->counts.unobserved_transfers +=
        wait_ns + flight.value > 0 && cause->gross_ns + flight.value < span->enter_ns;
}

/* The lane's `idle` holds the call's net exit. */
static inline void finish_call(struct replay *replay, struct lane *lane,
                               struct replayed_call *event)
{
    const struct call *call = &lane->call;
    if (call->operations->flags & OPERATION_UNGAUGED) {
        replay->counts.ungauged_calls += call->count;
        lane->idle.net_ns[LINE_LOW] -= call->leave_ns - call->enter_ns;
    }
    lane->idle.gross_ns = call->probe_leave_ns + lane->shift_ns;
    event->stream = lane->index;
    event->call = call;
    event->entry = &lane->entry;
    event->exit = &lane->idle;
    event->replay = replay;
    event->shift_ns = lane->shift_ns;
    event->net_enter_ns = lane->entry.net_ns[LINE_BEST];
    event->net_leave_ns = lane->idle.net_ns[LINE_BEST];
    if (lane->loop.count) {
        event->net_enter_ns =
            later(event->net_enter_ns, event->net_leave_ns - (call->leave_ns - call->enter_ns));
        polling_end_as_wait(replay, lane, event->net_enter_ns);
    }
    lane->loop.doubtful_ns = 0;
    if (replay->observer->call)
        replay->observer->call(replay->observer->context, event);
}

static inline void settle_alone(const struct lane *lane, struct moment *exit)
{
    struct span span = span_of(lane);
    double duration_ns = rest_after(&span, span.enter_ns);
    for (int line = 0; line < LINE_COUNT; line++)
        exit->net_ns[line] = lane->entry.net_ns[line] + duration_ns;
}

static inline __attribute__((always_inline)) void settle(struct replay *replay, struct lane *lane,
                                                         const struct awaited *awaited)
{
    if (awaited->kind == WAIT_NONE) {
        settle_alone(lane, &lane->idle);
        return;
    }
    if (awaited->moment.gross_ns > lane_leave_ns(lane))
        repair_clock(replay, lane, awaited);
    if (!settle_plain_wait(lane, awaited, lane_leave_ns(lane), &lane->idle))
        settle_wait(replay, lane, awaited, &lane->idle);
}

/* Each need comes as much later as the changed network makes it, or is excused. */
static __attribute__((noinline)) void settle_changed(struct replay *replay, struct lane *lane,
                                                     struct awaited *awaited)
{
    const struct replay_change *change = replay->change;
    enum excuse excuse =
        change->excuse ? change->excuse(change->context, lane->entry.function, lane->entry.site)
                       : EXCUSE_NONE;
    struct freight freight = {0};
    for (size_t index = 0; index < lane->need_count; index++) {
        const struct need *need = &lane->needs[index];
        struct awaited one = {.kind = WAIT_NONE};
        gather_need(replay, lane, need, &one);
        if (one.kind == WAIT_NONE)
            continue;
        change_delay(replay, lane, need, &one, &freight);
        for (int line = 0; excuse && line < LINE_COUNT; line++)
            one.moment.net_ns[line] = -INFINITY;
        awaited_add_joined(awaited, &one.moment, one.caller, one.kind, one.bytes);
    }
    settle(replay, lane, awaited);
    if (freight.changed_bytes > 0)
        change_exit(lane, awaited, &freight, &lane->idle);
    if (!isnan(change->latency_ns))
        change_charge_sends(replay, lane, &lane->idle);
    if (excuse == EXCUSE_CALL)
        memcpy(lane->idle.net_ns, lane->entry.net_ns, sizeof lane->idle.net_ns);
}

void call_pass(struct replay *replay, struct lane *lane)
{
    if (replay->change)
        settle_changed(replay, lane, &(struct awaited){.kind = WAIT_NONE});
    else
        settle_alone(lane, &lane->idle);
    finish_call(replay, lane, &(struct replayed_call){0});
}

/* If a small call goes on long after its one need was met, it or its partner had lost its core. */
static void note_stall(const struct replay *replay, const struct lane *lane,
                       const struct awaited *awaited, double rest_ns)
{
    if (lane->need_count != 1 || !lane->needs->strict || awaited->bytes > SMALL_BYTES ||
        lane->loop.count || lane->call.operation_count > 2 ||
        lane->call.operations->bytes > SMALL_BYTES ||
        rest_ns < STALL_LATENCIES * network_latency_ns(replay->network, replay->several_hosts))
        return;
    lane->state->stalled_ns += rest_ns;
    lane->state->stalls++;
}

bool call_leave(struct replay *replay, struct lane *lane)
{
    /* What a call cannot have ended without may still come, if its partner's clock runs ahead. */
    if (!needs_are_met(lane) && lane->overdue_ns < replay->patience_ns) {
        lane->overdue_ns =
            earlier(later(2 * lane->overdue_ns, FIRST_RETRY_NS), replay->patience_ns);
        return false;
    }
    struct awaited awaited;
    awaited.kind = WAIT_NONE;
    struct moment *exit = &lane->idle;
    if (replay->change) {
        settle_changed(replay, lane, &awaited);
    } else {
        for (const struct need *need = lane->needs, *end = needs_end(lane); need != end; need++)
            gather_need(replay, lane, need, &awaited);
        settle(replay, lane, &awaited);
    }
    struct replayed_call event = {0};
    if (awaited.kind != WAIT_NONE) {
        name_cause(lane, &awaited, &event);
        double rest_ns = lane_leave_ns(lane) - lane->entry.gross_ns - event.gross_wait_ns;
        if (rest_ns > STALL_NS)
            note_stall(replay, lane, &awaited, rest_ns);
    }
    exit->gross_ns = lane_leave_ns(lane);
    exit->rank = lane->rank;
    exit->function = lane->entry.function;
    exit->site = lane->entry.site;
    release_needs(replay, lane, exit);
    lane->overdue_ns = 0;
    finish_call(replay, lane, &event);
    return true;
}
