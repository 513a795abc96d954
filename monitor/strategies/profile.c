#include "monitor/strategies/profile.h"

#include "core/base/random.h"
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

    uint64_t key = (uint64_t)record.tally.peer << 32 | record.tally.action << 16 | function;
    void **row = map_at(&profiler->rows, random_mix(key) + stack_hash(&record.tally.stack));
    if (row && *row)
        return *row;
    stack_note_modules(&record.tally.stack);
    struct tally_counters *added = tally_add_row(&profiler->tallier, &record);
    if (row)
        *row = added;
    return added;
}

/* Adds the operation's bytes, and returns its row. */
static struct tally_counters *add_operation(struct profiler *profiler, struct operation operation,
                                            const struct call_stack *stack)
{
    struct operation key = profile_key(operation);
    struct cache_entry *entry = cache_claim(&profiler->cache, &key);
    uint32_t epoch = monitor_epoch();
    if (entry->epoch != epoch) {
        thread_stall(profiler->tallier.lane.thread);
        struct resolved resolved = resolve(&key);
        entry->row = find_row(profiler, key.function, &resolved, stack);
        entry->unit_sent = resolved.flags & OPERATION_SENDS ? resolved.bytes : 0;
        entry->unit_received = resolved.flags & OPERATION_RECEIVES ? resolved.bytes : 0;
        entry->epoch = epoch;
        scope_put(resolved.scope);
    }
    profile_add_bytes(entry, operation);
    return entry->row;
}

void profile_add_part(struct profiler *profiler, const struct operation *part)
{
    struct call_stack stack;
    thread_stall(profiler->tallier.lane.thread);
    stack_capture(&stack, part->site, 1);
    add_operation(profiler, *part, &stack);
}

static void leave(struct lane *lane, const struct call *call)
{
    struct profiler *profiler = (struct profiler *)lane;
    struct call_stack stack;
    struct operation operation = call->operation;
    operation.site = stack_capture(&stack, operation.site, lane->layer->stack_depth);
    for (size_t index = 0; index < call->part_count; index++) {
        struct operation part = ((struct operation *)lane->thread->parts.memory)[index];
        part.site = operation.site;
        if (part.action == ACTION_RECEIVE || part.scope_kind == SCOPE_PERSISTENT)
            add_operation(profiler, part, &stack);
    }
    struct tally_counters *row = add_operation(profiler, operation, &stack);
    tally_time(row, ticks_between(call->enter_ticks, call->leave_ticks));
    tally_count(&profiler->tallier, row, call);
}

const struct strategy profile_strategy = {
    .state_bytes = sizeof(struct profiler),
    .hot_path = PATH_PROFILE,
    .configure = configure,
    .leave = leave,
    .settle = tally_settle,
};
