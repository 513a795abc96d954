/* Gives the lanes their turns, in the order of gross time. */
#include "analysis/replay/heap.h"
#include "analysis/replay/messages.h"
#include "analysis/replay/turns.h"
#include "analysis/replay/unseen.h"
#include "core/files/table.h"

#include <stdlib.h>

enum {
    /* A first look at this many calls tells how long messages take before any is corrected. */
    SURVEY_CALLS = 200000,
    SURVEY_CALLS_A_LANE = 50,
    MANY_LANES = 16,
    CACHED_LANES = 512, /* the maps of more do not stay in the processor's cache */
    TURNS_BETWEEN_CHECKS = 1 << 14,
};

/* How long a receive waits for a send that should have come before it. */
#define LEAST_PATIENCE_NS 1000.0
#define STRAYING_CLOCK_NS 1e6 /* two clocks may stray this far from a straight line */
#define STRAYING_SHARE 200e-6 /* ... and this much of the run so far */

struct schedule {
    struct replay replay;
    struct turns turns;
    uint64_t calls, size_bytes;
    bool batched;
    struct error *error;
};

static void end_lane(struct replay *replay, struct lane *lane)
{
    if (lane->loop.count)
        polling_end_as_work(replay, lane);
    moment_join(&lane->state->joined, &lane->idle);
}

/* Goes on from the call in hand to one whose entry must take its turn. 0 at the lane's end. */
static inline int run_on(struct schedule *schedule, struct lane *lane, bool in_hand,
                         double *gross_ns)
{
    struct replay *replay = &schedule->replay;
    const struct call *call = &lane->call;
    for (;; in_hand = false) {
        int found = in_hand ? 1
                    : schedule->batched
                        ? batch_next_call(&lane->batch, lane->stream, &lane->call, schedule->error)
                        : stream_next_call(lane->stream, &lane->call, schedule->error);
        if (found <= 0) {
            end_lane(replay, lane);
            return found;
        }
        schedule->calls++;
        replay->gaps |= replay->recording->dependencies_missing; /* found in reading */
        lane->calls += call->count;
        lane->probes_ns += call_before_ns(call) + call_after_ns(call);
        uint32_t flags = call->operations->flags;
        if ((flags & OPERATION_EMPTY) || call->count > 1) {
            replay->counts.ungauged_calls += flags & OPERATION_UNGAUGED ? call->count : 0;
            polling_add(replay, lane);
            continue;
        }
        if (lane->loop.count || lane->loop.doubtful_ns > 0)
            polling_end(replay, lane);
        if (lane->state->threaded) {
            lane->shift_ns = lane->state->shift_ns;
            *gross_ns = call->enter_ns + lane->shift_ns;
            return 1;
        }
        call_begin(replay, lane);
        if (call->operations->action != ACTION_LOCAL || call->operation_count > 1) {
            *gross_ns = lane->entry.gross_ns;
            return 1;
        }
        call_pass(replay, lane);
    }
}

static inline int take_turn(struct schedule *schedule, struct lane *lane, double *gross_ns)
{
    struct replay *replay = &schedule->replay;
    bool starting = lane->phase == LANE_STARTING, threaded = lane->state->threaded;
    if (lane->phase == LANE_ENTERING) {
        if (threaded)
            call_begin(replay, lane);
        bool has_needs = call_enter(replay, lane);
        if (threaded || (has_needs && !call_is_settled(lane))) {
            lane->phase = LANE_LEAVING;
            *gross_ns = lane_leave_ns(lane);
            return 1;
        }
        if (has_needs)
            call_leave(replay, lane);
        else
            call_pass(replay, lane);
    } else if (starting) {
        threads_start_lane(lane);
    } else if (!call_leave(replay, lane)) {
        *gross_ns = lane_leave_ns(lane) + lane->overdue_ns;
        return 1;
    } else if (threaded) {
        lane->state->last_exit = lane->idle;
    }
    lane->phase = LANE_ENTERING;
    return run_on(schedule, lane, starting, gross_ns);
}

static void give_up(struct replay *replay)
{
    requests_give_up(replay);
    windows_give_up(replay);
    messages_give_up(replay);
    collectives_give_up(replay);
}

static void set_patience(struct replay *replay, double now_ns)
{
    /* Where calls are missing, a late send is more likely the next one than a clock's fault. */
    replay->patience_ns = LEAST_PATIENCE_NS + 2 * replay->clock_error_ns;
    if (replay->clock_error_ns != 0 && !replay->gaps)
        replay->patience_ns += STRAYING_CLOCK_NS + STRAYING_SHARE * later(now_ns, 0);
}

static void report_progress(const struct schedule *schedule)
{
    const struct replay *replay = &schedule->replay;
    if (!replay->observer->progress)
        return;
    uint64_t read_bytes = 0;
    for (size_t index = 0; index < replay->recording->stream_count; index++)
        read_bytes += stream_position_bytes(replay->lanes[index].stream);
    replay->observer->progress(replay->observer->context,
                               (double)read_bytes / (double)(schedule->size_bytes + 1));
}

static int run_lanes(struct schedule *schedule, uint64_t most_calls)
{
    struct replay *replay = &schedule->replay;
    struct turns *turns = &schedule->turns;
    size_t progress_turns = TURNS_BETWEEN_CHECKS + 64 * turns->later.count, since_progress = 0;
    while (turns->next_count && schedule->calls < most_calls && !replay->out_of_memory) {
        struct turn turn = turns_take(turns);
        if (replay->clock_error_ns != 0)
            set_patience(replay, turn.gross_ns);
        int going = take_turn(schedule, turn.lane, &turn.gross_ns);
        if (going < 0)
            return -1;
        if (going)
            turns_return(turns, turn);
        else
            turns_top_up(turns);
        if (turns->later.count > CACHED_LANES)
            turns_look_ahead(turns, replay);
        if (replay->message_pool.in_use + replay->request_pool.in_use + replay->meeting_weight +
                replay->epochs.count + replay->locks.count >
            replay->most_in_flight) {
            replay->counts.overflows++;
            replay->gaps = true;
            give_up(replay);
            /* What the calls under way still hold does not count against the next limit. */
            replay->most_in_flight =
                REPLAY_MAX_IN_FLIGHT + replay->message_pool.in_use + replay->meeting_weight;
        }
        if (++since_progress == progress_turns) {
            since_progress = 0;
            report_progress(schedule);
        }
    }
    return replay->out_of_memory ? error_set(schedule->error, "out of memory") : 0;
}

static double slowness_of(const struct replay *replay, size_t rank)
{
    return replay->change && replay->change->slowness ? replay->change->slowness[rank] : 1;
}

static int open_lane(struct schedule *schedule, size_t index, struct replayed_rank *ranks)
{
    struct replay *replay = &schedule->replay;
    const struct stream_info *info = &replay->recording->streams[index];
    struct lane *lane = &replay->lanes[index];
    lane->index = (uint32_t)index;
    lane->rank = info->rank;
    lane->state = &replay->ranks[info->rank];
    lane->slowness = slowness_of(replay, info->rank);
    lane->stream = stream_open(replay->recording, index, schedule->error);
    int found = lane->stream ? stream_next_call(lane->stream, &lane->call, schedule->error) : -1;
    schedule->size_bytes += info->size_bytes;
    replay->gaps |= info->lost_start || (info->flags & BEGIN_FILTERED);
    if (found <= 0)
        return found;
    struct replayed_rank *rank = &ranks[info->rank];
    double first_ns = lane->call.probe_enter_ns;
    rank->start_ns = fmin(rank->start_ns, first_ns);
    if (info->lost_start) {
        lane->state->kept_from_ns = later(lane->state->kept_from_ns, first_ns);
        rank->lost_ns = later(rank->lost_ns, first_ns - rank->start_ns);
    }
    tournament_enter(&schedule->turns.later, (struct turn){first_ns, lane});
    return 0;
}

static int open_lanes(struct schedule *schedule, struct replayed_rank *ranks)
{
    struct replay *replay = &schedule->replay;
    const struct recording *recording = replay->recording;
    replay->ranks = calloc(recording->rank_count, sizeof *replay->ranks);
    replay->lanes = calloc(recording->stream_count + 1, sizeof *replay->lanes);
    if (!replay->ranks || !replay->lanes ||
        !tournament_create(&schedule->turns.later, recording->stream_count))
        return error_set(schedule->error, "out of memory");
    replay->gaps = recording->dependencies_missing;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        replay->ranks[rank] = (struct rank_state){.info = info,
                                                  .host = info->host,
                                                  .entered = MOMENT_NEVER,
                                                  .left_ns = -INFINITY,
                                                  .threaded = info->stream_count > 1,
                                                  .resumed_ns = -INFINITY,
                                                  .kept_from_ns = -INFINITY,
                                                  .joined = MOMENT_NEVER};
        replay->clock_error_ns = later(replay->clock_error_ns, info->clock_error_ns);
        replay->gaps |= !info->present || info->fault;
        replay->several_hosts |= info->present && info->host != recording->ranks->host;
        ranks[rank] =
            (struct replayed_rank){.start_ns = info->start.left ? info->start.leave_ns : NAN};
    }
    for (size_t index = 0; index < recording->stream_count; index++)
        if (open_lane(schedule, index, ranks))
            return -1;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        double ns = ranks[rank].start_ns;
        replay->ranks[rank].last_exit = (struct moment){ns, {ns, ns, ns}, .rank = (uint32_t)rank};
    }
    turns_start(&schedule->turns);
    set_patience(replay, 0);
    return 0;
}

/* A rank enters MPI_Finalize once all its threads have ended. */
static void end_rank(const struct rank_state *state, double slowness, struct replayed_rank *rank)
{
    rank->stalled_ns = state->stalled_ns;
    rank->stalls = state->stalls;
    rank->end = state->first_lane ? state->joined : state->last_exit;
    if (!state->info->stop.entered)
        return;
    double rest_ns = later(state->info->stop.enter_ns + state->shift_ns - rank->end.gross_ns, 0);
    rank->end.gross_ns += rest_ns;
    for (int line = 0; line < LINE_COUNT; line++)
        rank->end.net_ns[line] += slowness * rest_ns;
}

static void close_lanes(struct schedule *schedule)
{
    struct replay *replay = &schedule->replay;
    for (size_t index = 0; replay->lanes && index < replay->recording->stream_count; index++) {
        struct lane *lane = &replay->lanes[index];
        for (size_t need = 0; need < lane->need_count; need++)
            if (lane->needs[need].kind == NEED_COLLECTIVE)
                collective_release(replay, lane->needs[need].attendance);
        stream_close(lane->stream);
        free(lane->batch.bytes);
        free(lane->needs);
        free(lane->loop.sites);
    }
    pool_clear(&replay->message_pool);
    pool_clear(&replay->request_pool);
    pool_clear(&replay->attendance_pool);
    free(replay->completions);
    free(replay->ranks);
    free(replay->lanes);
    tournament_destroy(&schedule->turns.later);
}

static int run_pass(struct replay setting, uint64_t most_calls, struct replayed_rank *ranks,
                    struct replay_counts *counts, struct error *error)
{
    struct schedule schedule = {.replay = setting, .error = error};
    struct replay *replay = &schedule.replay;
    schedule.batched = replay->recording->stream_count > MANY_LANES;
    int result = open_lanes(&schedule, ranks) || run_lanes(&schedule, most_calls) ? -1 : 0;
    give_up(replay);
    for (size_t rank = 0; !result && rank < replay->recording->rank_count; rank++)
        end_rank(&replay->ranks[rank], slowness_of(replay, rank), &ranks[rank]);
    for (size_t index = 0; !result && index < replay->recording->stream_count; index++) {
        const struct lane *lane = &replay->lanes[index];
        ranks[lane->rank].calls += lane->calls;
        ranks[lane->rank].probes_ns += lane->probes_ns;
    }
    *counts = replay->counts;
    counts->calls_missing = replay->gaps || replay->recording->dependencies_missing;
    close_lanes(&schedule);
    return result;
}

static double cold_probe_ns(const struct recording *recording, const struct table *table)
{
    struct error ignored;
    const struct table_monitor *monitor =
        table ? table_find_monitor(table, recording->monitor, &ignored) : NULL;
    unsigned ranks = (unsigned)recording->rank_count;
    struct table_cost warm, cold;
    if (!monitor || !table_cost(monitor, "MPI_Send", ranks, 8, TABLE_WARM, &warm) ||
        !table_cost(monitor, "MPI_Send", ranks, 8, TABLE_COLD, &cold) ||
        cold.match != TABLE_MEASURED)
        return COLD_PROBE_NS;
    return fmax(fmax(cold.total_ns.high, cold.total_ns.value) - warm.total_ns.value, 0);
}

struct replayed_span replay_span(const struct replayed_rank *ranks, size_t rank_count)
{
    struct replayed_span span = {NAN, NAN, {NAN, NAN, NAN}};
    for (const struct replayed_rank *rank = ranks; rank < ranks + rank_count; rank++) {
        if (isnan(rank->start_ns))
            continue;
        span.start_ns = fmin(span.start_ns, rank->start_ns);
        span.gross_end_ns = fmax(span.gross_end_ns, rank->end.gross_ns);
        for (int line = 0; line < LINE_COUNT; line++)
            span.net_end_ns[line] = fmax(span.net_end_ns[line], rank->end.net_ns[line]);
    }
    return span;
}

int replay_run(struct recording *recording, const struct table *table,
               const struct replay_observer *observer, struct replayed_rank *ranks,
               struct replay_counts *counts, struct error *error)
{
    return replay_run_changed(recording, table, NULL, observer, ranks, counts, error);
}

int replay_run_changed(struct recording *recording, const struct table *table,
                       const struct replay_change *change, const struct replay_observer *observer,
                       struct replayed_rank *ranks, struct replay_counts *counts,
                       struct error *error)
{
    static const struct replay_observer nobody;
    heap_prepare(recording->stream_count);
    struct network network;
    network_start(&network, recording, table);
    struct replay setting = {recording, &nobody, &network,
                             .cold_probe_ns = cold_probe_ns(recording, table),
                             .most_in_flight = REPLAY_MAX_IN_FLIGHT};
    int result = run_pass(setting, SURVEY_CALLS + SURVEY_CALLS_A_LANE * recording->stream_count,
                          ranks, counts, error);
    setting.observer = observer ? observer : &nobody;
    setting.change = change;
    if (!result)
        result = run_pass(setting, UINT64_MAX, ranks, counts, error);
    if (!result && setting.observer->end)
        setting.observer->end(setting.observer->context, ranks);
    network_stop(&network);
    return result;
}
