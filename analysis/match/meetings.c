#include "analysis/match/meetings.h"

#include "analysis/match/notices.h"

#include <stdlib.h>

/* It exists only while some meeting is open: with none, all members have entered equally many. */
struct sequence {
    uint64_t first_open, end;
    uint32_t size;
    bool broken;               /* some member's count is behind, and must be remembered */
    struct meeting *gathering; /* or NULL */
    uint64_t next[];           /* by member; and then by worker, what all of its members add */
};

/* Where the members of a scope are. */
struct roster {
    uint32_t link, counter;
    uint32_t own_members, worker_count;
    uint32_t workers[]; /* the others that have some */
};

/* The point follows; or two, for the latest of several. */
struct arrival_notice {
    uint64_t scope, sequence, wait_number;
    struct meeting_kind kind;
    uint32_t member, count; /* `count` is 0 for a single member */
    bool is_root;
};

static uint32_t members_kept(const struct meeting_kind *kind)
{
    return kind->action == ACTION_PREFIX || kind->action == ACTION_NEIGHBOURS ? kind->size : 0;
}

void meeting_release(struct matcher *matcher, struct meeting *meeting)
{
    if (--meeting->holders)
        return;
    matcher->meeting_weight -= meeting->weight;
    point_release(matcher, meeting->root);
    arrivals_clear(matcher, &meeting->entries);
    arrivals_clear(matcher, &meeting->waits);
    latest_release(matcher, &meeting->gathered);
    for (uint32_t member = members_kept(&meeting->kind); member--;)
        point_release(matcher, meeting->members[member]);
    free(meeting);
}

static bool is_counted_here(const struct matcher *matcher, const struct meeting *meeting)
{
    return meeting->kind.counter == matcher->worker;
}

/* Closes a meeting, and those before it. */
static void close_meetings(struct matcher *matcher, struct map_key last)
{
    struct map_entry *entry = map_find(&matcher->sequences, (struct map_key){last.a, 0, last.c});
    struct sequence *sequence = entry->value;
    for (; sequence->first_open <= last.b; sequence->first_open++) {
        struct meeting *meeting =
            map_take(&matcher->meetings, (struct map_key){last.a, sequence->first_open, last.c});
        bool lacks = meeting->entries.count < meeting->kind.size;
        matcher->counts.unmatched_collectives += lacks && is_counted_here(matcher, meeting);
        sequence->broken |= lacks && !matcher->in_order;
        meeting_release(matcher, meeting);
    }
    if (sequence->first_open < sequence->end || sequence->broken)
        return;
    matcher->meeting_weight -= sequence->size / 32;
    map_remove(&matcher->sequences, entry);
    free(sequence);
}

void meeting_give_up(struct matcher *matcher, struct meeting *meeting)
{
    if (map_get(&matcher->meetings, meeting->key) == meeting)
        close_meetings(matcher, meeting->key);
}

/* `workers` is a mark for each, until it is made a list. */
static void survey_group(const struct matcher *matcher, const struct group *group, uint32_t rank,
                         struct roster *roster)
{
    for (uint32_t index = 0; group && index < group->size; index++) {
        int32_t member = group->members[index];
        if (matcher->several_hosts &&
            (member < 0 || matcher_remote(matcher, rank, (uint32_t)member)))
            roster->link = EDGE_BETWEEN_HOSTS;
        if (member >= 0)
            roster->workers[matcher->peers[member].worker]++;
    }
}

static const struct roster *find_roster(struct matcher *matcher, const struct scope *scope,
                                        uint32_t rank)
{
    struct map_key key = {(uintptr_t)scope->local, (uintptr_t)scope->remote, 0};
    struct roster *roster = matcher_check(
        matcher, map_obtain(&matcher->rosters, key,
                            sizeof *roster + matcher->worker_count * sizeof *roster->workers));
    if (!roster || roster->own_members)
        return roster;
    survey_group(matcher, scope->local, rank, roster);
    survey_group(matcher, scope->remote, rank, roster);
    uint32_t own_members = roster->workers[matcher->worker];
    roster->own_members = own_members ? own_members : 1;
    for (uint32_t worker = 0; worker < matcher->worker_count; worker++)
        if (roster->workers[worker] && worker != matcher->worker)
            roster->workers[roster->worker_count++] = worker;
    bool is_first = !roster->worker_count || matcher->worker < *roster->workers;
    roster->counter = is_first ? matcher->worker : *roster->workers;
    return roster;
}

static void add_weight(struct matcher *matcher, struct meeting *meeting, size_t weight)
{
    meeting->weight += weight;
    matcher->meeting_weight += weight;
}

static struct meeting *open_meeting(struct matcher *matcher, struct map_key key,
                                    const struct meeting_kind *kind)
{
    size_t size_bytes = sizeof(struct meeting) + members_kept(kind) * sizeof(void *);
    struct meeting *meeting =
        matcher_check(matcher, map_obtain(&matcher->meetings, key, size_bytes));
    if (!meeting)
        return NULL;
    *meeting = (struct meeting){key, .kind = *kind, .holders = 1};
    meeting->number = matcher->counts.collectives += is_counted_here(matcher, meeting);
    add_weight(matcher, meeting, 3 + members_kept(kind) / 16);
    return meeting;
}

static void mismatch(struct matcher *matcher)
{
    matcher->counts.mismatched++;
    matcher_need_order(matcher, "members of a collective disagree on what it is");
}

static struct sequence *find_sequence(struct matcher *matcher, struct map_key key, uint32_t size)
{
    size_t size_bytes =
        sizeof(struct sequence) + ((size_t)size + matcher->worker_count) * sizeof(uint64_t);
    struct sequence *sequence =
        matcher_check(matcher, map_obtain(&matcher->sequences, key, size_bytes));
    if (sequence && !sequence->size) {
        sequence->size = size;
        matcher->meeting_weight += size / 32;
    }
    if (!sequence || sequence->size == size)
        return sequence;
    mismatch(matcher);
    return NULL;
}

/* The member's next, where its worker's members have entered `together` more at once. */
static struct meeting *next_meeting(struct matcher *matcher, struct sequence *sequence,
                                    struct map_key key, const struct meeting_kind *kind,
                                    uint32_t member, uint64_t together)
{
    key.b = sequence->next[member] + together;
    if (key.b < sequence->first_open) {
        matcher_need_order(matcher, "a rank came to a collective after the others had left it");
        sequence->next[member] += sequence->first_open - key.b;
        key.b = sequence->first_open;
    }
    if (key.b < sequence->end)
        return map_get(&matcher->meetings, key);
    struct meeting *meeting = open_meeting(matcher, key, kind);
    sequence->end += meeting != NULL;
    return meeting;
}

static void wake_members(struct matcher *matcher, const struct meeting *meeting)
{
    for (size_t index = 0; !matcher->in_order && index < meeting->entries.listed; index++) {
        uint32_t rank = meeting->entries.items[index].rank;
        if (matcher->awaited[rank] == meeting)
            matcher_wake(matcher, rank);
    }
}

static void close_if_full(struct matcher *matcher, struct meeting *meeting)
{
    if (meeting->entries.count != meeting->kind.size)
        return;
    wake_members(matcher, meeting);
    close_meetings(matcher, meeting->key);
}

static void arrive(struct matcher *matcher, struct meeting *meeting, uint32_t member, bool is_root,
                   struct point *entry)
{
    arrivals_add(matcher, &meeting->entries, entry, member);
    add_weight(matcher, meeting, meeting->entries.listed & 1);
    if (is_root && meeting->root)
        matcher_need_order(matcher, "members of a collective disagree on its root");
    if (is_root)
        point_replace(matcher, &meeting->root, entry);
    if (!members_kept(&meeting->kind))
        return;
    struct point **members = meeting->members;
    point_replace(matcher, &members[member], entry);
    for (; meeting->kind.action == ACTION_PREFIX && meeting->prefix < meeting->kind.size &&
           members[meeting->prefix];
         meeting->prefix++)
        if (meeting->prefix)
            point_raise(matcher, &members[meeting->prefix], members[meeting->prefix - 1]);
}

static void tell(struct matcher *matcher, const struct meeting *meeting,
                 struct arrival_notice notice, const struct point *first,
                 const struct point *second)
{
    notice.scope = meeting->key.a;
    notice.sequence = meeting->key.c;
    notice.kind = meeting->kind;
    for (uint32_t index = 0; index < meeting->roster->worker_count; index++) {
        struct parcel *parcel =
            notice_begin(matcher, meeting->roster->workers[index], NOTICE_ARRIVAL);
        PARCEL_PUT(parcel, notice);
        notice_put_point(matcher, parcel, first);
        if (second)
            notice_put_point(matcher, parcel, second);
    }
}

/* The rest may be long in coming, so those that are here go one by one. */
static void stop_gathering(struct matcher *matcher, struct sequence *sequence)
{
    const struct meeting *meeting = sequence->gathering;
    sequence->gathering = NULL;
    for (size_t index = 0; meeting && index < meeting->entries.listed; index++) {
        const struct arrival *arrival = &meeting->entries.items[index];
        if (matcher_owns(matcher, arrival->rank))
            tell(matcher, meeting, (struct arrival_notice){.member = arrival->member},
                 arrival->entry, NULL);
    }
}

static bool counts_waits(const struct meeting *meeting)
{
    return meeting->kind.size > 2 && meeting->kind.action != ACTION_ROOT_TO_ALL &&
           !members_kept(&meeting->kind);
}

static void announce(struct matcher *matcher, struct sequence *sequence, struct meeting *meeting,
                     const struct operation *operation, struct attendee *attendee,
                     const struct point *entry)
{
    bool nonblocking = operation->flags & OPERATION_NONBLOCKING;
    bool gathers = attendee->needs_only_latest && !nonblocking &&
                   (!meeting->own_count || sequence->gathering == meeting);
    if (!gathers || sequence->gathering != meeting)
        stop_gathering(matcher, sequence);
    meeting->own_count++;
    if (!gathers) {
        attendee->wait_number = nonblocking && counts_waits(meeting) ? ++matcher->waits : 0;
        tell(matcher, meeting,
             (struct arrival_notice){.wait_number = attendee->wait_number,
                                     .member = attendee->member,
                                     .is_root = attendee->is_root},
             entry, NULL);
        return;
    }
    sequence->gathering = meeting;
    meeting->first_gathered = meeting->gathered.first
                                  ? moment_earlier(meeting->first_gathered, entry->moment)
                                  : entry->moment;
    latest_add(matcher, &meeting->gathered, entry);
    if (meeting->own_count < meeting->roster->own_members || matcher->out_of_memory)
        return;
    sequence->gathering = NULL;
    tell(matcher, meeting,
         (struct arrival_notice){.member = attendee->member, .count = meeting->own_count},
         meeting->gathered.first, meeting->gathered.second);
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

struct meeting *meeting_enter(struct matcher *matcher, struct thread *thread,
                              const struct operation *operation, uint32_t size,
                              struct attendee *attendee)
{
    struct map_key key = {operation->scope.identity, 0, sequence_of(thread, operation)};
    const struct roster *roster = find_roster(matcher, &operation->scope, thread->step.rank);
    struct sequence *sequence = roster ? find_sequence(matcher, key, size) : NULL;
    if (!sequence)
        return NULL;
    struct meeting_kind kind = {operation->action, size, roster->link, roster->counter};
    struct meeting *meeting = next_meeting(matcher, sequence, key, &kind, attendee->member, 0);
    if (!meeting)
        return NULL;
    sequence->next[attendee->member]++;
    if (meeting->kind.action != operation->action)
        mismatch(matcher);
    if (roster->worker_count) {
        meeting->roster = roster;
        announce(matcher, sequence, meeting, operation, attendee, thread->step.entry);
    }
    arrive(matcher, meeting, attendee->member, attendee->is_root, thread->step.entry);
    if (sequence->gathering == meeting && meeting->entries.count == size)
        stop_gathering(matcher, sequence);
    meeting->holders++;
    close_if_full(matcher, meeting);
    return meeting;
}

static void add_wait(struct matcher *matcher, struct meeting *meeting, struct point *entry)
{
    arrivals_add(matcher, &meeting->waits, entry, 0);
    if (meeting->waits.count == meeting->kind.size)
        wake_members(matcher, meeting);
}

void meeting_wait(struct matcher *matcher, struct meeting *meeting, struct point *entry,
                  uint64_t wait_number)
{
    if (counts_waits(meeting))
        add_wait(matcher, meeting, entry);
    for (uint32_t index = 0; wait_number && index < meeting->roster->worker_count; index++) {
        struct parcel *parcel = notice_begin(matcher, meeting->roster->workers[index], NOTICE_WAIT);
        PARCEL_PUT(parcel, wait_number);
        notice_put_point(matcher, parcel, entry);
    }
}

uint64_t meetings_first_untold(const struct matcher *matcher)
{
    uint64_t first = MOMENT_NEVER;
    for (size_t at = 0; at < matcher->sequences.capacity; at++) {
        const struct sequence *sequence = matcher->sequences.entries[at].value;
        if (sequence && sequence->gathering)
            first = moment_earlier(first, sequence->gathering->first_gathered);
    }
    return first;
}

void meetings_tell_all(struct matcher *matcher)
{
    for (size_t at = 0; at < matcher->sequences.capacity; at++)
        if (matcher->sequences.entries[at].value)
            stop_gathering(matcher, matcher->sequences.entries[at].value);
}

static void take_members(struct matcher *matcher, uint32_t worker,
                         const struct arrival_notice *notice, const struct latest *entries)
{
    struct map_key key = {notice->scope, 0, notice->sequence};
    struct sequence *sequence = find_sequence(matcher, key, notice->kind.size);
    uint64_t *together = sequence ? &sequence->next[sequence->size + worker] : NULL;
    struct meeting *meeting =
        sequence ? next_meeting(matcher, sequence, key, &notice->kind, notice->member, *together)
                 : NULL;
    if (!meeting)
        return;
    if (meeting->kind.action != notice->kind.action)
        mismatch(matcher);
    if (notice->count) {
        ++*together;
        meeting->entries.count += notice->count;
        latest_merge(matcher, &meeting->entries.latest, entries);
    } else {
        sequence->next[notice->member]++;
        arrive(matcher, meeting, notice->member, notice->is_root, entries->first);
    }
    if (notice->wait_number) {
        bool kept = map_put(&matcher->awaited_meetings,
                            (struct map_key){worker, notice->wait_number, 0}, meeting);
        meeting->holders += kept;
        matcher->out_of_memory |= !kept;
    }
    if (sequence->gathering == meeting && meeting->entries.count >= meeting->kind.size)
        stop_gathering(matcher, sequence);
    close_if_full(matcher, meeting);
}

void meetings_take_arrival(struct matcher *matcher, uint32_t worker, struct delivery *delivery)
{
    struct arrival_notice notice;
    DELIVERY_TAKE(delivery, notice);
    struct latest entries = {notice_take_point(matcher, delivery), NULL};
    if (notice.count && entries.first)
        entries.second = notice_take_point(matcher, delivery);
    if (!matcher->out_of_memory)
        take_members(matcher, worker, &notice, &entries);
    latest_release(matcher, &entries);
}

void meetings_take_wait(struct matcher *matcher, uint32_t worker, struct delivery *delivery)
{
    struct map_key key = {worker, 0, 0};
    DELIVERY_TAKE(delivery, key.b);
    struct point *entry = notice_take_point(matcher, delivery);
    struct meeting *meeting = map_take(&matcher->awaited_meetings, key);
    if (meeting && entry)
        add_wait(matcher, meeting, entry);
    if (meeting)
        meeting_release(matcher, meeting);
    point_release(matcher, entry);
}

static void release_all(struct matcher *matcher, struct map *meetings)
{
    for (size_t at = 0; at < meetings->capacity; at++)
        if (meetings->entries[at].value)
            meeting_release(matcher, meetings->entries[at].value);
    map_clear(meetings, NULL);
}

void meetings_give_up(struct matcher *matcher)
{
    for (size_t at = 0; at < matcher->sequences.capacity; at++) {
        const struct sequence *sequence = matcher->sequences.entries[at].value;
        matcher->meeting_weight -= sequence ? sequence->size / 32 : 0;
    }
    for (size_t at = 0; at < matcher->meetings.capacity; at++) {
        const struct meeting *meeting = matcher->meetings.entries[at].value;
        matcher->counts.unmatched_collectives += meeting && is_counted_here(matcher, meeting);
    }
    release_all(matcher, &matcher->meetings);
    release_all(matcher, &matcher->awaited_meetings);
    map_clear(&matcher->sequences, free);
}
