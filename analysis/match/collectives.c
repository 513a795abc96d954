/* What each member of a collective needs of the others. */
#include "analysis/match/meetings.h"
#include "analysis/match/requests.h"

#include <string.h>

struct participant {
    struct link link;
    struct meeting *meeting;
    struct point *entry;
    const struct group *sources;
    uint32_t member;
    uint32_t flags; /* of its edges */
    uint64_t bytes, wait_number;
    enum {
        NEEDS_NOBODY,
        NEEDS_ALL,
        NEEDS_ROOT,
        NEEDS_LOWER,
        NEEDS_SOURCES,
    } needs;
    bool broadcasts, takes_data;
};

/* Gives whether MPI's rules make others wait for this member. */
static bool assign_needs(const struct matcher *matcher, const struct operation *operation,
                         bool is_root, struct participant *participant)
{
    bool binding = !(operation->flags & OPERATION_LOOSE) && !operation->scope.remote;
    /* A collective that moves nothing need not wait at all, unless waiting is its purpose. */
    bool required =
        binding && (operation->bytes ||
                    recording_function(matcher->recording, operation->function)->is_barrier);
    participant->flags = required ? EDGE_REQUIRED : EDGE_OPTIONAL;
    if (operation->action == ACTION_PREFIX) {
        participant->needs = participant->member ? NEEDS_LOWER : NEEDS_NOBODY;
        return false;
    }
    if (operation->action == ACTION_NEIGHBOURS) {
        participant->needs = participant->sources ? NEEDS_SOURCES : NEEDS_NOBODY;
        return false;
    }
    if (operation->action != ACTION_ROOT_TO_ALL && operation->action != ACTION_ALL_TO_ROOT) {
        participant->needs = NEEDS_ALL;
        return participant->takes_data = binding && operation->action == ACTION_ALL_TO_ALL;
    }
    bool gives = is_root == (operation->action == ACTION_ROOT_TO_ALL);
    participant->needs = is_root ? NEEDS_ALL : NEEDS_ROOT;
    participant->broadcasts = gives && is_root;
    participant->takes_data = binding && !gives;
    /* Whoever only gives data waits for nobody, unless it is too large to be sent eagerly. */
    if (gives)
        participant->flags = EDGE_OPTIONAL | EDGE_RENDEZVOUS;
    if (operation->peer == PEER_NULL)
        participant->needs = NEEDS_NOBODY;
    return binding && gives;
}

static bool needs_all_by_rule(const struct participant *participant)
{
    return participant->needs == NEEDS_ALL && participant->flags == EDGE_REQUIRED;
}

static struct participant *participate(struct matcher *matcher, struct thread *thread,
                                       const struct operation *operation)
{
    const struct scope *scope = &operation->scope;
    if (!scope->local || scope->rank >= scope->local->size)
        return NULL;
    uint32_t size = scope->local->size + (scope->remote ? scope->remote->size : 0);
    uint32_t member = scope->rank;
    if (scope->remote && scope->remote->members[0] < scope->local->members[0])
        member += scope->remote->size;
    bool is_root = operation->peer == (scope->remote ? PEER_ROOT : (int32_t)scope->rank);
    struct participant *participant =
        matcher_check(matcher, pool_take(&matcher->participant_pool, sizeof *participant));
    if (!participant)
        return NULL;
    *participant = (struct participant){.entry = point_hold(thread->step.entry),
                                        .sources = scope->sources,
                                        .member = member,
                                        .bytes = operation->bytes};
    bool gives = assign_needs(matcher, operation, is_root, participant);
    struct attendee attendee = {member, is_root,
                                .needs_only_latest = operation->action != ACTION_ALL_TO_ROOT &&
                                                     needs_all_by_rule(participant)};
    struct meeting *meeting = participant->meeting =
        size > 1 ? meeting_enter(matcher, thread, operation, size, &attendee) : NULL;
    participant->wait_number = attendee.wait_number;
    /* The only all-to-all on a window is the one that frees it. */
    if (operation->action == ACTION_ALL_TO_ALL && (!meeting || meeting->entries.count == size))
        window_forget(matcher, scope);
    if (!meeting || meeting->kind.action != operation->action) {
        collective_release(matcher, participant);
        return NULL;
    }
    if (gives)
        MATCHER_NOTE(matcher, NOTE_GIVES, &thread->step, .number = meeting->number);
    return participant;
}

void collective_enter(struct matcher *matcher, struct thread *thread,
                      const struct operation *operation)
{
    struct participant *participant = participate(matcher, thread, operation);
    struct request *request = operation->flags & OPERATION_NONBLOCKING
                                  ? request_create(matcher, thread, operation)
                                  : NULL;
    if (request)
        request->participant = participant;
    else if (participant)
        collective_need(matcher, thread, participant);
}

/* MPI takes a tree past its first stage only inside its members' calls. */
static bool needs_waits(const struct participant *participant, const struct step *step)
{
    return participant->entry != step->entry && needs_all_by_rule(participant) &&
           participant->meeting->kind.size > 2;
}

void collective_need(struct matcher *matcher, struct thread *thread,
                     struct participant *participant)
{
    if (participant->entry != thread->step.entry)
        meeting_wait(matcher, participant->meeting, thread->step.entry, participant->wait_number);
    if (participant->takes_data)
        MATCHER_NOTE(matcher, NOTE_TAKES, &thread->step, .number = participant->meeting->number);
    thread_need(matcher, thread, (struct need){NEED_COLLECTIVE, .participant = participant});
}

/* The members whose points it needs one by one; others are in the meeting's own. */
static struct point *const *source_of(const struct participant *participant, uint32_t index)
{
    uint32_t member = (uint32_t)participant->sources->members[index];
    bool other = member < participant->meeting->kind.size && member != participant->member;
    return other ? &participant->meeting->members[member] : NULL;
}

static bool is_ready(const struct thread *thread, const struct participant *participant)
{
    const struct meeting *meeting = participant->meeting;
    switch (participant->needs) {
    case NEEDS_ALL:
        return meeting->entries.count == meeting->kind.size &&
               thread_sees(thread, meeting->entries.latest.first);
    case NEEDS_ROOT:
        return thread_sees(thread, meeting->root);
    case NEEDS_LOWER:
        return meeting->prefix >= participant->member &&
               thread_sees(thread, meeting->members[participant->member - 1]);
    case NEEDS_SOURCES:
        for (uint32_t index = 0; index < participant->sources->size; index++)
            if (source_of(participant, index) &&
                !thread_sees(thread, *source_of(participant, index)))
                return false;
        return true;
    default:
        return true;
    }
}

/* It only gives data, and so little that no MPI would make it wait. */
static bool is_eager(const struct matcher *matcher, const struct participant *participant)
{
    return (participant->flags & EDGE_RENDEZVOUS) &&
           participant->bytes < matcher->rules.small_bytes;
}

bool collective_is_lacking(const struct thread *thread, const struct participant *participant)
{
    return (participant->flags & EDGE_REQUIRED) && !is_ready(thread, participant);
}

bool collective_is_known(struct matcher *matcher, const struct thread *thread,
                         const struct participant *participant)
{
    const struct meeting *meeting = participant->meeting;
    bool is_full = meeting->entries.count == meeting->kind.size;
    if (is_full && needs_waits(participant, &thread->step) && is_ready(thread, participant))
        is_full = meeting->waits.count == meeting->kind.size;
    /* A quick call was not seen waiting for whoever comes later. */
    else if (!is_full && !thread_was_held_up(matcher, thread) &&
             (is_eager(matcher, participant) || is_ready(thread, participant)))
        return true;
    return is_full || thread_sees_all(matcher, thread, meeting);
}

static struct edge *add_edge(struct matcher *matcher, struct thread *thread,
                             const struct participant *participant, const struct point *cause,
                             uint32_t flags)
{
    const struct meeting *meeting = participant->meeting;
    struct edge *edge =
        thread_add_edge(matcher, thread, cause,
                        meeting->kind.action == ACTION_FENCE ? WAIT_WINDOW : WAIT_COLLECTIVE,
                        flags | meeting->kind.link, participant->bytes);
    const struct caller *caller = &participant->entry->caller;
    if (edge)
        edge->members = meeting->kind.size;
    if (edge && (flags & EDGE_OPTIONAL))
        edge->call_site =
            recording_call_site_key(matcher->recording, caller->function, caller->site) +
            participant->needs;
    return edge;
}

static void add_edge_to_others(struct matcher *matcher, struct thread *thread,
                               const struct participant *participant, const struct latest *latest,
                               const struct point *own, uint32_t flags)
{
    struct edge *edge =
        latest->second ? add_edge(matcher, thread, participant, latest->first, flags) : NULL;
    if (!edge)
        return;
    edge->own = own;
    edge->runner_up = latest->second;
    if (own->gross_ns == edge->gross_ns)
        edge->gross_ns = latest->second->gross_ns;
}

static void add_named_edges(struct matcher *matcher, struct thread *thread,
                            const struct participant *participant)
{
    const struct meeting *meeting = participant->meeting;
    uint32_t flags = participant->flags;
    const struct point *one = participant->needs == NEEDS_ROOT ? meeting->root
                              : participant->needs == NEEDS_LOWER
                                  ? meeting->members[participant->member - 1]
                                  : NULL;
    if (thread_sees(thread, one))
        add_edge(matcher, thread, participant, one, flags);
    for (uint32_t index = 0;
         participant->needs == NEEDS_SOURCES && index < participant->sources->size; index++)
        if (source_of(participant, index) && thread_sees(thread, *source_of(participant, index))) {
            add_edge(matcher, thread, participant, *source_of(participant, index), flags);
            flags |= EDGE_SAME_DATA;
        }
    if (participant->needs == NEEDS_ALL && meeting->entries.count > 1)
        add_edge_to_others(matcher, thread, participant, &meeting->entries.latest,
                           participant->entry, flags);
}

/* Its tree holds half of the members. Where fewer had come, something else moved it on. */
static void add_edge_to_waits(struct matcher *matcher, struct thread *thread,
                              const struct participant *participant)
{
    struct meeting *meeting = participant->meeting;
    size_t least = (meeting->kind.size + 1) / 2;
    size_t count = arrivals_count_before(&meeting->waits, thread->state->now);
    if (count < least) {
        add_edge(matcher, thread, participant, NULL, EDGE_OPTIONAL | EDGE_UNMET | EDGE_SAME_DATA);
    } else if (thread->step.overdue_ns == 0) {
        struct latest latest = arrivals_latest_of(matcher, &meeting->waits, count, least);
        add_edge_to_others(matcher, thread, participant, &latest, thread->step.entry,
                           EDGE_OPTIONAL | EDGE_SAME_DATA);
    }
}

/* Trees and sparse exchanges wait for members that MPI's rules do not name. */
static void add_edge_to_last(struct matcher *matcher, struct thread *thread,
                             const struct participant *participant, uint32_t flags)
{
    struct arrivals *entries = &participant->meeting->entries;
    if (entries->listed < entries->count) {
        matcher_need_order(matcher, "members of a collective disagree on whether it moves data");
        return;
    }
    const struct point *last = arrivals_last_before(entries, thread->state->now);
    if (last && last->caller.rank != thread->step.rank &&
        thread_seen_waiting(matcher, thread, last))
        add_edge(matcher, thread, participant, last,
                 (participant->broadcasts ? EDGE_RENDEZVOUS : 0U) | flags);
}

/* Of one that is not ready: whether the point that it needs holds what it cannot see. */
static bool joins_later_arrivals(const struct thread *thread, const struct participant *participant)
{
    const struct meeting *meeting = participant->meeting;
    return participant->needs == NEEDS_ALL
               ? !arrivals_are_before(&meeting->entries, thread->state->now)
               : participant->needs == NEEDS_LOWER && meeting->prefix >= participant->member;
}

void collective_add_edges(struct matcher *matcher, struct thread *thread,
                          const struct participant *participant)
{
    struct meeting *meeting = participant->meeting;
    struct step *step = &thread->step;
    size_t first = step->edge_count;
    bool ready = is_ready(thread, participant), early = !ready;
    bool gives_up = !ready && (participant->flags & EDGE_REQUIRED);
    if (gives_up && joins_later_arrivals(thread, participant))
        matcher_need_order(matcher, "a rank came to a collective after another had left it");
    if (!is_eager(matcher, participant)) {
        add_named_edges(matcher, thread, participant);
        for (size_t index = first; index < step->edge_count; index++)
            early |= matcher->edges[index].gross_ns > thread_leave_ns(thread);
        if (early && (participant->flags & EDGE_OPTIONAL)) {
            step->edge_count = first;
            add_edge(matcher, thread, participant, NULL, EDGE_OPTIONAL | EDGE_UNMET);
        }
    }
    if (needs_waits(participant, step))
        add_edge_to_waits(matcher, thread, participant);
    if (!needs_all_by_rule(participant) && thread_was_held_up(matcher, thread))
        add_edge_to_last(matcher, thread, participant,
                         step->edge_count > first ? EDGE_SAME_DATA : 0U);
    if (gives_up && participant->needs == NEEDS_ALL)
        meeting_give_up(matcher, meeting);
}

void collective_release(struct matcher *matcher, struct participant *participant)
{
    if (participant->meeting)
        meeting_release(matcher, participant->meeting);
    point_release(matcher, participant->entry);
    pool_give(&matcher->participant_pool, &participant->link);
}
