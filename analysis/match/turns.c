/* Takes a rank from one turn to its next: a call's entry, or its exit. */
#include "analysis/match/past.h"
#include "analysis/match/schedule.h"
#include "analysis/match/tournament.h"

#include <stdlib.h>

enum {
    TURNS_AT_ONCE = 64, /* of a rank that runs freely, and never waits */
};

#define INLINED static inline __attribute__((always_inline))

static void end_thread(struct matcher *matcher, struct thread *thread)
{
    if (thread->polled)
        polling_end(matcher, thread, false);
    if (thread->step.exit)
        point_join(matcher, &thread->state->joined, NULL, thread->step.exit);
}

/* Goes on from the call in hand to one whose entry must take its turn. 0 at the thread's end. */
INLINED int run_on(struct schedule *schedule, struct thread *thread, bool in_hand, double *gross_ns)
{
    struct matcher *matcher = &schedule->matcher;
    const struct call *call = &thread->call;
    for (;; in_hand = false) {
        if (thread->step.polling)
            polling_forget(thread);
        int found = in_hand ? 1 : stream_next_call(thread->stream, &thread->call, schedule->error);
        if (found <= 0) {
            end_thread(matcher, thread);
            return found;
        }
        if (++schedule->records == schedule->next_check) {
            schedule_check(schedule);
            if (schedule->stopped)
                return 0;
        }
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
        /* The rest of a stream may be nothing but local calls, long after the last moment. */
        if (call->operations->action != ACTION_LOCAL || call->operation_count > 1 ||
            moment_of_entry(thread_enter_ns(thread)) > schedule->last_moment) {
            *gross_ns = thread_enter_ns(thread);
            return 1;
        }
        call_enter(matcher, thread);
        call_pass(matcher, thread);
    }
}

/* Gives the rank's next turn, now that the thread in hand has its own. */
INLINED uint64_t pass_turn(struct matcher *matcher, struct rank_state *state, uint64_t moment)
{
    if (state->threaded) {
        tournament_rerun(state->threads, moment);
        struct contender next = tournament_champion(state->threads);
        uint32_t rank = state->thread->step.rank;
        state->thread = &matcher->threads[matcher->recording->ranks[rank].first_stream + next.seat];
        moment = next.moment;
    }
    return moment_from(moment, state->now);
}

/* 1 if it was taken, 0 if the rank must wait, and -1 for damage. `turn` is left at the next. */
INLINED int take_turn(struct schedule *schedule, struct rank_state *state, uint64_t *turn)
{
    struct matcher *matcher = &schedule->matcher;
    struct thread *thread = state->thread;
    bool starting = thread->phase == THREAD_STARTING;
    state->now = *turn;
    if (starting) {
        threads_start(matcher, thread);
    } else if (thread->phase == THREAD_ENTERING) {
        if (state->threaded)
            threads_resume(matcher, thread);
        if (state->threaded && !call_begin(matcher, thread))
            return 0;
        call_enter(matcher, thread);
        if (thread->need_count || state->threaded) {
            thread->phase = THREAD_LEAVING;
            *turn = pass_turn(matcher, state, moment_of_exit(thread_leave_ns(thread)));
            /* Mostly all that it needs has come, and it can be left ahead of its turn. */
            if (state->threaded || *turn > schedule->last_moment)
                return 1;
            state->now = *turn;
        } else {
            call_pass(matcher, thread);
        }
    }
    if (thread->phase == THREAD_LEAVING) {
        enum exit exit = needs_meet(matcher, thread);
        if (exit == EXIT_OVERDUE)
            *turn = pass_turn(matcher, state,
                              moment_of_exit(thread_leave_ns(thread) + thread->step.overdue_ns));
        if (exit != EXIT_LEFT)
            return exit == EXIT_OVERDUE;
        if (thread->step.exit)
            point_replace(matcher, &state->last_exit, thread->step.exit);
    }
    thread->phase = THREAD_ENTERING;
    double gross_ns = 0;
    int going = run_on(schedule, thread, starting, &gross_ns);
    *turn = pass_turn(matcher, state, going > 0 ? moment_of_entry(gross_ns) : MOMENT_NEVER);
    return going < 0 ? -1 : 1;
}

int turns_take_in_order(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    struct tournament *ranks =
        matcher_check(matcher, tournament_create(matcher->turns, matcher->recording->rank_count));
    int result = 0;
    while (result >= 0 && !schedule->stopped && !matcher->out_of_memory) {
        struct contender next = tournament_champion(ranks);
        if (next.moment > schedule->last_moment)
            break;
        matcher->horizon = next.moment;
        result = take_turn(schedule, &matcher->ranks[next.seat], &matcher->turns[next.seat]);
        tournament_rerun(ranks, matcher->turns[next.seat]);
    }
    free(ranks);
    return result < 0 ? -1 : 0;
}

static inline int run_rank(struct schedule *schedule, uint32_t rank, uint64_t last_moment)
{
    struct matcher *matcher = &schedule->matcher;
    struct rank_state *state = &matcher->ranks[rank];
    uint64_t *turn = &matcher->turns[rank];
    int going = 1;
    for (int turns = 0;
         going > 0 && turns < TURNS_AT_ONCE && *turn <= last_moment && !matcher->out_of_memory;
         turns++)
        going = take_turn(schedule, state, turn);
    if (state->question_count)
        questions_settle(matcher, rank);
    if (!going)
        matcher->awaited[rank] = matcher->lacking;
    else if (*turn <= last_moment)
        matcher_make_ready(matcher, rank);
    else if (*turn != MOMENT_NEVER)
        matcher->awaited[rank] = schedule; /* for the next round */
    return going;
}

int turns_take_freely(struct schedule *schedule, uint64_t last_moment, uint64_t records)
{
    struct matcher *matcher = &schedule->matcher;
    struct ready *ready = &matcher->ready;
    for (records += schedule->records; ready->first != ready->end && schedule->records < records &&
                                       !schedule->stopped && !matcher_has_failed(matcher);) {
        if (ready->end - ready->first > FORESEEN_RANKS)
            foresee_ranks(matcher);
        if (run_rank(schedule, ready->ranks[ready->first++ & ready->mask], last_moment) < 0)
            return -1;
    }
    return 0;
}
