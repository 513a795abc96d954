/*
 * Ranks that run freely do so in rounds. After each, the workers exchange their notices and agree
 * on the horizon: the earliest turn of all. That turn can always be taken, so no input can make
 * them wait for ever.
 */
#include "analysis/match/meetings.h"
#include "analysis/match/notices.h"
#include "analysis/match/past.h"
#include "analysis/match/schedule.h"

enum {
    ROUND_RECORDS = 8192,
    ROUND_RECORDS_A_RANK = 2, /* more, since the end of a round looks at each */

    /*
     * The last worker to reach a collective goes on at once, and the others idle until its round
     * ends. With long rounds the workers would take turns, and two would be no faster than one.
     */
    SHARED_ROUNDS_SHORTER = 8,

    /* The past that a worker keeps, before it holds back the ranks that are furthest ahead. */
    MEMORIES = 1 << 16,
    MEMORIES_A_RANK = 12,
    STALLED_MEMORIES_FACTOR = 8, /* where nothing else could go on */

    /* A round in which only the horizon moves costs about this many calls, and some for ranks. */
    STALL_RECORDS = 100,
    STALL_RANKS_A_RECORD = 64,
    FREE_STALL_RECORDS = 1 << 22,
};

#define FIRST_LEAD_NS 1e6
#define LEAST_LEAD_NS 1.0
#define MOST_LEAD_NS 1e15

/* What the workers' polls sum. */
enum {
    SUM_BUSY,
    SUM_IN_FLIGHT,
    SUM_RECORDS,
};

struct pace {
    double lead_ns; /* how far past the horizon a rank may go */
    size_t memory_count;
    uint64_t stalls;
    bool holds_back;
};

static uint64_t earliest_turn(const struct schedule *schedule)
{
    const struct matcher *matcher = &schedule->matcher;
    uint64_t moment = matcher->worker_count > 1 ? meetings_first_untold(matcher) : MOMENT_NEVER;
    for (size_t index = 0; index < schedule->own_count; index++)
        moment = moment_earlier(moment, matcher->turns[schedule->own_ranks[index]]);
    return moment;
}

static int meet(struct schedule *schedule, struct workers_poll *poll)
{
    struct matcher *matcher = &schedule->matcher;
    struct workers *workers = matcher->recording->workers;
    if (workers)
        notices_post_letters(matcher);
    *poll = (struct workers_poll){
        earliest_turn(schedule),
        {[SUM_BUSY] = matcher->notices || matcher->ready.first != matcher->ready.end,
         [SUM_IN_FLIGHT] = matcher_in_flight(matcher),
         [SUM_RECORDS] = schedule->records}};
    matcher->notices = 0;
    if (workers && workers_exchange(workers, poll, schedule->error))
        return -1;
    /* A question that comes now may be about any moment since the last horizon. */
    if (workers)
        notices_take(matcher);
    matcher->horizon = poll->least;
    past_forget(matcher);
    return 0;
}

static void set_lead(struct pace *pace, const struct schedule *schedule, bool stalled)
{
    size_t count = schedule->matcher.past.count;
    size_t wanted = MEMORIES + MEMORIES_A_RANK * schedule->own_count;
    if (pace->holds_back && count < (stalled ? STALLED_MEMORIES_FACTOR * wanted : wanted / 2))
        pace->lead_ns = earlier(2 * pace->lead_ns, MOST_LEAD_NS);
    else if (count > wanted && count > pace->memory_count)
        pace->lead_ns = later(pace->lead_ns / 2, LEAST_LEAD_NS);
    pace->memory_count = count;
}

static uint64_t last_moment(const struct pace *pace, const struct schedule *schedule)
{
    uint64_t horizon = schedule->matcher.horizon;
    uint64_t moment = moment_of_exit(moment_ns(horizon) + pace->lead_ns);
    return moment_earlier(moment_later(moment, horizon), schedule->last_moment);
}

static void wake_ranks(struct pace *pace, struct schedule *schedule, uint64_t last)
{
    struct matcher *matcher = &schedule->matcher;
    pace->holds_back = false;
    for (size_t index = 0; index < schedule->own_count; index++) {
        uint32_t rank = schedule->own_ranks[index];
        bool is_held = matcher->awaited[rank] == schedule;
        if (matcher->turns[rank] <= (is_held ? last : matcher->horizon))
            matcher_wake(matcher, rank);
        else
            pace->holds_back |= is_held;
    }
}

/* Where most turns must wait for the horizon, taking them in order is far quicker. */
static void count_stall(struct pace *pace, struct matcher *matcher, uint64_t records)
{
    uint64_t cost = STALL_RECORDS + matcher->recording->stream_count / STALL_RANKS_A_RECORD;
    if (++pace->stalls * cost > FREE_STALL_RECORDS + records)
        matcher_need_order(matcher, "too many calls wait for a partner that never comes");
}

int rounds_run(struct schedule *schedule)
{
    struct matcher *matcher = &schedule->matcher;
    struct pace pace = {.lead_ns = FIRST_LEAD_NS};
    uint64_t records = ROUND_RECORDS + ROUND_RECORDS_A_RANK * matcher->recording->stream_count /
                                           matcher->worker_count;
    if (matcher->worker_count > 1)
        records /= SHARED_ROUNDS_SHORTER;
    for (size_t index = 0; index < schedule->own_count; index++)
        matcher->awaited[schedule->own_ranks[index]] = schedule;
    while (!schedule->stopped && !matcher_has_failed(matcher)) {
        struct workers_poll poll;
        if (meet(schedule, &poll))
            return -1;
        if (matcher->horizon > schedule->last_moment)
            break;
        if (poll.sums[SUM_IN_FLIGHT] > MATCH_MAX_IN_FLIGHT)
            matcher_need_order(matcher, "too much is in flight at once");
        bool stalled = !poll.sums[SUM_BUSY];
        if (stalled) {
            count_stall(&pace, matcher, poll.sums[SUM_RECORDS]);
            meetings_tell_all(matcher);
        }
        set_lead(&pace, schedule, stalled);
        uint64_t last = last_moment(&pace, schedule);
        wake_ranks(&pace, schedule, last);
        if (!matcher_has_failed(matcher) && turns_take_freely(schedule, last, records))
            return -1;
    }
    return 0;
}
