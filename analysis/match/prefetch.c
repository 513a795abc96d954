/* Among thousands of threads every look-up misses the cache, unless it began some turns before. */
#include "analysis/match/requests.h"
#include "analysis/match/turns.h"

enum {
    MOST_OPERATIONS = 6,
};

/* Each follows the pointers that the one before it fetched. */
enum stage {
    STAGE_ENTRY,
    STAGE_VALUE,
    STAGE_CHANNEL, /* of a request that is completed */
    STAGE_COUNT,
};

FETCHING void fetch_key(const struct map *map, struct map_key key, enum stage stage)
{
    if (stage == STAGE_ENTRY && map->capacity)
        fetch_ahead(&map->entries[map_home(map, key)], 2 * (size_t)CACHE_LINE_BYTES);
    const void *value = stage == STAGE_VALUE ? map_get(map, key) : NULL;
    if (value)
        fetch_ahead(value, 3 * (size_t)CACHE_LINE_BYTES);
}

FETCHING void fetch_operation(const struct matcher *matcher, const struct thread *thread,
                              const struct operation *operation, enum stage stage)
{
    uint32_t action = operation->action;
    bool nonblocking = operation->flags & OPERATION_NONBLOCKING;
    if (action == ACTION_COMPLETION || (nonblocking && stage == STAGE_ENTRY))
        fetch_key(&matcher->requests, request_key(thread, operation->handle), stage);
    if (action == ACTION_RECEIVE)
        fetch_key(nonblocking ? &matcher->postings : &matcher->channels,
                  channel_between(operation, operation->partner, thread->step.rank), stage);
    else if (action >= ACTION_SEND && action <= ACTION_BUFFERED_SEND)
        fetch_key(&matcher->channels,
                  channel_between(operation, thread->step.rank, operation->partner), stage);
    const struct request *request =
        action == ACTION_COMPLETION && stage == STAGE_CHANNEL
            ? map_get(&matcher->requests, request_key(thread, operation->handle))
            : NULL;
    if (request)
        __builtin_prefetch(request->made);
    if (request && request->receive == RECEIVE_POSTED) {
        fetch_key(&matcher->postings, request->posting, STAGE_ENTRY);
        fetch_key(&matcher->channels, request->channel, STAGE_ENTRY);
    } else if (request) {
        __builtin_prefetch(request->sent);
    }
}

void turns_look_ahead(struct turns *turns, const struct matcher *matcher)
{
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        const struct thread *thread = turns_at(turns, STAGE_COUNT - stage)->thread;
        size_t count = thread->phase == THREAD_ENTERING ? thread->call.operation_count : 0;
        for (size_t index = 0; index < count && index < MOST_OPERATIONS; index++)
            fetch_operation(matcher, thread, &thread->call.operations[index], stage);
    }
}
