/* One-sided epochs other than fences, which are collectives. */
#include "analysis/match/messages.h"
#include "analysis/match/past.h"

#include <stdlib.h>

enum {
    TARGETS_SEARCHED = 64, /* for the one that held up a call on every target */
};

/* One rank's access epoch, or its exposure epoch, on one window. */
struct epoch {
    size_t count;
    struct partner {
        uint32_t rank;
        struct message *post;
    } partners[];
};

static struct map_key notice(const struct operation *operation, uint32_t from, uint32_t to,
                             enum channel_kind kind)
{
    return channel_of(operation->scope.identity, from, to, 0, kind);
}

static void destroy_epoch(struct matcher *matcher, struct epoch *epoch)
{
    for (size_t index = 0; epoch && index < epoch->count; index++)
        message_release(matcher, epoch->partners[index].post);
    free(epoch);
}

static struct map_key epoch_key(const struct thread *thread, const struct operation *operation)
{
    bool exposure = operation->action == ACTION_POST || operation->action == ACTION_WAIT_EXPOSURE;
    return (struct map_key){operation->scope.identity, thread->step.rank, exposure};
}

/* MPI may hold an origin for its target's post in MPI_Win_start, or not until MPI_Win_complete. */
static void need_post(struct matcher *matcher, struct thread *thread, struct message *post)
{
    if (!post)
        return;
    post->holders++;
    thread_need(matcher, thread, (struct need){NEED_ARRIVAL, .message = post});
}

static void open_epoch(struct matcher *matcher, struct thread *thread,
                       const struct operation *operation)
{
    struct map_key key = epoch_key(thread, operation);
    destroy_epoch(matcher, map_take(&matcher->epochs, key));
    struct epoch *epoch = matcher_check(
        matcher, map_obtain(&matcher->epochs, key,
                            sizeof *epoch + thread->call.operation_count * sizeof(struct partner)));
    for (size_t index = 1; epoch && index < thread->call.operation_count; index++) {
        int32_t rank = scope_world_rank(&operation->scope, thread->call.operations[index].peer);
        if (rank < 0)
            continue;
        struct partner *partner = &epoch->partners[epoch->count++];
        partner->rank = (uint32_t)rank;
        if (operation->action == ACTION_POST) {
            struct map_key channel =
                notice(operation, thread->step.rank, partner->rank, CHANNEL_POST);
            message_release(matcher, message_send(matcher, thread, &channel, 0, 0, false));
        } else {
            struct map_key channel =
                notice(operation, partner->rank, thread->step.rank, CHANNEL_POST);
            partner->post = message_receive(matcher, &channel, thread->step.entry, 0);
            need_post(matcher, thread, partner->post);
        }
    }
}

static void close_epoch(struct matcher *matcher, struct thread *thread,
                        const struct operation *operation)
{
    struct epoch *epoch = map_take(&matcher->epochs, epoch_key(thread, operation));
    for (size_t index = 0; epoch && index < epoch->count; index++) {
        const struct partner *partner = &epoch->partners[index];
        if (operation->action == ACTION_COMPLETE) {
            struct map_key channel =
                notice(operation, thread->step.rank, partner->rank, CHANNEL_COMPLETE);
            message_release(matcher, message_send(matcher, thread, &channel, 0, 0, false));
            need_post(matcher, thread, partner->post);
        } else {
            struct map_key channel =
                notice(operation, partner->rank, thread->step.rank, CHANNEL_COMPLETE);
            struct message *message = message_receive(matcher, &channel, thread->step.entry, 0);
            if (message)
                thread_need(matcher, thread, (struct need){NEED_MESSAGE, .message = message});
        }
    }
    destroy_epoch(matcher, epoch);
}

static struct map_key lock_key(const struct operation *operation)
{
    return (struct map_key){operation->scope.identity, (uint32_t)operation->peer, 0};
}

/* Only a target that someone has locked exclusively has a lock to wait for. */
static void note_lock(struct matcher *matcher, const struct thread *thread,
                      const struct operation *operation)
{
    if (operation->flags & OPERATION_EXCLUSIVE)
        matcher_need_order(matcher, "the program locks windows exclusively");
    struct point **released = map_get(&matcher->locks, lock_key(operation));
    if (!released && (operation->flags & OPERATION_EXCLUSIVE))
        released = matcher_check(matcher,
                                 map_obtain(&matcher->locks, lock_key(operation), sizeof(void *)));
    if (released && operation->action == ACTION_UNLOCK)
        point_replace(matcher, released, thread->step.entry);
}

static void drop_lock(struct matcher *matcher, struct point **released)
{
    if (released)
        point_release(matcher, *released);
    free(released);
}

void window_forget(struct matcher *matcher, const struct scope *scope)
{
    for (uint32_t target = 0; matcher->locks.count && target < scope->local->size; target++)
        drop_lock(matcher, map_take(&matcher->locks, (struct map_key){scope->identity, target, 0}));
}

static void need_progress(struct matcher *matcher, struct thread *thread, int32_t rank)
{
    if (rank >= 0 && (uint32_t)rank != thread->step.rank)
        thread_need(matcher, thread, (struct need){NEED_PROGRESS, .number = (uint64_t)rank});
}

static void need_targets(struct matcher *matcher, struct thread *thread,
                         const struct operation *operation)
{
    const struct group *group = operation->scope.local;
    if (operation->peer != PEER_ANY)
        need_progress(matcher, thread, operation->partner);
    else if (group && group->size <= TARGETS_SEARCHED)
        for (uint32_t member = 0; member < group->size; member++)
            need_progress(matcher, thread, group->members[member]);
}

void window_enter(struct matcher *matcher, struct thread *thread, const struct operation *operation)
{
    if (operation->action == ACTION_POST || operation->action == ACTION_START) {
        open_epoch(matcher, thread, operation);
    } else if (operation->action == ACTION_COMPLETE || operation->action == ACTION_WAIT_EXPOSURE) {
        close_epoch(matcher, thread, operation);
    } else {
        if (operation->action == ACTION_LOCK || operation->action == ACTION_UNLOCK)
            note_lock(matcher, thread, operation);
        if (operation->action == ACTION_LOCK || thread_was_held_up(matcher, thread))
            thread_need(matcher, thread, (struct need){NEED_LOCK, .operation = operation});
        if (thread_was_held_up(matcher, thread))
            need_targets(matcher, thread, operation);
    }
}

static void add_edge(struct matcher *matcher, struct thread *thread, const struct point *cause)
{
    thread_add_edge(matcher, thread, cause, WAIT_WINDOW,
                    edge_link(matcher, thread->step.rank, cause->caller.rank), 0);
}

/* Many MPIs serve a passive target only while it is inside a call. */
void window_add_progress_edge(struct matcher *matcher, struct thread *thread,
                              const struct need *need)
{
    struct sighting target = question_answer(matcher, thread, need, (uint32_t)need->number, NULL);
    if (thread_seen_waiting(matcher, thread, target.entered) &&
        target.outside_since_ns <= thread_enter_ns(thread) + matcher->rules.held_up_ns)
        add_edge(matcher, thread, target.entered);
}

/* The order of lock holders is kept only where one was seen to wait for another. */
void window_add_lock_edge(struct matcher *matcher, struct thread *thread,
                          const struct operation *operation)
{
    struct point *const *lock = map_get(&matcher->locks, lock_key(operation));
    const struct point *released = lock ? *lock : NULL;
    if (released && released->caller.rank != thread->step.rank &&
        released->gross_ns > thread_enter_ns(thread) &&
        released->gross_ns <= thread_leave_ns(thread))
        add_edge(matcher, thread, released);
}

void windows_give_up(struct matcher *matcher)
{
    for (size_t at = 0; at < matcher->epochs.capacity; at++)
        destroy_epoch(matcher, matcher->epochs.entries[at].value);
    for (size_t at = 0; at < matcher->locks.capacity; at++)
        drop_lock(matcher, matcher->locks.entries[at].value);
    map_clear(&matcher->epochs, NULL);
    map_clear(&matcher->locks, NULL);
}
