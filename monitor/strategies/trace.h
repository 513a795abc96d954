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
    struct step_record hooks; /* those of its thread that it has written */
};

void trace_add_part(struct tracer *tracer, const struct raw_operation *part);

/* For a call that has another tag than its slot, or does not fit the short form. */
void trace_write_long(struct stream *stream, struct cache_entry *entry, uint64_t gap,
                      uint64_t duration);

/* Comes just before the part or call that uses the entry's slot. */
void trace_write_tag(struct stream *stream, struct cache_entry *entry);

/* Closing the short form spares every other call a test. */
INLINE void trace_note_tag(struct cache_entry *entry, int tag)
{
    if (UNLIKELY(entry->key.tag != tag)) {
        entry->key.tag = tag;
        entry->short_gap_bound = 0;
    }
}

/* NULL unless the operation is known, and there is room to write it. */
INLINE struct cache_entry *trace_find(struct tracer *tracer, const struct raw_operation *operation)
{
    const struct stream *stream = &tracer->lane.stream;
    if (operation->flags & OPERATION_EMPTY || UNLIKELY(stream->cursor >= stream->limit))
        return NULL;
    struct cache_entry *entry = cache_find(&tracer->cache, operation);
    if (entry && !IS_UNUSED(operation->tag))
        trace_note_tag(entry, operation->tag);
    return entry;
}

INLINE void trace_write_part(struct stream *stream, struct cache_entry *entry)
{
    if (UNLIKELY(entry->key.tag != entry->written_tag))
        trace_write_tag(stream, entry);
    stream->cursor = encode_number(stream->cursor, TAG_PART, entry->slot);
}

INLINE void trace_part(struct tracer *tracer, const struct raw_operation *part, int code)
{
    struct cache_entry *entry = trace_find(tracer, part);
    if (LIKELY(entry)) {
        trace_write_part(&tracer->lane.stream, entry);
    } else {
        struct raw_operation copy;
        operation_copy(&copy, part);
        operation_note_truncation(&copy, code);
        trace_add_part(tracer, &copy);
    }
}

/* Takes what trace_find found. */
INLINE void trace_commit(struct tracer *tracer, struct cache_entry *entry, uint64_t enter_ticks,
                         uint64_t leave_ticks)
{
    struct stream *stream = &tracer->lane.stream;
    uint64_t gap = enter_ticks - stream->clock_ticks, duration = leave_ticks - enter_ticks;
    stream->clock_ticks = leave_ticks;
    if (LIKELY(gap < entry->short_gap_bound) && LIKELY(duration < 1U << SHORT_DURATION_BITS))
        stream->cursor = encode_short_call(stream->cursor, entry->slot, gap, duration);
    else
        trace_write_long(stream, entry, gap, duration);
}

#endif
