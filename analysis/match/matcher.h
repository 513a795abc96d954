/*
 * What the parts of the matcher share. At its entry a call publishes what others may wait for, and
 * lists its own needs. Its exit sees all that was published at an earlier moment, and nothing else.
 * Until that is known, it waits. The earliest turn of all knows, so nothing can wait for ever.
 */
#ifndef MPITARE_ANALYSIS_MATCH_MATCHER_H
#define MPITARE_ANALYSIS_MATCH_MATCHER_H

#include "analysis/match/match.h"
#include "core/base/array.h"

#include <math.h>

/* What is known of every rank, whichever worker has it. */
struct peer {
    const char *host;
    uint32_t worker;
    bool threaded;
};

struct rank_state {
    uint64_t now;            /* the moment of its turn */
    struct thread *thread;   /* whose turn that is */
    struct point *entered;   /* its latest call that could make progress, or NULL */
    double outside_since_ns; /* ... before which it was outside MPI from this time */
    double left_ns;
    double progressed_ns; /* the exit of its last call that had to wait for something */
    const struct memory *memory;
    uint64_t memory_until;
    uint32_t open_receives, open_wildcards; /* among the postings; the second are of the first */
    uint32_t unplaced_receives;             /* open, and in no order that is known */
    uint32_t open_cancels;                  /* that do not name their request */
    uint32_t open_questions;                /* to other workers */
    uint32_t resumes;
    bool threaded, paused, has_wildcards;
    struct request *freed_wildcards;
    struct question *questions; /* about moments that it has not reached */
    size_t question_count, question_capacity;

    double shift_ns;
    double resumed_ns, kept_from_ns;

    /* Only if it is threaded. */
    struct tournament *threads;
    struct thread *first_thread;      /* the first to make a call */
    struct point *last_exit, *joined; /* of any thread, and of all that have ended */
    struct message *paired;           /* whose receives have not ended */
};

struct need {
    enum {
        NEED_MESSAGE,  /* it receives the message */
        NEED_ARRIVAL,  /* it sees a request's message, if that has come */
        NEED_PROBED,   /* it sees the first message of a channel */
        NEED_RECEIVER, /* the receiver's entry, if the send was not eager */
        NEED_COLLECTIVE,
        NEED_LOCK,
        NEED_PROGRESS, /* at the target of a one-sided call */
    } kind;
    bool asked;
    union {
        struct message *message;
        struct participant *participant;
        const struct operation *operation;
    };
    uint64_t number;           /* of a probe, or the rank of a target */
    struct sighting *sighting; /* from another worker */
};

/* Consecutive polls that found nothing, held back until it is known whether they were a wait. */
struct poll_loop {
    struct polling polling;
    size_t capacity;
    uint64_t breaks;
    double begin_ns, end_ns; /* as recorded, probes included */
    double error_ns;
    uint64_t working_site; /* the last whose polls led, through work, to more */
};

struct thread {
    enum {
        THREAD_STARTING,
        THREAD_ENTERING,
        THREAD_LEAVING,
    } phase;
    struct step step;
    struct rank_state *state;
    struct stream *stream;
    struct call call;
    uint64_t records, calls; /* a record may hold many polls */
    double probes_ns;
    double idle_ns; /* the end of the last call's probe */
    struct need *needs;
    size_t need_count, need_capacity;
    size_t met_count; /* of the first, nothing that MPI requires is missing */
    bool is_sampled;
    bool polled;           /* the loop holds something */
    struct poll_loop loop; /* from here on, little is used */
    struct scout *scout;
};

struct past {
    struct memory *next, *end;
    uint64_t latest; /* in the first page */
    struct past_page *pages, *spare;
    size_t count;
};

/* A ring of the ranks that can go on. */
struct ready {
    uint32_t *ranks;
    size_t first, end, mask;
};

struct matcher {
    struct recording *recording;
    struct match_rules rules;
    struct match_observer observer;
    struct matched_rank *results;
    struct match_counts counts;
    bool in_order, ended, several_hosts, out_of_memory;
    const char *needs_order; /* why the ranks cannot run freely, once that is seen */
    double clock_error_ns;
    size_t point_bytes;
    uint32_t slot_count;
    uint32_t worker, worker_count;
    uint64_t sends, receives, waits, notices;

    /* By rank or by stream. Of other workers' ranks, only the first is used. */
    struct peer *peers;
    struct rank_state *ranks;
    struct thread *threads;
    uint64_t *turns;      /* the moment of its next */
    const void **awaited; /* what is to wake it, or NULL unless it waits */

    uint64_t horizon; /* every turn before it is taken, on all workers, and its effects are here */
    struct ready ready;
    struct past past;

    struct map channels; /* queues of sends, or of receives, that have no partner yet */
    struct map postings; /* queues of non-blocking receives that are not yet in a channel */
    struct map requests; /* stacks, by rank and handle */
    struct map sequences, meetings, rosters, epochs, locks;
    struct map kept_messages, awaited_meetings; /* for other workers, by those and their numbers */
    struct pool point_pool, message_pool, request_pool, participant_pool, sighting_pool;
    size_t meeting_weight; /* of all meetings and sequences, in messages' worth of memory */

    /* For the call in hand. */
    const void *lacking; /* what it cannot be left without knowing */
    struct edge *edges;
    struct message **messages;
    struct completion *completions;
    size_t edge_capacity, message_capacity, completion_capacity;
};

/* Notes a failed allocation, and passes the pointer on. */
static inline void *matcher_check(struct matcher *matcher, void *pointer)
{
    matcher->out_of_memory |= !pointer;
    return pointer;
}

static inline bool matcher_reserve(struct matcher *matcher, void *items, size_t *capacity,
                                   size_t index, size_t item_bytes)
{
    if (index < *capacity || array_reserve(items, capacity, index, item_bytes))
        return true;
    matcher->out_of_memory = true;
    return false;
}

static inline bool matcher_remote(const struct matcher *matcher, uint32_t a, uint32_t b)
{
    return matcher->several_hosts && matcher->peers[a].host != matcher->peers[b].host;
}

static inline bool matcher_owns(const struct matcher *matcher, uint32_t rank)
{
    return matcher->worker_count == 1 || matcher->peers[rank].worker == matcher->worker;
}

/* For what turns on the order of the turns. The reason must be a literal. */
static inline void matcher_need_order(struct matcher *matcher, const char *reason)
{
    if (!matcher->in_order && !matcher->needs_order)
        matcher->needs_order = reason;
}

static inline bool matcher_has_failed(const struct matcher *matcher)
{
    return matcher->out_of_memory || matcher->needs_order;
}

static inline void matcher_make_ready(struct matcher *matcher, uint32_t rank)
{
    matcher->ready.ranks[matcher->ready.end++ & matcher->ready.mask] = rank;
}

static inline void matcher_wake(struct matcher *matcher, uint32_t rank)
{
    if (!matcher->awaited[rank])
        return;
    matcher->awaited[rank] = NULL;
    matcher_make_ready(matcher, rank);
}

/* Whether all that the thread's exit can see is here. If not, it is to wait for `lacking`. */
static inline bool thread_sees_all(struct matcher *matcher, const struct thread *thread,
                                   const void *lacking)
{
    if (thread->state->now <= matcher->horizon)
        return true;
    matcher->lacking = lacking;
    return false;
}

/* The point may be NULL. */
static inline bool thread_sees(const struct thread *thread, const struct point *point)
{
    return point && point->moment < thread->state->now;
}

/* A macro, so that no note is made where nobody listens. */
#define MATCHER_NOTE(matcher, ...)                                                                 \
    ((matcher)->observer.note ? (matcher)->observer.note((matcher)->observer.context,              \
                                                         &(struct match_note){__VA_ARGS__})        \
                              : (void)0)

/* The caller holds it. NULL when out of memory. */
static inline struct point *point_create(struct matcher *matcher)
{
    struct point *point =
        matcher_check(matcher, pool_take(&matcher->point_pool, matcher->point_bytes));
    if (!point)
        return NULL;
    if (!point->slot)
        point->slot = ++matcher->slot_count;
    point->holders = 1;
    return point;
}

static inline struct point *point_hold(struct point *point)
{
    point->holders++;
    return point;
}

static inline void point_release(struct matcher *matcher, struct point *point)
{
    if (point && !--point->holders)
        pool_give(&matcher->point_pool, &point->link);
}

static inline void point_replace(struct matcher *matcher, struct point **held, struct point *point)
{
    point->holders++;
    point_release(matcher, *held);
    *held = point;
}

/* Makes them at the first arrival, when `*latest` is NULL. `runner_up` may be NULL. */
void point_join(struct matcher *matcher, struct point **latest, struct point **runner_up,
                const struct point *arrival);

/* Puts a new point in the place of `*held`, for the later of the two. */
void point_raise(struct matcher *matcher, struct point **held, const struct point *other);

static inline double thread_enter_ns(const struct thread *thread)
{
    return thread->step.entry->gross_ns;
}

static inline double thread_leave_ns(const struct thread *thread)
{
    return thread->call.leave_ns + thread->step.shift_ns;
}

/* A shorter call was not held up by anything that the recording leaves unsaid. */
static inline bool thread_was_held_up(const struct matcher *matcher, const struct thread *thread)
{
    return thread_leave_ns(thread) - thread_enter_ns(thread) > matcher->rules.held_up_ns;
}

/* Whether gross time shows the call waiting for this: it came well in, and the call soon ended. */
static inline bool thread_seen_waiting(const struct matcher *matcher, const struct thread *thread,
                                       const struct point *point)
{
    if (!point)
        return false;
    double waited_ns = point->gross_ns - thread_enter_ns(thread);
    double rest_ns = thread_leave_ns(thread) - point->gross_ns;
    return waited_ns > matcher->rules.held_up_ns && rest_ns >= 0 && rest_ns < waited_ns;
}

/* The need takes over the caller's hold on its object. Copying it whole would stall the core. */
static inline __attribute__((always_inline)) void
thread_need(struct matcher *matcher, struct thread *thread, struct need need)
{
    if (!matcher_reserve(matcher, &thread->needs, &thread->need_capacity, thread->need_count,
                         sizeof need))
        return;
    struct need *added = &thread->needs[thread->need_count++];
    added->kind = need.kind;
    added->asked = false;
    added->message = need.message;
    added->number = need.number;
    added->sighting = NULL;
}

/* As the thread's call is left. `cause` is NULL if it is unmet. NULL when out of memory. */
static inline struct edge *thread_add_edge(struct matcher *matcher, struct thread *thread,
                                           const struct point *cause, enum wait_kind kind,
                                           uint32_t flags, uint64_t bytes)
{
    if (!matcher_reserve(matcher, &matcher->edges, &matcher->edge_capacity, thread->step.edge_count,
                         sizeof *matcher->edges))
        return NULL;
    struct edge *edge = &matcher->edges[thread->step.edge_count++];
    edge->cause = cause;
    edge->gross_ns = cause ? cause->gross_ns : -INFINITY;
    edge->caller = cause ? cause->caller : (struct caller){0};
    edge->kind = kind;
    edge->flags = flags;
    edge->members = 0;
    edge->bytes = bytes;
    edge->runner_up = NULL;
    return edge;
}

static inline uint32_t edge_link(const struct matcher *matcher, uint32_t a, uint32_t b)
{
    return matcher_remote(matcher, a, b) ? EDGE_BETWEEN_HOSTS : 0;
}

enum exit {
    EXIT_LEFT,
    EXIT_OVERDUE, /* it is to be tried again, `overdue_ns` after its time */
    EXIT_UNKNOWN, /* ... or at the same moment, when more is known */
};

/* calls.c. Beginning is false when out of memory. */
bool call_begin(struct matcher *matcher, struct thread *thread);
void call_enter(struct matcher *matcher, struct thread *thread);
void call_pass(struct matcher *matcher, struct thread *thread); /* leaves one that has no needs */

/* needs.c */
enum exit needs_meet(struct matcher *matcher, struct thread *thread);
void needs_drop(struct matcher *matcher, struct thread *thread);

/* polling.c: the one polling rule. */
void polling_add(struct matcher *matcher, struct thread *thread);
void polling_end(struct matcher *matcher, struct thread *thread, bool at_a_call);
void polling_forget(struct thread *thread); /* once the step that they led to is left */

/* threads.c */
void threads_start(struct matcher *matcher, struct thread *thread);
void threads_resume(struct matcher *matcher, struct thread *thread);
void threads_end(struct matcher *matcher, struct rank_state *state, struct thread *first,
                 double end_ns);

/* collectives.c */
void collective_enter(struct matcher *matcher, struct thread *thread,
                      const struct operation *operation);
void collective_need(struct matcher *matcher, struct thread *thread,
                     struct participant *participant);
bool collective_is_lacking(const struct thread *thread, const struct participant *participant);
bool collective_is_known(struct matcher *matcher, const struct thread *thread,
                         const struct participant *participant);
void collective_add_edges(struct matcher *matcher, struct thread *thread,
                          const struct participant *participant);
void collective_release(struct matcher *matcher, struct participant *participant);

/* meetings.c */
void meetings_give_up(struct matcher *matcher);

/* windows.c */
void window_enter(struct matcher *matcher, struct thread *thread,
                  const struct operation *operation);
void window_add_lock_edge(struct matcher *matcher, struct thread *thread,
                          const struct operation *operation);
void window_add_progress_edge(struct matcher *matcher, struct thread *thread,
                              const struct need *need);
void window_forget(struct matcher *matcher, const struct scope *scope);
void windows_give_up(struct matcher *matcher);

#endif
