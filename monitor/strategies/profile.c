#include "monitor/strategies/profile.h"

#include "monitor/handles/resolve.h"
#include "monitor/handles/stack.h"

static void configure(struct layer *layer)
{
    layer->needs = PROFILE_NEEDS;
    layer->detail = DETAIL_PROFILE;
    layer->sink = &tally_sink;
    if (spec_has(layer->options, "by", "site") || layer->stack_depth > 1)
        layer->begin_flags |= BEGIN_BY_SITE;
    if (spec_has(layer->options, "by", "peer"))
        layer->begin_flags |= BEGIN_BY_PEER;
}

static struct tally_counters *find_row(struct profiler *profiler, enum function function,
                                       const struct resolved *resolved,
                                       const struct call_stack *stack)
{
    unsigned by = profiler->tallier.lane.layer->begin_flags;
    struct record record;
    record.tally.function = function;
    record.tally.action = resolved->action;
    record.tally.peer = by & BEGIN_BY_PEER ? resolve_world_peer(resolved) : PEER_NONE;
    record.tally.stack = *stack;
    if (!(by & BEGIN_BY_SITE))
        record.tally.stack.depth = 0;

    struct map_key key = {(uint64_t)record.tally.peer, record.tally.action << 16 | function,
                          stack_hash(&record.tally.stack)};
    struct tally_counters *row = map_get(&profiler->rows, key);
    if (row)
        return row;
    stack_note_modules(&record.tally.stack);
    row = tally_add_row(&profiler->tallier, &record);
    if (row && !map_put(&profiler->rows, key, row))
        monitor_fault("out of memory");
    return row;
}

static struct cache_entry *add_bytes(struct profiler *profiler,
                                     const struct raw_operation *operation,
                                     const struct call_stack *stack)
{
    struct raw_operation key;
    profile_key(&key, operation);
    struct cache_entry *entry = cache_claim(&profiler->cache, &key);
    uint32_t epoch = monitor_epoch();
    if (entry->epoch != epoch || operation->count > entry->largest_count) {
        thread_stall(profiler->tallier.lane.thread);
        key.count = operation->count > 0;
        struct resolved resolved = resolve(&key);
        entry->row = find_row(profiler, key.function, &resolved, stack);
        entry->unit_sent = resolved.flags & OPERATION_SENDS ? resolved.bytes : 0;
        entry->unit_received = resolved.flags & OPERATION_RECEIVES ? resolved.bytes : 0;
        entry->largest_count = key.count ? INT64_MAX : 0;
        entry->usual_span = 0;
        entry->epoch = epoch;
        scope_put(resolved.scope);
    }
    profile_add_bytes(entry, operation);
    return entry;
}

static void note_usual_times(struct cache_entry *entry)
{
    const struct tally_counters *row = entry->row;
    entry->usual_ticks = row->least_ticks ? row->least_ticks : 1;
    entry->usual_span = ticks_between(entry->usual_ticks, row->most_ticks < TALLY_LAST_BIN_TICKS
                                                              ? row->most_ticks + 1
                                                              : TALLY_LAST_BIN_TICKS);
}

void profile_add_part(struct profiler *profiler, const struct raw_operation *part)
{
    struct call_stack stack;
    thread_stall(profiler->tallier.lane.thread);
    add_bytes(profiler, part, stack_of(profiler->tallier.lane.thread, part->site, &stack));
}

static void leave(struct lane *lane, const struct call *call)
{
    struct profiler *profiler = (struct profiler *)lane;
    struct call_stack room;
    struct raw_operation operation;
    const struct call_stack *stack =
        stack_key_call(&operation, &room, call, lane->layer->stack_depth);
    for (size_t index = 0; index < call->part_count; index++) {
        struct raw_operation part;
        stack_key_part(&part, &operation, call, index);
        if (part.action == ACTION_RECEIVE || part.scope_kind == SCOPE_PERSISTENT)
            add_bytes(profiler, &part, stack);
    }
    struct cache_entry *entry = add_bytes(profiler, &operation, stack);
    tally_time(&profiler->tallier, entry->row, ticks_between(call->enter_ticks, call->leave_ticks),
               call->before_ticks);
    note_usual_times(entry);
    tally_count(&profiler->tallier, entry->row, call);
}

static void attach(struct lane *lane)
{
    struct profiler *profiler = (struct profiler *)lane;
    profiler->pending_bin = &profiler->no_bin;
}

static void detach(struct lane *lane)
{
    ++*((struct profiler *)lane)->pending_bin;
    attach(lane);
}

const struct strategy profile_strategy = {
    .state_bytes = sizeof(struct profiler),
    .hot_path = PATH_PROFILE,
    .configure = configure,
    .attach = attach,
    .detach = detach,
    .leave = leave,
    .settle = tally_settle,
};
