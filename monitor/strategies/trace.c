#include "monitor/strategies/trace.h"

#include "core/base/random.h"
#include "monitor/engine/calibrate.h"
#include "monitor/engine/thread.h"
#include "monitor/handles/resolve.h"
#include "monitor/handles/stack.h"
#include "monitor/regions/slices.h"

static void configure(struct layer *layer)
{
    static const struct sink *const sinks[] = {
#define SINK(name) &name##_sink,
#include "monitor/sinks/sinks.def"
        NULL};
    layer->sink = sinks[0];
    for (size_t index = 0; sinks[index]; index++)
        if (spec_has(layer->options, "to", sinks[index]->name))
            layer->sink = sinks[index];
    layer->detail = DETAIL_TRACE;
    layer->needs = TRACE_NEEDS;
    if (layer->sink->flushes_each_call || layer->sink->at_collective)
        layer->needs |= NEEDS_WEIGHING;
    /* A gap in the trace must show, whatever the filter. */
    layer->watches[FUNCTION_Pcontrol] = true;
}

/* The only tag that counts is one that the operation does not give: a persistent request's. */
static uint64_t digest_of(const struct resolved *resolved, const struct raw_operation *operation,
                          const struct stream *stream)
{
    uint32_t tag = (uint32_t)(resolved->tag ^ operation->tag);
    uint64_t digest = random_mix(resolved->bytes + ((uint64_t)resolved->action << 56));
    digest = random_mix(digest + (resolved->scope ? resolved->scope->serial : 0));
    digest = random_mix(digest + ((uint64_t)resolved->peer << 32) + tag);
    return random_mix(digest + (stream->restarts << 32) + resolved->flags) | 1;
}

static void define(struct tracer *tracer, struct cache_entry *entry,
                   const struct raw_operation *operation, const struct resolved *resolved,
                   const struct call_stack *stack)
{
    struct stream *stream = &tracer->lane.stream;
    if (!entry->has_slot)
        entry->slot = tracer->slots_taken++;
    entry->has_slot = true;
    entry->written_tag = operation->tag;
    stream_define_function(stream, operation->function);
    stack_note_modules(stack);
    struct record record;
    record.type = RECORD_SIGNATURE;
    record.signature = (struct signature_record){
        .slot = entry->slot,
        .function = operation->function,
        .action = resolved->action,
        .flags = resolved->flags,
        .scope = stream_define_scope(stream, resolved->scope),
        .peer = resolved->peer,
        .tag = resolved->tag,
        .bytes = resolved->bytes,
        .handle = operation->handle,
        .stack = *stack,
        .position = operation->action == ACTION_COMPLETION ? operation->scope : 0,
    };
    stream_write(stream, &record);
}

/* Defines the operation's signature if need be, and leaves room for a call. */
static struct cache_entry *find_entry(struct tracer *tracer, const struct raw_operation *operation,
                                      const struct call_stack *stack)
{
    struct stream *stream = &tracer->lane.stream;
    struct cache_entry *entry = cache_claim(&tracer->cache, operation);
    trace_note_tag(entry, operation->tag);
    uint32_t epoch = monitor_epoch();
    if (entry->epoch != epoch) {
        thread_stall(tracer->lane.thread);
        struct resolved resolved = resolve(operation);
        uint64_t digest = digest_of(&resolved, operation, stream);
        if (entry->digest != digest)
            define(tracer, entry, operation, &resolved, stack);
        entry->digest = digest;
        entry->epoch = epoch;
        scope_put(resolved.scope);
    }
    while (stream->cursor >= stream->limit) {
        thread_stall(tracer->lane.thread);
        if (stream_make_room(stream))
            calibrate(&tracer->lane, CALIBRATE_BRIEFLY);
    }
    return entry;
}

void trace_add_part(struct tracer *tracer, const struct raw_operation *part)
{
    struct call_stack stack;
    thread_stall(tracer->lane.thread);
    trace_write_part(&tracer->lane.stream,
                     find_entry(tracer, part, stack_of(tracer->lane.thread, part->site, &stack)));
}

void trace_write_tag(struct stream *stream, struct cache_entry *entry)
{
    if (entry->key.tag != entry->written_tag)
        stream->cursor = encode_number(stream->cursor, TAG_RETAG,
                                       (uint32_t)(entry->key.tag ^ entry->written_tag));
    entry->written_tag = entry->key.tag;
    entry->short_gap_bound = entry->slot < SHORT_CALL_SIGNATURES ? 1 << SHORT_GAP_BITS : 0;
}

/* A thread that moves between cores may see the counter step back a little. */
void trace_write_long(struct stream *stream, struct cache_entry *entry, uint64_t gap,
                      uint64_t duration)
{
    if (UNLIKELY((int64_t)(gap | duration) < 0)) {
        uint64_t former_ticks = stream->clock_ticks - duration - gap;
        gap = (int64_t)gap < 0 ? 0 : gap;
        duration = ticks_between(former_ticks + gap, stream->clock_ticks);
        stream->clock_ticks = former_ticks + gap + duration;
    }
    trace_write_tag(stream, entry);
    stream->cursor = encode_call(stream->cursor, entry->slot, gap, duration);
}

static void write_call(struct stream *stream, struct cache_entry *entry, const struct call *call)
{
    uint64_t gap = call->enter_ticks - stream->clock_ticks;
    if (call->before_ticks && (int64_t)gap > 0)
        stream->cursor = encode_number(stream->cursor, TAG_BEFORE,
                                       call->before_ticks < gap ? call->before_ticks : gap);
    stream->clock_ticks = call->leave_ticks;
    trace_write_long(stream, entry, gap, call->leave_ticks - call->enter_ticks);
}

static void write_hooks(struct lane *lane)
{
    struct tracer *tracer = (struct tracer *)lane;
    struct step_record all = lane->thread->hooks;
    if (monitor.has_hooks && lane->thread == current_thread.self)
        slices_write(&lane->stream);
    if (all.visits == tracer->hooks.visits && all.ticks == tracer->hooks.ticks)
        return;
    lane->stream.draft.type = RECORD_STEP;
    lane->stream.draft.step =
        (struct step_record){all.visits - tracer->hooks.visits, all.ticks - tracer->hooks.ticks};
    stream_write(&lane->stream, &lane->stream.draft);
}

static void leave(struct lane *lane, const struct call *call)
{
    struct tracer *tracer = (struct tracer *)lane;
    struct call_stack room;
    struct raw_operation operation;
    const struct call_stack *stack =
        stack_key_call(&operation, &room, call, lane->layer->stack_depth);
    for (size_t index = 0; index < call->part_count; index++) {
        struct raw_operation part;
        stack_key_part(&part, &operation, call, index);
        trace_write_part(&lane->stream, find_entry(tracer, &part, stack));
    }
    struct cache_entry *entry = find_entry(tracer, &operation, stack);
    if (lane->stream.sink->flushes_each_call) {
        /* No folding: a spin is updated in place, and would already be gone. */
        write_hooks(lane);
        write_call(&lane->stream, entry, call);
        stream_flush(&lane->stream);
    } else if (!polls_fold(&tracer->polls, &lane->stream, (uint16_t)entry->slot, call,
                           lane->thread->hooks.ticks - tracer->hooks.ticks)) {
        write_hooks(lane);
        write_call(&lane->stream, entry, call);
    }
    tracer->hooks = lane->thread->hooks;
    polls_mark(&tracer->polls, &lane->stream, call->leave_ticks);
}

static void settle(struct lane *lane, uint64_t after_ticks)
{
    struct tracer *tracer = (struct tracer *)lane;
    struct stream *stream = &lane->stream;
    if (!polls_fold_after(&tracer->polls, stream, after_ticks))
        stream->cursor = encode_number(stream->cursor, TAG_AFTER, after_ticks);
    polls_mark(&tracer->polls, stream, tracer->polls.probe_end_ticks + after_ticks);
    if (stream->wants_restart) {
        stream_restart(stream);
        monitor.epoch++;
    }
}

const struct strategy trace_strategy = {
    .state_bytes = sizeof(struct tracer),
    .hot_path = PATH_TRACE,
    .configure = configure,
    .detach = write_hooks,
    .leave = leave,
    .settle = settle,
};
