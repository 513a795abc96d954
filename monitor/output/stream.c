#include "monitor/output/stream.h"

#include "monitor/engine/deep_stack.h"
#include "monitor/engine/monitor.h"
#include "monitor/handles/scopes.h"

#include <string.h>

enum {
    CALL_ROOM_BYTES = 128,
    TYPED_ROOM_BYTES = 2560, /* the largest in a thread's stream: a full list of members */
    CALIBRATION_PERIOD_BYTES = 64 << 10,
};

static void open_chunk(struct stream *stream)
{
    stream->chunk = stream->sink->open(stream);
    if (!stream->chunk) {
        if (stream->sink->finish)
            stream->sink->finish(stream);
        stream->sink = &discard_sink;
        stream->chunk = discard_sink.open(stream);
    }
    stream->next_header.sequence++;
    stream->limit = stream->cursor = chunk_records(stream->chunk);
    stream->end = stream->cursor + stream->chunk->span_bytes;
}

static void change_chunk(void *argument)
{
    struct stream *stream = argument;
    if (stream->chunk) {
        stream->passed_bytes += stream_used_bytes(stream);
        if (stream->sink->close)
            stream->sink->close(stream);
    }
    open_chunk(stream);
}

/* Calibrations rehearse into the discard sink, and must not time a system call that probes lack. */
static void next_chunk(struct stream *stream)
{
    sigset_t former;
    if (stream->sink == &discard_sink) {
        change_chunk(stream);
        return;
    }
    monitor_hold_signals(&former);
    deep_stack_call(change_chunk, stream);
    monitor_release_signals(&former);
}

void stream_flush(struct stream *stream)
{
    uint64_t start = monitor_now();
    next_chunk(stream);
    if (!stream->sink->flushes_each_call)
        stream->cursor = record_encode(
            stream->cursor,
            &(struct record){RECORD_STALL, .stall = {STALL_FLUSH, monitor_now() - start}});
}

void stream_open(struct stream *stream, const struct sink *sink, const struct spec_layer *options,
                 uint32_t thread, unsigned layer, struct begin_record begin)
{
    stream->sink = sink;
    stream->buffer_bytes =
        spec_text(options, "buffer") ? spec_number(options, "buffer") / 8 * 8 : 1 << 20;
    stream->compress = spec_has(options, "compress", "zstd");
    stream->next_header = (struct chunk_header){.magic = CHUNK_MAGIC,
                                                .rank = (uint32_t)monitor.rank,
                                                .thread = thread,
                                                .layer = (uint16_t)layer};
    stream->begin = begin;
    stream->clock_ticks = begin.ticks;
    stream->chunk = NULL;
    next_chunk(stream);
    stream_write(stream, &(struct record){RECORD_BEGIN, .begin = begin});
}

void stream_close(struct stream *stream)
{
    if (stream->sink->close)
        stream->sink->close(stream);
    if (stream->sink->finish)
        stream->sink->finish(stream);
    stream->sink = &discard_sink;
    open_chunk(stream);
}

bool stream_make_room(struct stream *stream)
{
    if (stream->end - stream->cursor <= CALL_ROOM_BYTES)
        stream_flush(stream);
    uint64_t written = stream->passed_bytes + stream_used_bytes(stream);
    bool is_due = written >= stream->calibrated_at_bytes + CALIBRATION_PERIOD_BYTES;
    if (is_due)
        stream->calibrated_at_bytes = written;
    size_t until_due = stream->calibrated_at_bytes + CALIBRATION_PERIOD_BYTES - written;
    size_t until_full = (size_t)(stream->end - stream->cursor) - CALL_ROOM_BYTES;
    stream->limit = stream->cursor + (until_due < until_full ? until_due : until_full);
    return is_due;
}

uint8_t *stream_write(struct stream *stream, const struct record *record)
{
    if (stream->end - stream->cursor < TYPED_ROOM_BYTES)
        stream_flush(stream);
    return stream->cursor = record_encode(stream->cursor, record);
}

void stream_restart(struct stream *stream)
{
    stream->wants_restart = false;
    stream->restarts++;
    memset(stream->function_defined, 0, sizeof stream->function_defined);
    memset(stream->scope_serials, 0, sizeof stream->scope_serials);
    stream->begin.ticks = stream->clock_ticks;
    stream_write(stream, &(struct record){RECORD_BEGIN, .begin = stream->begin});
    stream_calibrate(stream, stream->calibration);
}

void stream_calibrate(struct stream *stream, struct calibration_record calibration)
{
    stream->calibration = calibration;
    stream_write(stream, &(struct record){RECORD_CALIBRATION, .calibration = calibration});
}

void stream_note_stall(struct stream *stream, enum stall_cause cause, uint64_t ticks)
{
    stream_write(stream, &(struct record){RECORD_STALL, .stall = {cause, ticks}});
}

void stream_define_function(struct stream *stream, enum function function)
{
    if (stream->function_defined[function])
        return;
    stream->function_defined[function] = true;
    struct function_record record = {function, function_infos[function].function_class,
                                     text_of(function_name(function))};
    stream->draft.type = RECORD_FUNCTION;
    stream->draft.function = record;
    stream_write(stream, &stream->draft);
}

static void write_members(struct stream *stream, enum member_list list, const struct ranks *ranks)
{
    struct record *record = &stream->draft;
    record->type = RECORD_MEMBERS;
    record->members.list = list;
    for (size_t done = 0, count = (size_t)ranks->count; done < count;) {
        if (ranks->ranks) {
            done += members_fill(&record->members, ranks->ranks + done, count - done);
        } else {
            record->members.run_count = 1;
            record->members.runs[0] = (struct member_run){.stride = 1, .count = done = count};
        }
        stream_write(stream, record);
    }
}

uint64_t stream_define_scope(struct stream *stream, const struct scope *scope)
{
    if (!scope)
        return 0;
    uint64_t slot = 1 + scope->serial % (SCOPE_SLOTS - 1);
    if (stream->scope_serials[slot] == scope->serial)
        return slot;
    stream->scope_serials[slot] = scope->serial;
    struct scope_record record = {slot,
                                  scope->identity,
                                  (uint64_t)scope->rank,
                                  (uint64_t)scope->local.count,
                                  (uint64_t)scope->remote.count,
                                  (uint64_t)scope->sources.count};
    stream->draft.type = RECORD_SCOPE;
    stream->draft.scope = record;
    stream_write(stream, &stream->draft);
    write_members(stream, MEMBERS_LOCAL, &scope->local);
    write_members(stream, MEMBERS_REMOTE, &scope->remote);
    write_members(stream, MEMBERS_SOURCES, &scope->sources);
    return slot;
}
