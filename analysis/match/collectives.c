/* The members of a scope enter its collectives in one order, so the Nth of each are one meeting. */
#include "analysis/match/requests.h"

#include <stdlib.h>
#include <string.h>

/* The latest of several members' entries, and the next, so that each can leave its own out. */
struct latest {
    struct point *first, *second;
    uint32_t count;
};

struct meeting {
    struct map_key key; /* its sequence's, and in `b` its place there */
    uint64_t number;
    uint32_t action, size, arrivals, holders;
    uint32_t link;                /* EDGE_BETWEEN_HOSTS if its members are on several */
    struct point *root, *last;    /* `last` is the latest entry so far, in gross time */
    struct latest entries, waits; /* the second are of the calls that end a non-blocking one */
    uint32_t prefix; /* members below this have entered, and each holds the latest up to itself */
    struct point *members[]; /* only where a member needs some of the others */
};

/* It exists only while some meeting is open: with none, all members have entered equally many. */
struct sequence {
    uint64_t first_open, end;
    uint32_t size;
    uint64_t next[];
};

struct participant {
    struct link link;
    struct meeting *meeting;
    struct point *entry;
    const struct group *sources;
    uint32_t member;
    uint32_t flags; /* of its edges */
    uint64_t bytes;
    enum {
        NEEDS_NOBODY,
        NEEDS_ALL,
        NEEDS_ROOT,
        NEEDS_LOWER,
        NEEDS_SOURCES,
    } needs;
    bool broadcasts, takes_data;
};

static uint32_t members_kept(uint32_t action, uint32_t size)
{
    return action == ACTION_PREFIX || action == ACTION_NEIGHBOURS ? size : 0;
}

static size_t meeting_weight(const struct meeting *meeting)
{
    return 2 + members_kept(meeting->action, meeting->size) / 2;
}

static void release_meeting(struct matcher *matcher, struct meeting *meeting)
{
    if (--meeting->holders)
        return;
    matcher->meeting_weight -= meeting_weight(meeting);
    point_release(matcher, meeting->root);
    point_release(matcher, meeting->last);
    point_release(matcher, meeting->entries.first);
    point_release(matcher, meeting->entries.second);
    point_release(matcher, meeting->waits.first);
    point_release(matcher, meeting->waits.second);
    for (uint32_t member = members_kept(meeting->action, meeting->size); member--;)
        point_release(matcher, meeting->members[member]);
    free(meeting);
}

/* Closes a meeting, and those before it. Members that have not entered them never will. */
static void close_meetings(struct matcher *matcher, struct map_key last)
{
    struct map_entry *entry = map_find(&matcher->sequences, (struct map_key){last.a, 0, last.c});
    struct sequence *sequence = entry->value;
    for (; sequence->first_open <= last.b; sequence->first_open++) {
        struct meeting *meeting =
            map_take(&matcher->meetings, (struct map_key){last.a, sequence->first_open, last.c});
        matcher->counts.unmatched_collectives += meeting->arrivals < meeting->size;
        release_meeting(matcher, meeting);
    }
    if (sequence->first_open < sequence->end)
        return;
    matcher->meeting_weight -= sequence->size / 32;
    map_remove(&matcher->sequences, entry);
    free(sequence);
}

static bool spans_hosts(struct matcher *matcher, const struct group *group, uint32_t rank)
{
    if (!group || !matcher->several_hosts)
        return false;
    struct map_key key = {(uintptr_t)group, (uintptr_t)matcher->ranks[rank].host, 0};
    bool *spans = map_get(&matcher->group_hosts, key);
    if (spans || !(spans = matcher_check(matcher, map_obtain(&matcher->group_hosts, key, 1))))
        return spans && *spans;
    for (uint32_t index = 0; index < group->size && !*spans; index++)
        *spans = group->members[index] < 0 ||
                 matcher_remote(matcher, rank, (uint32_t)group->members[index]);
    return *spans;
}

static struct meeting *open_meeting(struct matcher *matcher, struct map_key key, uint32_t rank,
                                    const struct operation *operation, uint32_t size)
{
    size_t size_bytes =
        sizeof(struct meeting) + members_kept(operation->action, size) * sizeof(void *);
    struct meeting *meeting =
        matcher_check(matcher, map_obtain(&matcher->meetings, key, size_bytes));
    if (!meeting)
        return NULL;
    bool remote = spans_hosts(matcher, operation->scope.local, rank) ||
                  spans_hosts(matcher, operation->scope.remote, rank);
    *meeting = (struct meeting){
        key,          ++matcher->counts.collectives,          operation->action, size,
        .holders = 1, .link = remote ? EDGE_BETWEEN_HOSTS : 0};
    matcher->meeting_weight += meeting_weight(meeting);
    return meeting;
}

/*
 * Ranks may start persistent collectives in different orders, so each has a sequence of its own.
 * Its tag tells which it is; where the recording has none, its kind and its root must do.
 */
static uint64_t sequence_of(const struct thread *thread, const struct operation *operation)
{
    if (!(operation->flags & OPERATION_NONBLOCKING) ||
        thread->call.operations->action != ACTION_LOCAL)
        return 0;
    uint32_t root = operation->scope.remote ? 0 : (uint32_t)operation->peer;
    return (uint64_t)(uint32_t)operation->tag << 32 | root << 8 | operation->action;
}

static struct meeting *next_meeting(struct matcher *matcher, const struct thread *thread,
                                    const struct operation *operation, uint32_t member,
                                    uint32_t size)
{
    struct map_key key = {operation->scope.identity, 0, sequence_of(thread, operation)};
    struct sequence *sequence = matcher_check(
        matcher, map_obtain(&matcher->sequences, key, sizeof *sequence + size * sizeof(uint64_t)));
    if (!sequence)
        return NULL;
    if (!sequence->size) {
        sequence->size = size;
        matcher->meeting_weight += size / 32;
    }
    if (sequence->size != size) {
        matcher->counts.mismatched++;
        return NULL;
    }
    key.b = sequence->next[member] > sequence->first_open ? sequence->next[member]
                                                          : sequence->first_open;
    struct meeting *meeting = key.b < sequence->end
                                  ? map_get(&matcher->meetings, key)
                                  : open_meeting(matcher, key, thread->step.rank, operation, size);
    if (meeting) {
        sequence->next[member] = key.b + 1;
        sequence->end += key.b == sequence->end;
    }
    return meeting;
}

static void add_latest(struct matcher *matcher, struct latest *latest, const struct point *entry)
{
    point_join(matcher, &latest->first, &latest->second, entry);
    latest->count++;
}

static void arrive(struct matcher *matcher, struct meeting *meeting, uint32_t member, bool is_root,
                   struct point *entry)
{
    meeting->arrivals++;
    point_replace(matcher, &meeting->last, entry);
    if (is_root)
        point_replace(matcher, &meeting->root, entry);
    if (!members_kept(meeting->action, meeting->size)) {
        add_latest(matcher, &meeting->entries, entry);
        return;
    }
    struct point **members = meeting->members;
    point_replace(matcher, &members[member], entry);
    for (; meeting->action == ACTION_PREFIX && meeting->prefix < meeting->size &&
           members[meeting->prefix];
         meeting->prefix++)
        if (meeting->prefix)
            point_raise(matcher, &members[meeting->prefix], members[meeting->prefix - 1]);
}

/* Gives whether MPI's rules make others wait for this member. */
static bool assign_needs(const struct matcher *matcher, const struct operation *operation,
                         bool is_root, struct participant *participant)
{
    bool binding = !(operation->flags & OPERATION_LOOSE) && !operation->scope.remote;
    /* A collective that moves nothing need not wait at all, unless waiting is its purpose. */
    bool required =
        binding &&
        (operation->bytes ||
         strcasestr(recording_function(matcher->recording, operation->function)->name, "barrier"));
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
    struct meeting *meeting =
        size > 1 ? next_meeting(matcher, thread, operation, member, size) : NULL;
    bool is_root = operation->peer == (scope->remote ? PEER_ROOT : (int32_t)scope->rank);
    if (meeting)
        arrive(matcher, meeting, member, is_root, thread->step.entry);
    /* The only all-to-all on a window is the one that frees it. */
    if (operation->action == ACTION_ALL_TO_ALL && (!meeting || meeting->arrivals == size))
        window_forget(matcher, scope);
    if (!meeting)
        return NULL;
    struct participant *participant = NULL;
    if (meeting->action != operation->action)
        matcher->counts.mismatched++;
    else
        participant =
            matcher_check(matcher, pool_take(&matcher->participant_pool, sizeof *participant));
    if (participant) {
        *participant = (struct participant){.meeting = meeting,
                                            .entry = point_hold(thread->step.entry),
                                            .sources = scope->sources,
                                            .member = member,
                                            .bytes = operation->bytes};
        if (assign_needs(matcher, operation, is_root, participant))
            MATCHER_NOTE(matcher, NOTE_GIVES, &thread->step, .number = meeting->number);
        meeting->holders++;
    }
    if (meeting->arrivals == size)
        close_meetings(matcher, meeting->key);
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
    return participant->entry != step->entry && participant->needs == NEEDS_ALL &&
           participant->flags == EDGE_REQUIRED && participant->meeting->size > 2;
}

void collective_need(struct matcher *matcher, struct thread *thread,
                     struct participant *participant)
{
    if (participant->entry != thread->step.entry && participant->meeting->size > 2)
        add_latest(matcher, &participant->meeting->waits, thread->step.entry);
    if (participant->takes_data)
        MATCHER_NOTE(matcher, NOTE_TAKES, &thread->step, .number = participant->meeting->number);
    thread_need(matcher, thread, (struct need){NEED_COLLECTIVE, .participant = participant});
}

/* The members whose points it needs one by one; others are in the meeting's own. */
static struct point *const *source_of(const struct participant *participant, uint32_t index)
{
    uint32_t member = (uint32_t)participant->sources->members[index];
    bool other = member < participant->meeting->size && member != participant->member;
    return other ? &participant->meeting->members[member] : NULL;
}

static bool is_ready(const struct participant *participant)
{
    const struct meeting *meeting = participant->meeting;
    if (participant->needs == NEEDS_SOURCES)
        for (uint32_t index = 0; index < participant->sources->size; index++)
            if (source_of(participant, index) && !*source_of(participant, index))
                return false;
    return participant->needs == NEEDS_ALL ? meeting->arrivals == meeting->size
           : participant->needs == NEEDS_ROOT
               ? meeting->root != NULL
               : participant->needs != NEEDS_LOWER || meeting->prefix >= participant->member;
}

/* A quick call was not seen waiting for whoever comes later. */
bool collective_is_settled(const struct matcher *matcher, const struct thread *thread,
                           const struct participant *participant)
{
    const struct meeting *meeting = participant->meeting;
    if (needs_waits(participant, &thread->step))
        return false;
    if (meeting->arrivals == meeting->size)
        return true;
    bool eager =
        (participant->flags & EDGE_RENDEZVOUS) && participant->bytes < matcher->rules.small_bytes;
    return !thread_was_held_up(matcher, thread) && (eager || is_ready(participant));
}

bool collective_is_overdue(const struct participant *participant)
{
    return (participant->flags & EDGE_REQUIRED) && !is_ready(participant);
}

static struct edge *add_edge(struct matcher *matcher, struct thread *thread,
                             const struct participant *participant, const struct point *cause,
                             uint32_t flags)
{
    const struct meeting *meeting = participant->meeting;
    struct edge *edge = thread_add_edge(
        matcher, thread, cause, meeting->action == ACTION_FENCE ? WAIT_WINDOW : WAIT_COLLECTIVE,
        flags | meeting->link, participant->bytes);
    const struct caller *caller = &participant->entry->caller;
    if (edge) {
        edge->members = meeting->size;
        edge->call_site = (uint64_t)caller->function << 40 ^ (uint64_t)caller->site << 3 ^
                          (uint64_t)participant->needs;
    }
    return edge;
}

static void add_edge_to_others(struct matcher *matcher, struct thread *thread,
                               const struct participant *participant, const struct latest *latest,
                               const struct point *own, uint32_t flags)
{
    struct edge *edge = latest->count > 1 && latest->second
                            ? add_edge(matcher, thread, participant, latest->first, flags)
                            : NULL;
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
    if (one)
        add_edge(matcher, thread, participant, one, flags);
    for (uint32_t index = 0;
         participant->needs == NEEDS_SOURCES && index < participant->sources->size; index++)
        if (source_of(participant, index) && *source_of(participant, index)) {
            add_edge(matcher, thread, participant, *source_of(participant, index), flags);
            flags |= EDGE_SAME_DATA;
        }
    if (participant->needs == NEEDS_ALL)
        add_edge_to_others(matcher, thread, participant, &meeting->entries, participant->entry,
                           flags);
}

void collective_add_edges(struct matcher *matcher, struct thread *thread,
                          const struct participant *participant)
{
    const struct meeting *meeting = participant->meeting;
    struct step *step = &thread->step;
    size_t first = step->edge_count;
    bool ready = is_ready(participant), early = !ready;
    add_named_edges(matcher, thread, participant);
    for (size_t index = first; index < step->edge_count; index++)
        early |= matcher->edges[index].gross_ns > thread_leave_ns(thread);
    if (early && (participant->flags & EDGE_OPTIONAL)) {
        step->edge_count = first;
        add_edge(matcher, thread, participant, NULL, EDGE_OPTIONAL | EDGE_UNMET);
    }
    /* Its tree holds half of the members. Where fewer had come, something else moved it on. */
    if (needs_waits(participant, step) && 2 * meeting->waits.count < meeting->size)
        add_edge(matcher, thread, participant, NULL, EDGE_OPTIONAL | EDGE_UNMET | EDGE_SAME_DATA);
    else if (needs_waits(participant, step) && step->overdue_ns == 0)
        add_edge_to_others(matcher, thread, participant, &meeting->waits, step->entry,
                           EDGE_OPTIONAL | EDGE_SAME_DATA);
    /* Trees and sparse exchanges wait for members that MPI's rules do not name. */
    if (!(participant->needs == NEEDS_ALL && participant->flags & EDGE_REQUIRED) &&
        meeting->last->caller.rank != step->rank &&
        thread_seen_waiting(matcher, thread, meeting->last))
        add_edge(matcher, thread, participant, meeting->last,
                 (participant->broadcasts ? EDGE_RENDEZVOUS : 0U) |
                     (step->edge_count > first ? EDGE_SAME_DATA : 0U));
    if (!ready && (participant->flags & EDGE_REQUIRED) && participant->needs == NEEDS_ALL &&
        map_get(&matcher->meetings, meeting->key) == meeting)
        close_meetings(matcher, meeting->key);
}

void collective_release(struct matcher *matcher, struct participant *participant)
{
    release_meeting(matcher, participant->meeting);
    point_release(matcher, participant->entry);
    pool_give(&matcher->participant_pool, &participant->link);
}

void collectives_give_up(struct matcher *matcher)
{
    for (size_t at = 0; at < matcher->sequences.capacity; at++) {
        const struct sequence *sequence = matcher->sequences.entries[at].value;
        matcher->meeting_weight -= sequence ? sequence->size / 32 : 0;
    }
    for (size_t at = 0; at < matcher->meetings.capacity; at++)
        if (matcher->meetings.entries[at].value)
            release_meeting(matcher, matcher->meetings.entries[at].value);
    matcher->counts.unmatched_collectives += matcher->meetings.count;
    map_clear(&matcher->meetings, NULL);
    map_clear(&matcher->sequences, free);
    map_clear(&matcher->group_hosts, free);
}
