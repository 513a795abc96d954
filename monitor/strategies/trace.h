/* The fast path of trace. */
#ifndef MPITARE_MONITOR_STRATEGIES_TRACE_H
#define MPITARE_MONITOR_STRATEGIES_TRACE_H

#include "core/base/encoding.h"
#include "monitor/handles/cache.h"
#include "monitor/strategies/polls.h"

#define TRACE_NEEDS (NEEDS_TIMES | NEEDS_ARGUMENTS | NEEDS_COMPLETIONS)

struct tracer {
    struct lane lane;
    uint16_t slots_taken;
    struct polls polls;
    struct cache cache;
};

void trace_add_part(struct tracer *tracer, const struct operation *part);

INLINE void trace_part(struct tracer *tracer, struct operation part)
{
    struct stream *stream = &tracer->lane.stream;
    const struct cache_entry *entry = cache_home(&tracer->cache, part);
    if (cache_hit(entry, part) && LIKELY(stream->cursor < stream->limit)) {
        stream->cursor = encode_number(stream->cursor, TAG_PART, entry->slot);
    } else {
        struct operation copy = part;
        trace_add_part(tracer, &copy);
    }
}

INLINE bool trace_try(struct tracer *tracer, struct operation operation, uint64_t enter_ticks,
                      uint64_t leave_ticks)
{
    struct stream *stream = &tracer->lane.stream;
    const struct cache_entry *entry = cache_home(&tracer->cache, operation);
    uint64_t gap = enter_ticks - stream->clock_ticks, duration = leave_ticks - enter_ticks;
    uint8_t *cursor = stream->cursor;
    if (operation.flags & OPERATION_EMPTY || !cache_hit(entry, operation) ||
        UNLIKELY(cursor >= stream->limit))
        return false;
    uint64_t slot = entry->slot;
    if (UNLIKELY(!call_is_short(slot, gap, duration)) && (int64_t)(gap | duration) < 0)
        return false;
    stream->clock_ticks = leave_ticks;
    stream->cursor = encode_call(cursor, slot, gap, duration);
    return true;
}

#endif
