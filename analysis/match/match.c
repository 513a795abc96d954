/* Begins and ends a pass over the recording. */
#include "analysis/match/past.h"
#include "analysis/match/requests.h"
#include "analysis/match/schedule.h"
#include "analysis/match/tournament.h"
#include "analysis/recording/sharing.h"

#include <stdlib.h>

enum {
    RECORDS_BETWEEN_CHECKS = 1 << 14,
    RECORDS_A_THREAD = 64, /* more between checks, since each looks at every thread */
};

static void give_up(struct matcher *matcher)
{
    requests_give_up(matcher);
    windows_give_up(matcher);
    messages_give_up(matcher);
    meetings_give_up(matcher);
}

size_t matcher_in_flight(const struct matcher *matcher)
{
    return matcher->message_pool.in_use + matcher->request_pool.in_use + matcher->meeting_weight +
           matcher->epochs.count + matcher->locks.count;
}

void schedule_check(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    if (matcher->in_order && matcher_in_flight(matcher) > schedule->most_in_flight) {
        matcher->counts.overflows++;
        matcher->counts.calls_missing = true;
        give_up(matcher);
        /* What the calls under way still hold does not count against the next limit. */
        schedule->most_in_flight = MATCH_MAX_IN_FLIGHT + matcher_in_flight(matcher);
    }
    size_t count = matcher->recording->stream_count;
    schedule->next_check = schedule->records + RECORDS_BETWEEN_CHECKS + RECORDS_A_THREAD * count;
    uint64_t read_bytes = 0;
    for (size_t index = 0; index < count; index++)
        if (matcher_owns(matcher, matcher->recording->streams[index].rank))
            read_bytes += stream_position_bytes(matcher->threads[index].stream);
    schedule->stopped =
        matcher->observer.proceed &&
        !matcher->observer.proceed(matcher->observer.context,
                                   (double)read_bytes / (double)(schedule->size_bytes + 1));
}

/* `moment` gets that of its first turn. */
static int open_thread(struct schedule *schedule, size_t index, uint64_t *moment)
{
    struct matcher *matcher = &schedule->matcher;
    const struct stream_info *info = &matcher->recording->streams[index];
    struct thread *thread = &matcher->threads[index];
    thread->step = (struct step){(uint32_t)index, info->rank, .call = &thread->call};
    thread->state = &matcher->ranks[info->rank];
    thread->is_sampled = info->sample_stream;
    thread->stream = stream_open(matcher->recording, index, schedule->error);
    int found =
        thread->stream ? stream_next_call(thread->stream, &thread->call, schedule->error) : -1;
    schedule->size_bytes += info->size_bytes;
    *moment = MOMENT_NEVER;
    if (found <= 0)
        return found;
    struct matched_rank *rank = &matcher->results[info->rank];
    double first_ns = thread->call.probe_enter_ns;
    rank->start_ns = fmin(rank->start_ns, first_ns);
    if (info->lost_start) {
        thread->state->kept_from_ns = later(thread->state->kept_from_ns, first_ns);
        rank->lost_ns = later(rank->lost_ns, first_ns - rank->start_ns);
    }
    *moment = moment_of_entry(first_ns);
    return 0;
}

static int begin_thread(struct schedule *schedule, size_t index)
{
    struct matcher *matcher = &schedule->matcher;
    struct thread *thread = &matcher->threads[index];
    thread->idle_ns = matcher->results[thread->step.rank].start_ns;
    thread->step.own = pool_take(&matcher->point_pool, matcher->point_bytes);
    if (!thread->step.own)
        return error_set(schedule->error, "out of memory");
    *thread->step.own = (struct point){.slot = point_own_slot(index), .holders = 1};
    if (matcher->observer.begin)
        matcher->observer.begin(matcher->observer.context, &thread->step);
    return 0;
}

/* `moments` has room for each of its threads. */
static int open_rank(struct schedule *schedule, uint32_t rank, uint64_t *moments)
{
    struct matcher *matcher = &schedule->matcher;
    const struct rank_info *info = &matcher->recording->ranks[rank];
    struct rank_state *state = &matcher->ranks[rank];
    *state = (struct rank_state){.left_ns = -INFINITY,
                                 .progressed_ns = -INFINITY,
                                 .threaded = info->stream_count > 1,
                                 .resumed_ns = -INFINITY,
                                 .kept_from_ns = -INFINITY};
    if (!info->stream_count)
        return 0;
    schedule->own_ranks[schedule->own_count++] = rank;
    for (size_t index = 0; index < info->stream_count; index++)
        if (open_thread(schedule, info->first_stream + index, &moments[index]))
            return -1;
    for (size_t index = 0; index < info->stream_count; index++)
        if (begin_thread(schedule, info->first_stream + index))
            return -1;
    if (state->threaded && !(state->threads = tournament_create(moments, info->stream_count)))
        return error_set(schedule->error, "out of memory");
    struct contender first =
        state->threaded ? tournament_champion(state->threads) : (struct contender){*moments, 0};
    state->thread = &matcher->threads[info->first_stream + first.seat];
    matcher->turns[rank] = first.moment;
    return 0;
}

static void describe_run(struct matcher *matcher)
{
    const struct recording *recording = matcher->recording;
    matcher->counts.calls_missing = recording->dependencies_missing;
    for (uint32_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        matcher->peers[rank] = (struct peer){info->host, info->worker, info->stream_count > 1};
        matcher->turns[rank] = MOMENT_NEVER;
        matcher->clock_error_ns = later(matcher->clock_error_ns, info->clock_error_ns);
        matcher->counts.calls_missing |= !info->present || info->fault;
        matcher->several_hosts |= info->present && info->host != recording->ranks->host;
        matcher->results[rank] =
            (struct matched_rank){.start_ns = info->start.left ? info->start.leave_ns : NAN};
    }
    for (size_t index = 0; index < recording->stream_count; index++) {
        const struct stream_info *info = &recording->streams[index];
        matcher->counts.calls_missing |= info->lost_start || (info->flags & BEGIN_FILTERED);
        if (info->lost_start)
            matcher_need_order(matcher, "a ring overwrote the first calls");
    }
}

/* It begins a cache line. `block` gets what is to be freed. */
static void *create_array(size_t count, size_t item_bytes, void **block)
{
    char *bytes = *block = calloc(count * item_bytes + CACHE_LINE_BYTES, 1);
    return bytes ? bytes + -(uintptr_t)bytes % CACHE_LINE_BYTES : NULL;
}

static int open_ranks(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    const struct recording *recording = matcher->recording;
    size_t ranks = recording->rank_count, streams = recording->stream_count;
    while (matcher->ready.mask < ranks)
        matcher->ready.mask = 2 * matcher->ready.mask + 1;
    matcher->peers = calloc(ranks, sizeof *matcher->peers);
    matcher->ranks = create_array(ranks, sizeof *matcher->ranks, &schedule->rank_block);
    matcher->threads = create_array(streams, sizeof *matcher->threads, &schedule->thread_block);
    matcher->turns = calloc(ranks, sizeof *matcher->turns);
    matcher->awaited = calloc(ranks, sizeof *matcher->awaited);
    matcher->ready.ranks = calloc(matcher->ready.mask + 1, sizeof *matcher->ready.ranks);
    schedule->own_ranks = calloc(ranks, sizeof *schedule->own_ranks);
    uint64_t *moments = calloc(streams + 1, sizeof *moments);
    bool created = matcher->peers && matcher->ranks && matcher->threads && matcher->turns &&
                   matcher->awaited && matcher->ready.ranks && schedule->own_ranks && moments;
    int result = created ? 0 : error_set(schedule->error, "out of memory");
    if (created)
        describe_run(matcher);
    for (uint32_t rank = 0; !result && rank < ranks && !matcher->needs_order; rank++)
        if (matcher_owns(matcher, rank))
            result = open_rank(schedule, rank, moments);
    free(moments);
    return result;
}

static void end_rank(struct matcher *matcher, size_t number)
{
    const struct rank_info *info = &matcher->recording->ranks[number];
    struct rank_state *state = &matcher->ranks[number];
    struct matched_rank *rank = &matcher->results[number];
    struct thread *threads = &matcher->threads[info->stream_count ? info->first_stream : 0];
    for (size_t index = 0; index < info->stream_count; index++) {
        rank->calls += threads[index].calls;
        threads[index].call.hooks = stream_last_hooks(threads[index].stream);
        rank->probes_ns += threads[index].probes_ns + threads[index].call.hooks.tare_ns;
    }
    threads_end(matcher, state, threads, info->stop.enter_ns + state->shift_ns);
    rank->end_ns = info->stream_count ? threads->idle_ns : rank->start_ns;
    if (info->stop.entered)
        rank->last_work_ns = later(info->stop.enter_ns + state->shift_ns - rank->end_ns, 0);
    rank->end_ns += rank->last_work_ns;
    if (info->stream_count)
        rank->last_hooks = threads->call.hooks;
    rank->last_hooks.tare_ns = earlier(rank->last_hooks.tare_ns, rank->last_work_ns);
    rank->last_work_ns -= rank->last_hooks.tare_ns;
    if (info->stream_count && matcher->observer.end)
        matcher->observer.end(matcher->observer.context, &threads->step);
}

static void close_ranks(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    for (size_t at = 0; at < schedule->own_count; at++) {
        const struct rank_info *info = &matcher->recording->ranks[schedule->own_ranks[at]];
        free(matcher->ranks[schedule->own_ranks[at]].questions);
        free(matcher->ranks[schedule->own_ranks[at]].threads);
        for (size_t index = 0; index < info->stream_count; index++) {
            struct thread *thread = &matcher->threads[info->first_stream + index];
            needs_drop(matcher, thread);
            stream_close(thread->stream);
            scout_destroy(thread->scout);
            free(thread->needs);
            free(thread->loop.polling.sites);
        }
    }
    past_clear(&matcher->past);
    map_clear(&matcher->rosters, free);
    pool_clear(&matcher->sighting_pool);
    pool_clear(&matcher->point_pool);
    pool_clear(&matcher->message_pool);
    pool_clear(&matcher->request_pool);
    pool_clear(&matcher->participant_pool);
    free(matcher->edges);
    free(matcher->messages);
    free(matcher->completions);
    free(matcher->peers);
    free(matcher->turns);
    free(matcher->awaited);
    free(matcher->ready.ranks);
    free(schedule->own_ranks);
    free(schedule->rank_block);
    free(schedule->thread_block);
}

/* So that none straddles more cache lines than it must. */
static size_t point_bytes(size_t kept_count)
{
    size_t unit_bytes = CACHE_LINE_BYTES / 2;
    return (sizeof(struct point) + kept_count * sizeof(double) + unit_bytes - 1) / unit_bytes *
           unit_bytes;
}

static void add_counts(struct match_counts *sum, const struct match_counts *counts)
{
    sum->messages += counts->messages;
    sum->unmatched += counts->unmatched;
    sum->collectives += counts->collectives;
    sum->unmatched_collectives += counts->unmatched_collectives;
    sum->mismatched += counts->mismatched;
    sum->guessed += counts->guessed;
    sum->threaded_guesses += counts->threaded_guesses;
    sum->ungauged_calls += counts->ungauged_calls;
    sum->pauses += counts->pauses;
    sum->overflows += counts->overflows;
    sum->unseen_handovers += counts->unseen_handovers;
    sum->repairs += counts->repairs;
    sum->unexplained_repairs += counts->unexplained_repairs;
    sum->largest_repair_ns = later(sum->largest_repair_ns, counts->largest_repair_ns);
    sum->calls_missing |= counts->calls_missing;
}

static int share_results(struct matcher *matcher, struct error *error)
{
    struct recording *recording = matcher->recording;
    struct workers *workers = recording->workers;
    if (recording_end_pass(recording, error))
        return -1;
    PARCEL_PUT(&workers->common, matcher->counts);
    if (workers_share(workers, error))
        return -1;
    matcher->counts = (struct match_counts){0};
    for (uint32_t worker = 0; worker < workers->count; worker++) {
        struct match_counts counts;
        DELIVERY_TAKE(&workers->incoming[worker], counts);
        add_counts(&matcher->counts, &counts);
    }
    return recording_share_ranks(recording, matcher->results, sizeof *matcher->results, error);
}

static int take_turns(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    if (open_ranks(schedule) ||
        (matcher->in_order ? turns_take_in_order(schedule) : rounds_run(schedule)))
        return -1;
    if (matcher->needs_order)
        return recording_need_order(matcher->recording, matcher->needs_order, schedule->error);
    /* Only running out of memory makes one worker's observer stop. */
    if (matcher->out_of_memory || (schedule->stopped && matcher->recording->workers))
        return error_set(schedule->error, "out of memory");
    return 0;
}

int match_run(struct recording *recording, const struct match_rules *rules,
              const struct match_observer *observer, struct matched_rank *ranks,
              struct match_counts *counts, struct error *error)
{
    const struct workers *workers = recording->workers;
    if (workers && observer->note)
        return recording_need_order(recording, "this analysis follows every request", error);
    struct schedule schedule = {.matcher = {recording, *rules, *observer, .results = ranks,
                                            .in_order = observer->note || !recording->runs_freely,
                                            .point_bytes = point_bytes(observer->kept_count),
                                            .slot_count = (uint32_t)recording->stream_count,
                                            .worker = workers ? workers->own : 0,
                                            .worker_count = workers ? workers->count : 1},
                                .next_check = RECORDS_BETWEEN_CHECKS,
                                .most_in_flight = MATCH_MAX_IN_FLIGHT,
                                .last_moment = observer->until_ns != 0
                                                   ? moment_of_exit(observer->until_ns)
                                                   : MOMENT_NEVER - 1,
                                .error = error};
    struct matcher *matcher = &schedule.matcher;
    int result = take_turns(&schedule);
    matcher->ended = true;
    if (matcher->ranks) {
        give_up(matcher);
        for (uint32_t rank = 0; !result && rank < recording->rank_count; rank++)
            if (matcher_owns(matcher, rank))
                end_rank(matcher, rank);
    }
    close_ranks(&schedule);
    if (!result && workers)
        result = share_results(matcher, error);
    *counts = matcher->counts;
    counts->calls_missing |= recording->dependencies_missing;
    return result;
}
