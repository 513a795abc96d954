/* Gives the matcher's points their net times, as it tells of them. */
#include "analysis/recording/sharing.h"
#include "analysis/replay/arithmetic.h"
#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

static void tell_follow(const struct replay *replay, const struct point *point,
                        const struct point *from)
{
    for (const struct replay_observer *observer = replay->observer; observer;
         observer = observer->next)
        if (observer->follow)
            observer->follow(observer->context, point, from);
}

static void on_begin(void *context, const struct step *step)
{
    const struct replay *replay = context;
    for (size_t line = 0; line < replay->scenario_count * LINE_COUNT; line++)
        step->own->kept[line] = replay->result->ranks[step->rank].start_ns;
}

/*
 * A poll that succeeded is made to wait for its message. The program might instead have gone on
 * with its work, and polled again: the interval's low end gives the wait back out of that work.
 */
static __attribute__((noinline)) double
overlap_forced_wait(struct replay *replay, const struct step *step, size_t scenario, double work_ns)
{
    double *forced_ns = &replay->forced_wait_ns[step->stream * replay->scenario_count + scenario];
    double overlap_ns = earlier(*forced_ns, work_ns + step->call->between_ns);
    const struct operation *main = step->call->operations;
    bool goes_on = (main->flags & OPERATION_POLL) ||
                   (step->call->operation_count == 1 &&
                    (main->action == ACTION_LOCAL || main->action == ACTION_WAIT));
    *forced_ns = goes_on ? *forced_ns - overlap_ns : 0;
    if (!scenario)
        replay->result->doubtful_polls_ns += overlap_ns;
    return overlap_ns;
}

static __attribute__((noinline)) void add_hooks(const struct replay *replay, size_t index,
                                                uint32_t rank, const struct hooks *hooks,
                                                double *lines_ns)
{
    const struct scenario *scenario = &replay->scenarios[index];
    double hooks_ns[LINE_COUNT] = {0};
    if (scenario->hooks)
        scenario->hooks(scenario->context, rank, hooks, hooks_ns);
    else if (!scenario->probes)
        hooks_allowance(hooks, &replay->model->recording->ranks[rank], replay->model->slowing.share,
                        hooks_ns);
    FOR_EACH_LINE (line)
        lines_ns[line] += hooks_ns[line];
}

/* Nothing says where the slowing fell, so it comes off the first work that can bear it. */
static __attribute__((noinline)) double take_slowing_off(struct replay *replay,
                                                         const struct step *step)
{
    double *owed_ns = &replay->owed_slowing_ns[step->stream];
    *owed_ns += replay->model->work_slowing *
                (call_before_ns(step->call) + call_after_ns(step->call) + step->hooks.tare_ns);
    double taken_ns = earlier(*owed_ns, later(step->work_ns, 0));
    *owed_ns -= taken_ns;
    return step->work_ns - taken_ns;
}

SPECIALIZED void enter(struct replay *replay, const struct step *step,
                       const struct scenario *scenarios, size_t count)
{
    const double *idle_ns = POINT_LINES(step->own, 0);
    double allowance_ns[LINE_COUNT];
    probes_allowance(step->call, step->work_ns, &replay->model->slowing, allowance_ns);
    double net_work_ns =
        replay->model->work_slowing != 0 ? take_slowing_off(replay, step) : step->work_ns;
    for (size_t index = 0, at = step->stream * count; index < count; index++, at++) {
        const struct scenario *scenario = &scenarios[index];
        double work_ns = scenario_slowness(scenario, step->rank) * net_work_ns;
        double *entry_ns = POINT_LINES(step->entry, index);
        const double *before_ns = scenario->probes ? entry_ns : allowance_ns;
        if (scenario->probes)
            scenario->probes(scenario->context, step, entry_ns, replay->after_ns + at * LINE_COUNT);
        FOR_EACH_LINE (line)
            entry_ns[line] = idle_ns[index * LINE_COUNT + line] + (work_ns + before_ns[line]);
        if (step->hooks.visits + step->hooks.tare_ns > 0)
            add_hooks(replay, index, step->rank, &step->hooks, entry_ns);
        if (replay->has_forced_waits && replay->forced_wait_ns[at] > 0)
            entry_ns[LINE_LOW] -= overlap_forced_wait(replay, step, index, work_ns);
    }
    for (const struct replay_observer *observer = replay->entry_observer; observer;
         observer = observer->next)
        if (observer->enter)
            observer->enter(observer->context, step, step->entry->kept);
}

static void on_enter(void *context, const struct step *step)
{
    struct replay *replay = context;
    enter(replay, step, replay->scenarios, replay->scenario_count);
}

static void on_enter_plainly(void *replay, const struct step *step)
{
    enter(replay, step, &plain_scenario, 1);
}

static void on_leave_among_threads(void *context, const struct step *step)
{
    struct replay *replay = context;
    replay_leave(replay, step);
    if (!step->exit)
        return;
    memcpy(step->exit->kept, step->own->kept, replay->scenario_count * LINE_COUNT * sizeof(double));
    tell_follow(replay, step->exit, step->own);
}

static inline bool reserve_caller(struct replay *replay, const struct point *point)
{
    replay->out_of_memory |= point->slot >= replay->caller_capacity &&
                             !array_reserve(&replay->net_callers, &replay->caller_capacity,
                                            point->slot, sizeof *replay->net_callers);
    return !replay->out_of_memory;
}

static void put_site(struct replay *replay, const struct caller *caller, uint32_t worker,
                     struct parcel *parcel)
{
    if (replay->sites.recording)
        call_sites_put(&replay->sites, worker, parcel,
                       (struct call_site){caller->function, caller->site});
}

static void take_site(struct replay *replay, struct caller *caller, uint32_t worker,
                      struct delivery *delivery)
{
    struct call_site call;
    if (!replay->sites.recording)
        return;
    replay->out_of_memory |= !call_sites_take(&replay->sites, worker, delivery, &call);
    caller->function = call.function;
    caller->site = call.site;
}

static void on_pack(void *context, const struct point *point, uint32_t worker,
                    struct parcel *parcel)
{
    struct replay *replay = context;
    if ((parcel->out_of_memory |= replay->out_of_memory))
        return;
    put_site(replay, &point->caller, worker, parcel);
    if (point->stream != JOINED)
        return;
    PARCEL_PUT(parcel, replay->net_callers[point->slot]);
    put_site(replay, &replay->net_callers[point->slot], worker, parcel);
}

static void on_unpack(void *context, struct point *point, uint32_t worker,
                      struct delivery *delivery)
{
    struct replay *replay = context;
    struct caller caller;
    take_site(replay, &point->caller, worker, delivery);
    if (point->stream != JOINED)
        return;
    DELIVERY_TAKE(delivery, caller);
    take_site(replay, &caller, worker, delivery);
    if (reserve_caller(replay, point))
        replay->net_callers[point->slot] = caller;
}

static void on_join(void *context, const struct join *join)
{
    struct replay *replay = context;
    const double *arrival_ns = join->arrival->kept;
    double *latest_ns = join->latest->kept,
           *second_ns = join->runner_up ? join->runner_up->kept : NULL;
    if (!reserve_caller(replay, join->latest))
        return;
    /* Of equals, the lowest rank: the order of the arrivals must not tell. */
    if (join->first || arrival_ns[LINE_BEST] > latest_ns[LINE_BEST] ||
        (arrival_ns[LINE_BEST] == latest_ns[LINE_BEST] &&
         replay_net_caller(replay, join->arrival)->rank <
             replay->net_callers[join->latest->slot].rank)) {
        replay->net_callers[join->latest->slot] = *replay_net_caller(replay, join->arrival);
        tell_follow(replay, join->latest, join->arrival);
    }
    for (size_t line = 0; line < replay->scenario_count * LINE_COUNT; line++) {
        double ns = arrival_ns[line], former_ns = join->first ? -INFINITY : latest_ns[line];
        if (second_ns)
            second_ns[line] =
                join->first ? -INFINITY : later(second_ns[line], earlier(ns, former_ns));
        latest_ns[line] = later(former_ns, ns);
    }
}

static void on_handover(void *context, const struct handover *handover)
{
    struct replay *replay = context;
    for (size_t index = 0; index < replay->scenario_count && !replay->out_of_memory; index++) {
        const struct scenario *scenario = &replay->scenarios[index];
        const double *other_ns = POINT_LINES(handover->point, index);
        double *own_ns = POINT_LINES(handover->step->own, index);
        double work_ns = scenario_slowness(scenario, handover->step->rank) * handover->idle_ns;
        double lag_ns = handover->kind == HANDOVER_AFTER ? handover->lag_ns - work_ns : 0;
        if (!index && handover->kind != HANDOVER_PERHAPS &&
            other_ns[LINE_BEST] + lag_ns > own_ns[LINE_BEST])
            tell_follow(replay, handover->step->own, handover->point);
        add_hooks(replay, index, handover->step->rank, &handover->hooks, own_ns);
        FOR_EACH_LINE (line) {
            double waited_ns = later(own_ns[line], other_ns[line] + lag_ns);
            double worked_ns = own_ns[line] + work_ns;
            if (handover->kind != HANDOVER_PERHAPS)
                own_ns[line] = waited_ns;
            else if (line == LINE_BEST || scenario->probes)
                own_ns[line] = worked_ns;
            else
                own_ns[line] = (line == LINE_LOW ? earlier : later)(waited_ns, worked_ns);
        }
    }
}

static void on_note(void *context, const struct match_note *note)
{
    const struct replay *replay = context;
    for (const struct replay_observer *observer = replay->observer;
         observer && !replay->out_of_memory; observer = observer->next)
        if (observer->note)
            observer->note(observer->context, note);
}

static bool proceed(void *context, double done)
{
    const struct replay *replay = context;
    for (const struct replay_observer *observer = replay->observer; observer;
         observer = observer->next)
        if (observer->progress)
            observer->progress(observer->context, done);
    return !replay->out_of_memory;
}

static void end_rank(const struct replay *replay, uint32_t rank, const struct point *own)
{
    const struct matched_rank *matched = &replay->result->ranks[rank];
    for (size_t index = 0; index < replay->scenario_count; index++) {
        double *end_ns = replayed_end_ns(replay->result, index, rank);
        FOR_EACH_LINE (line)
            end_ns[line] =
                (own ? POINT_LINES(own, index)[line] : matched->start_ns) +
                scenario_slowness(&replay->scenarios[index], rank) * matched->last_work_ns;
        add_hooks(replay, index, rank, &matched->last_hooks, end_ns);
    }
}

static void on_end(void *replay, const struct step *step)
{
    end_rank(replay, step->rank, step->own);
}

static int share_result(struct replayed *result, const struct recording *recording,
                        struct error *error)
{
    uint64_t sums[] = {result->unobserved_transfers,
                       (uint64_t)earlier(result->doubtful_polls_ns, 1e18)};
    if (workers_sum(recording->workers, sums, 2, error))
        return -1;
    result->unobserved_transfers = sums[0];
    result->doubtful_polls_ns = (double)sums[1];
    return recording_share_ranks(recording, result->net_ends_ns,
                                 result->scenario_count * LINE_COUNT * sizeof(double), error);
}

static int run(struct replay *replay, struct recording *recording, struct error *error)
{
    const struct carrier carrier = {replay, on_pack, .unpack = on_unpack};
    struct match_observer observer = {replay,
                                      replay->scenario_count * LINE_COUNT,
                                      on_begin,
                                      on_handover,
                                      on_enter,
                                      on_join,
                                      .leave = replay_leave,
                                      .end = on_end,
                                      .proceed = proceed,
                                      .carriers = {&carrier}};
    if (replay->scenarios == &plain_scenario) {
        observer.enter = on_enter_plainly;
        observer.leave = replay_leave_plainly;
    }
    for (const struct replay_observer *other = replay->observer; other; other = other->next) {
        observer.note = other->note ? on_note : observer.note;
        if (other->enter && !replay->entry_observer)
            replay->entry_observer = other;
        if (other->carrier) {
            observer.carriers[1] = other->carrier;
            replay->sites.recording = recording;
        }
    }
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (recording->ranks[rank].stream_count > 1)
            observer.leave = on_leave_among_threads;
    if (match_run(recording, &replay->model->rules, &observer, replay->result->ranks,
                  &replay->result->counts, error))
        return -1;
    if (replay->out_of_memory)
        return error_set(error, "out of memory");
    for (uint32_t rank = 0; rank < recording->rank_count; rank++)
        if (!recording->ranks[rank].stream_count)
            end_rank(replay, rank, NULL);
    return recording->workers ? share_result(replay->result, recording, error) : 0;
}

struct replayed *replay_run(struct recording *recording, const struct model *model,
                            const struct scenario *scenarios, size_t scenario_count,
                            const struct replay_observer *observer, struct error *error)
{
    size_t count = scenarios ? scenario_count : 1, ranks = recording->rank_count;
    size_t lines_bytes = count * LINE_COUNT * sizeof(double);
    struct replay replay = {
        .model = model,
        .scenarios = scenarios ? scenarios : &plain_scenario,
        .scenario_count = count,
        .observer = observer,
        .result = calloc(1, sizeof *replay.result),
        .needed_ns = calloc(1, lines_bytes),
        .excuses = calloc(1, sizeof *replay.excuses + REMEMBERED_SITES * count),
        .after_ns = calloc(recording->stream_count + 1, lines_bytes),
        .owed_slowing_ns = calloc(recording->stream_count + 1, sizeof(double)),
        .link_free_ns = calloc(ranks, lines_bytes),
        .forced_wait_ns = calloc(recording->stream_count + 1, count * sizeof(double)),
    };
    struct replayed *result = replay.result;
    if (result)
        *result = (struct replayed){.rank_count = ranks,
                                    .scenario_count = count,
                                    .ranks = calloc(ranks, sizeof *result->ranks),
                                    .net_ends_ns = calloc(ranks, lines_bytes)};
    bool ready = result && result->ranks && result->net_ends_ns && replay.needed_ns &&
                 replay.excuses && replay.owed_slowing_ns && replay.after_ns &&
                 replay.link_free_ns && replay.forced_wait_ns;
    if (ready ? run(&replay, recording, error) : error_set(error, "out of memory")) {
        replayed_destroy(result);
        result = NULL;
    }
    call_sites_clear(&replay.sites);
    free(replay.net_callers);
    free(replay.needed_ns);
    free(replay.excuses);
    free(replay.after_ns);
    free(replay.owed_slowing_ns);
    free(replay.link_free_ns);
    free(replay.forced_wait_ns);
    return result;
}

void replayed_destroy(struct replayed *replayed)
{
    if (!replayed)
        return;
    free(replayed->ranks);
    free(replayed->net_ends_ns);
    free(replayed);
}

struct replayed_span replayed_span(const struct replayed *replayed, size_t scenario)
{
    struct replayed_span span = {NAN, NAN, {NAN, NAN, NAN}};
    for (size_t rank = 0; rank < replayed->rank_count; rank++) {
        if (isnan(replayed->ranks[rank].start_ns))
            continue;
        span.start_ns = fmin(span.start_ns, replayed->ranks[rank].start_ns);
        span.gross_end_ns = fmax(span.gross_end_ns, replayed->ranks[rank].end_ns);
        FOR_EACH_LINE (line)
            span.net_end_ns[line] =
                fmax(span.net_end_ns[line], replayed_end_ns(replayed, scenario, rank)[line]);
    }
    return span;
}
