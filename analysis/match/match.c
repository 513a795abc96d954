/* Gives the threads their turns, in the order of gross time. */
#include "analysis/match/requests.h"
#include "analysis/match/turns.h"

#include <stdlib.h>

enum {
    MANY_THREADS = 16,
    CACHED_THREADS = 512, /* the maps of more do not stay in the processor's cache */
    RECORDS_BETWEEN_CHECKS = 1 << 14,
    RECORDS_A_THREAD = 8, /* more between checks, since each looks at every thread */
};

struct schedule {
    struct matcher matcher;
    struct turns turns;
    uint64_t records, next_check, size_bytes;
    size_t most_in_flight;
    bool batched, stopped;
    struct error *error;
};

static inline int read_call(struct schedule *schedule, struct thread *thread)
{
    return schedule->batched
               ? batch_next_call(&thread->batch, thread->stream, &thread->call, schedule->error)
               : stream_next_call(thread->stream, &thread->call, schedule->error);
}

static void end_thread(struct matcher *matcher, struct thread *thread)
{
    if (thread->polled)
        polling_end(matcher, thread, false);
    if (thread->step.exit)
        point_join(matcher, &thread->state->joined, NULL, thread->step.exit);
}

static void give_up(struct matcher *matcher)
{
    requests_give_up(matcher);
    windows_give_up(matcher);
    messages_give_up(matcher);
    collectives_give_up(matcher);
}

static size_t in_flight(const struct matcher *matcher)
{
    return matcher->message_pool.in_use + matcher->request_pool.in_use + matcher->meeting_weight +
           matcher->epochs.count + matcher->locks.count;
}

static void check(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    if (in_flight(matcher) > schedule->most_in_flight) {
        matcher->counts.overflows++;
        matcher->counts.calls_missing = true;
        give_up(matcher);
        /* What the calls under way still hold does not count against the next limit. */
        schedule->most_in_flight = MATCH_MAX_IN_FLIGHT + in_flight(matcher);
    }
    size_t count = matcher->recording->stream_count;
    schedule->next_check = schedule->records + RECORDS_BETWEEN_CHECKS + RECORDS_A_THREAD * count;
    uint64_t read_bytes = 0;
    for (size_t index = 0; index < count; index++)
        read_bytes += stream_position_bytes(matcher->threads[index].stream);
    schedule->stopped =
        matcher->observer.proceed &&
        !matcher->observer.proceed(matcher->observer.context, schedule->records,
                                   (double)read_bytes / (double)(schedule->size_bytes + 1));
}

/* Goes on from the call in hand to one whose entry must take its turn. 0 at the thread's end. */
static inline int run_on(struct schedule *schedule, struct thread *thread, bool in_hand,
                         double *gross_ns)
{
    struct matcher *matcher = &schedule->matcher;
    const struct call *call = &thread->call;
    for (;; in_hand = false) {
        if (thread->step.polling)
            polling_forget(thread);
        int found = in_hand ? 1 : read_call(schedule, thread);
        if (found <= 0) {
            end_thread(matcher, thread);
            return found;
        }
        if (++schedule->records == schedule->next_check) {
            check(schedule);
            if (schedule->stopped)
                return 0;
        }
        matcher->counts.calls_missing |= matcher->recording->dependencies_missing;
        thread->records++;
        thread->calls += call->count;
        thread->probes_ns += call->hooks.tare_ns + call_before_ns(call) + call_after_ns(call);
        if (call->operations->flags & OPERATION_UNGAUGED)
            matcher->counts.ungauged_calls += call->count;
        if (call_polls_in_vain(call)) {
            polling_add(matcher, thread);
            continue;
        }
        if (thread->polled)
            polling_end(matcher, thread, true);
        if (thread->state->threaded) {
            thread->step.shift_ns = thread->state->shift_ns;
            *gross_ns = call->enter_ns + thread->step.shift_ns;
            return 1;
        }
        if (!call_begin(matcher, thread))
            return 0;
        if (call->operations->action != ACTION_LOCAL || call->operation_count > 1) {
            *gross_ns = thread_enter_ns(thread);
            return 1;
        }
        call_enter(matcher, thread);
        call_pass(matcher, thread);
    }
}

static inline int take_turn(struct schedule *schedule, struct thread *thread, double *gross_ns)
{
    struct matcher *matcher = &schedule->matcher;
    bool starting = thread->phase == THREAD_STARTING, threaded = thread->state->threaded;
    if (thread->phase == THREAD_ENTERING) {
        if (threaded)
            threads_resume(matcher, thread);
        if (threaded && !call_begin(matcher, thread))
            return 0;
        if (!call_enter(matcher, thread) || threaded) {
            thread->phase = THREAD_LEAVING;
            *gross_ns = thread_leave_ns(thread);
            return 1;
        }
        if (thread->need_count)
            call_leave(matcher, thread);
        else
            call_pass(matcher, thread);
    } else if (starting) {
        threads_start(matcher, thread);
    } else if (call_must_wait(matcher, thread)) {
        *gross_ns = thread_leave_ns(thread) + thread->step.overdue_ns;
        return 1;
    } else {
        call_leave(matcher, thread);
        if (thread->step.exit)
            point_replace(matcher, &thread->state->last_exit, thread->step.exit);
    }
    thread->phase = THREAD_ENTERING;
    return run_on(schedule, thread, starting, gross_ns);
}

/* How long a receive waits for a send that should have come before it. */
static void set_patience(struct matcher *matcher, double now_ns)
{
    const struct match_rules *rules = &matcher->rules;
    matcher->patience_ns = rules->least_patience_ns + 2 * matcher->clock_error_ns;
    /* Where calls are missing, a late send is more likely the next one than a clock's fault. */
    if (matcher->clock_error_ns != 0 && !matcher->counts.calls_missing)
        matcher->patience_ns += rules->straying_clock_ns + rules->straying_share * later(now_ns, 0);
}

static int run_threads(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    struct turns *turns = &schedule->turns;
    while (turns->next_count && !schedule->stopped && !matcher->out_of_memory) {
        struct turn turn = turns_take(turns);
        if (matcher->clock_error_ns != 0)
            set_patience(matcher, turn.gross_ns);
        double until_ns = turns->next_count ? turns_at(turns, 0)->gross_ns : INFINITY;
        int going;
        do
            going = take_turn(schedule, turn.thread, &turn.gross_ns);
        while (going > 0 && turn.gross_ns < until_ns && !matcher->out_of_memory);
        if (going < 0)
            return -1;
        if (going)
            turns_return(turns, turn);
        else
            turns_top_up(turns);
        if (turns->later.count > CACHED_THREADS)
            turns_look_ahead(turns, matcher);
    }
    return matcher->out_of_memory ? error_set(schedule->error, "out of memory") : 0;
}

static int open_thread(struct schedule *schedule, size_t index)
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
    matcher->counts.calls_missing |= info->lost_start || (info->flags & BEGIN_FILTERED);
    if (found <= 0)
        return found;
    struct matched_rank *rank = &matcher->results[info->rank];
    double first_ns = thread->call.probe_enter_ns;
    rank->start_ns = fmin(rank->start_ns, first_ns);
    if (info->lost_start) {
        thread->state->kept_from_ns = later(thread->state->kept_from_ns, first_ns);
        rank->lost_ns = later(rank->lost_ns, first_ns - rank->start_ns);
    }
    tournament_enter(&schedule->turns.later, (struct turn){first_ns, thread});
    return 0;
}

static int open_threads(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    const struct recording *recording = matcher->recording;
    matcher->ranks = calloc(recording->rank_count, sizeof *matcher->ranks);
    matcher->threads = calloc(recording->stream_count + 1, sizeof *matcher->threads);
    if (!matcher->ranks || !matcher->threads ||
        !tournament_create(&schedule->turns.later, recording->stream_count))
        return error_set(schedule->error, "out of memory");
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        matcher->ranks[rank] = (struct rank_state){.host = info->host,
                                                   .left_ns = -INFINITY,
                                                   .progressed_ns = -INFINITY,
                                                   .threaded = info->stream_count > 1,
                                                   .resumed_ns = -INFINITY,
                                                   .kept_from_ns = -INFINITY};
        matcher->clock_error_ns = later(matcher->clock_error_ns, info->clock_error_ns);
        matcher->counts.calls_missing |= !info->present || info->fault;
        matcher->several_hosts |= info->present && info->host != recording->ranks->host;
        matcher->results[rank] =
            (struct matched_rank){.start_ns = info->start.left ? info->start.leave_ns : NAN};
    }
    for (size_t index = 0; index < recording->stream_count; index++)
        if (open_thread(schedule, index))
            return -1;
    for (size_t index = 0; index < recording->stream_count; index++) {
        struct thread *thread = &matcher->threads[index];
        thread->idle_ns = matcher->results[thread->step.rank].start_ns;
        if (!(thread->step.own = point_create(matcher)))
            return error_set(schedule->error, "out of memory");
        if (matcher->observer.begin)
            matcher->observer.begin(matcher->observer.context, &thread->step);
    }
    turns_start(&schedule->turns);
    set_patience(matcher, 0);
    return 0;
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

static void close_threads(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    for (size_t index = 0; matcher->threads && index < matcher->recording->stream_count; index++) {
        struct thread *thread = &matcher->threads[index];
        for (size_t need = 0; need < thread->need_count; need++)
            if (thread->needs[need].kind == NEED_COLLECTIVE)
                collective_release(matcher, thread->needs[need].participant);
        stream_close(thread->stream);
        scout_destroy(thread->scout);
        free(thread->batch.bytes);
        free(thread->needs);
        free(thread->loop.polling.sites);
    }
    pool_clear(&matcher->point_pool);
    pool_clear(&matcher->message_pool);
    pool_clear(&matcher->request_pool);
    pool_clear(&matcher->participant_pool);
    free(matcher->edges);
    free(matcher->messages);
    free(matcher->completions);
    free(matcher->ranks);
    free(matcher->threads);
    tournament_destroy(&schedule->turns.later);
}

/* So that none straddles more cache lines than it must. */
static size_t point_bytes(size_t kept_count)
{
    size_t unit_bytes = CACHE_LINE_BYTES / 2;
    return (sizeof(struct point) + kept_count * sizeof(double) + unit_bytes - 1) / unit_bytes *
           unit_bytes;
}

int match_run(struct recording *recording, const struct match_rules *rules,
              const struct match_observer *observer, struct matched_rank *ranks,
              struct match_counts *counts, struct error *error)
{
    struct schedule schedule = {.matcher = {recording, *rules, *observer, .results = ranks,
                                            .point_bytes = point_bytes(observer->kept_count)},
                                .next_check = RECORDS_BETWEEN_CHECKS,
                                .most_in_flight = MATCH_MAX_IN_FLIGHT,
                                .batched = recording->stream_count > MANY_THREADS,
                                .error = error};
    struct matcher *matcher = &schedule.matcher;
    int result = open_threads(&schedule) || run_threads(&schedule) ? -1 : 0;
    if (matcher->ranks)
        give_up(matcher);
    for (size_t rank = 0; !result && rank < recording->rank_count; rank++)
        end_rank(matcher, rank);
    *counts = matcher->counts;
    counts->calls_missing |= recording->dependencies_missing;
    close_threads(&schedule);
    return result;
}
