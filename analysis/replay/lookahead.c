/* Among thousands of lanes every look-up misses the cache, unless it began some turns before. */
#include "analysis/replay/requests.h"
#include "analysis/replay/turns.h"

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

FETCHING void fetch_operation(const struct replay *replay, const struct lane *lane,
                              const struct operation *operation, enum stage stage)
{
    uint32_t action = operation->action;
    bool nonblocking = operation->flags & OPERATION_NONBLOCKING;
    if (action == ACTION_COMPLETION || (nonblocking && stage == STAGE_ENTRY))
        fetch_key(&replay->requests, request_key(lane, operation->handle), stage);
    if (action == ACTION_RECEIVE)
        fetch_key(nonblocking ? &replay->postings : &replay->channels,
                  channel_between(operation, operation->partner, lane->rank), stage);
    else if (action >= ACTION_SEND && action <= ACTION_BUFFERED_SEND)
        fetch_key(&replay->channels, channel_between(operation, lane->rank, operation->partner),
                  stage);
    const struct request *request =
        action == ACTION_COMPLETION && stage == STAGE_CHANNEL
            ? map_get(&replay->requests, request_key(lane, operation->handle))
            : NULL;
    if (request && request->receive == RECEIVE_POSTED) {
        fetch_key(&replay->postings, request->channel, STAGE_ENTRY);
        fetch_key(&replay->channels, request->channel, STAGE_ENTRY);
    } else if (request) {
        __builtin_prefetch(request->sent);
    }
}

void turns_look_ahead(struct turns *turns, const struct replay *replay)
{
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        const struct lane *lane = turns_at(turns, STAGE_COUNT - stage)->lane;
        size_t count = lane->phase == LANE_ENTERING ? lane->call.operation_count : 0;
        for (size_t index = 0; index < count && index < MOST_OPERATIONS; index++)
            fetch_operation(replay, lane, &lane->call.operations[index], stage);
    }
}
