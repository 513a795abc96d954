/*
 * What the parts of the replay share. Each stream is a lane, and the lanes take turns in the order
 * of gross time. At its entry a call publishes what others may wait for, and lists its own needs.
 * By its exit all that it really waited for has been published, so nothing can wait for ever.
 */
#ifndef MPITARE_ANALYSIS_REPLAY_ENGINE_H
#define MPITARE_ANALYSIS_REPLAY_ENGINE_H

#include "analysis/replay/batch.h"
#include "analysis/replay/network.h"
#include "analysis/replay/queue.h"
#include "core/base/array.h"

/* A call that is shorter than this was not held up by anything that the recording leaves unsaid. */
#define HELD_UP_NS 1000.0

/* Field by field: a moment is copied just after it was made, and wider loads would stall. */
static inline void moment_copy(struct moment *to, const struct moment *from)
{
    const volatile struct moment *source = from;
    to->gross_ns = source->gross_ns;
    to->net_ns[LINE_LOW] = source->net_ns[LINE_LOW];
    to->net_ns[LINE_BEST] = source->net_ns[LINE_BEST];
    to->net_ns[LINE_HIGH] = source->net_ns[LINE_HIGH];
    to->rank = source->rank;
    to->function = source->function;
    to->site = source->site;
    to->mark = source->mark;
}

/* Raises each time to the other's. The call that is named is the later in net time. */
static inline void moment_join(struct moment *moment, const struct moment *other)
{
    if (other->net_ns[LINE_BEST] > moment->net_ns[LINE_BEST]) {
        moment->rank = other->rank;
        moment->function = other->function;
        moment->site = other->site;
        moment->mark = other->mark;
    }
    moment->gross_ns = later(moment->gross_ns, other->gross_ns);
    for (int line = 0; line < LINE_COUNT; line++)
        moment->net_ns[line] = later(moment->net_ns[line], other->net_ns[line]);
}

#define MOMENT_NEVER ((struct moment){-INFINITY, {-INFINITY, -INFINITY, -INFINITY}, 0, 0, 0, 0})

struct rank_state {
    const struct rank_info *info;
    const char *host;
    double shift_ns;
    struct moment entered;   /* its latest call that could make progress */
    double outside_since_ns; /* ... before which it was outside MPI from this time */
    double left_ns;
    uint64_t receives_posted;
    size_t open_receives, open_wildcards, open_cancels;
    bool threaded, paused;
    uint32_t resumes;
    double resumed_ns, kept_from_ns;
    struct lane *first_lane;         /* the first to make a call */
    struct moment last_exit, joined; /* of any thread, and of all that have ended */
    double stalled_ns;
    uint64_t stalls;
    double link_free_ns[LINE_COUNT]; /* on a changed network, when its last message had come in */
};

enum need_kind {
    NEED_MESSAGE,  /* the sender's entry */
    NEED_RECEIVER, /* the receiver's entry, if the send was not eager */
    NEED_COLLECTIVE,
    NEED_TARGET, /* progress, or a lock, at the target of a one-sided call */
};

struct need {
    enum need_kind kind;
    bool strict; /* the call cannot have ended without it */
    bool takes;  /* it receives the message, and does not merely see it */
    union {
        struct message *message;
        struct attendance *attendance;
        const struct operation *operation;
    };
};

enum {
    LOOP_MAX_SITES = 64,
};

/* Consecutive polls that found nothing, held back until it is known whether they were a wait. */
struct poll_loop {
    size_t count, capacity;
    struct polls {
        struct operation operation;
        uint64_t count;
        double before_ns, real_ns, between_ns, after_ns, error_ns;
    } * sites;
    double begin_ns, end_ns; /* as recorded, probes included */
    double probes_ns, error_ns;
    uint64_t polls, breaks;
    double work_ns, outside_ns;           /* between its polls: in the breaks, and in the rest */
    double doubtful_ns, doubtful_from_ns; /* polls before it that are taken as work, and may wait */
};

struct lane {
    enum {
        LANE_STARTING,
        LANE_ENTERING,
        LANE_LEAVING,
    } phase;
    uint32_t index, rank;
    struct rank_state *state;
    struct stream *stream;
    struct batch batch; /* used only among many lanes */
    struct call call;
    uint64_t calls;
    double probes_ns, shift_ns;
    double slowness;     /* what its computation is multiplied by */
    struct moment idle;  /* the end of the last call's probe */
    struct moment entry; /* of this call, or of the polling loop that it ends */
    double overdue_ns;   /* how long past its exit it has waited for a strict need */
    struct need *needs;
    size_t need_count, need_capacity;
    struct poll_loop loop;
    struct {
        uint32_t function, repeats;
        uint64_t bytes;
    } plain_wait; /* the last that ended just as in gross time */
};

struct replay {
    struct recording *recording;
    const struct replay_observer *observer;
    struct network *network;
    const struct replay_change *change; /* or NULL */
    struct rank_state *ranks;
    struct lane *lanes;
    bool several_hosts;
    struct replay_counts counts;
    bool gaps; /* calls are missing, so order alone may pair the wrong ones */
    bool out_of_memory;
    double clock_error_ns, patience_ns;
    double cold_probe_ns; /* how much more than its calibration a cold probe may cost */

    struct map channels; /* queues of sends, or of receives, that have no partner yet */
    struct map postings; /* queues of non-blocking receives that are not yet in a channel */
    struct map requests; /* stacks, by rank and handle */
    struct map scopes, meetings, epochs, locks;
    struct pool message_pool, request_pool, attendance_pool;
    size_t meeting_weight; /* of all meetings and scopes, in messages' worth of memory */
    size_t most_in_flight;
    struct completion *completions;
    size_t completion_capacity;
};

/* Notes a failed allocation, and passes the pointer on. */
static inline void *replay_check(struct replay *replay, void *pointer)
{
    replay->out_of_memory |= !pointer;
    return pointer;
}

static inline bool replay_reserve(struct replay *replay, void *items, size_t *capacity,
                                  size_t index, size_t item_bytes)
{
    replay->out_of_memory |=
        index >= *capacity && !array_reserve(items, capacity, index, item_bytes);
    return index < *capacity;
}

static inline bool replay_remote(const struct replay *replay, uint32_t a, uint32_t b)
{
    return replay->ranks[a].host != replay->ranks[b].host;
}

static inline double lane_leave_ns(const struct lane *lane)
{
    return lane->call.leave_ns + lane->shift_ns;
}

/* The need takes over the caller's hold on its object. */
static inline void lane_need(struct replay *replay, struct lane *lane, struct need need)
{
    if (replay_reserve(replay, &lane->needs, &lane->need_capacity, lane->need_count, sizeof need))
        lane->needs[lane->need_count++] = need;
}

/* Whether gross time shows the call waiting for this: it came well in, and the call soon ended. */
static inline bool lane_seen_waiting(const struct lane *lane, const struct moment *moment)
{
    double waited_ns = moment->gross_ns - lane->entry.gross_ns;
    double rest_ns = lane_leave_ns(lane) - moment->gross_ns;
    return waited_ns > HELD_UP_NS && rest_ns >= 0 && rest_ns < waited_ns;
}

static inline struct caller moment_caller(const struct moment *moment)
{
    return (struct caller){moment->rank, moment->function, moment->site};
}

/* For a moment that joins several, of which `caller` was the last in gross time. */
static inline void awaited_add_joined(struct awaited *awaited, const struct moment *moment,
                                      struct caller caller, enum wait_kind kind, uint64_t bytes)
{
    bool first = awaited->kind == WAIT_NONE;
    if (first || moment->net_ns[LINE_BEST] > awaited->moment.net_ns[LINE_BEST])
        awaited->net_kind = kind;
    if (first || moment->gross_ns > awaited->moment.gross_ns) {
        awaited->kind = kind;
        awaited->caller = caller;
        awaited->bytes = bytes;
    }
    if (first)
        moment_copy(&awaited->moment, moment);
    else
        moment_join(&awaited->moment, moment);
}

static inline void awaited_add(struct awaited *awaited, const struct moment *moment,
                               enum wait_kind kind, uint64_t bytes)
{
    awaited_add_joined(awaited, moment, moment_caller(moment), kind, bytes);
}

/* calls.c: a call's two steps. Entering is false if it needs nothing; leaving, if it must wait. */
void call_begin(struct replay *replay, struct lane *lane);
bool call_enter(struct replay *replay, struct lane *lane);
bool call_leave(struct replay *replay, struct lane *lane);
bool call_is_settled(const struct lane *lane);            /* so it may leave before its turn */
void call_pass(struct replay *replay, struct lane *lane); /* leaves a call that needs nothing */

/* The lane's net time when its next probe starts, at `gross_ns`. */
static inline void lane_reach(const struct lane *lane, double gross_ns, struct moment *moment)
{
    double work_ns = lane->slowness * later(gross_ns - lane->idle.gross_ns, 0);
    for (int line = 0; line < LINE_COUNT; line++)
        moment->net_ns[line] = lane->idle.net_ns[line] + work_ns;
    moment->gross_ns = gross_ns;
    moment->mark = lane->idle.mark;
}

/* change.c: a call's large messages, out and in, and what they take on the changed network. */
struct freight {
    double bytes, changed_bytes, latency_ns;
    double changed_ns[2][LINE_COUNT];
};

void change_delay(struct replay *replay, const struct lane *lane, const struct need *need,
                  struct awaited *awaited, struct freight *freight);
void change_charge_sends(const struct replay *replay, const struct lane *lane, struct moment *exit);
void change_exit(const struct lane *lane, const struct awaited *awaited,
                 const struct freight *freight, struct moment *exit);

/* marks.c */
struct mark_visit {
    void (*visit)(void *context, uint32_t mark);
    void *context;
    size_t count;
};

static inline void mark_visit(struct mark_visit *visit, const struct moment *moment)
{
    visit->visit(visit->context, moment->mark);
    visit->count++;
}

/* polling.c */
bool polling_continues(const struct poll_loop *loop, const struct call *call);
void polling_add(struct replay *replay, struct lane *lane);
void polling_end(struct replay *replay, struct lane *lane); /* at any call that is no empty poll */
void polling_end_as_work(struct replay *replay, struct lane *lane);
void polling_end_as_wait(struct replay *replay, struct lane *lane, double net_end_ns);

/* Where nothing else tells a flight, it is known to have ended between the last two polls. */
void polling_bracket_flight(const struct lane *lane, const struct moment *cause,
                            struct estimate *flight_ns);

/* threads.c */
void threads_start_lane(struct lane *lane);
void threads_resume_lane(struct replay *replay, struct lane *lane, double gross_ns);

/* collectives.c */
struct attendance *collective_enter(struct replay *replay, struct lane *lane,
                                    const struct operation *operation);
struct need collective_need(struct attendance *attendance);
bool collective_ready(const struct attendance *attendance);
void collective_await(struct replay *replay, const struct lane *lane,
                      const struct attendance *attendance, struct awaited *awaited);
void collective_release(struct replay *replay, struct attendance *attendance);
uint32_t collective_size(const struct attendance *attendance);
void collectives_visit_marks(const struct replay *replay, struct mark_visit *visit);
void collectives_give_up(struct replay *replay);

/* windows.c */
void window_enter(struct replay *replay, struct lane *lane, const struct operation *operation);
void window_await(struct replay *replay, const struct lane *lane, const struct operation *operation,
                  struct awaited *awaited);
void windows_visit_marks(const struct replay *replay, struct mark_visit *visit);
void windows_give_up(struct replay *replay);

/* requests.c: point-to-point calls, and all that ends in a wait or test. */
void requests_send(struct replay *replay, struct lane *lane, const struct operation *operation);
void requests_receive(struct replay *replay, struct lane *lane, const struct operation *operation);
void requests_probe(struct replay *replay, struct lane *lane, const struct operation *operation);
void requests_collective(struct replay *replay, struct lane *lane,
                         const struct operation *operation);
void requests_complete(struct replay *replay, struct lane *lane);
void requests_touch(struct replay *replay, struct lane *lane, const struct operation *operation);
void requests_give_up(struct replay *replay);

#endif
