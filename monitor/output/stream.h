/* One thread's records for one layer, written into chunks that a sink provides and takes away. */
#ifndef MPITARE_MONITOR_OUTPUT_STREAM_H
#define MPITARE_MONITOR_OUTPUT_STREAM_H

#include "core/base/container.h"
#include "core/base/functions.h"
#include "core/base/records.h"

struct scope;

struct stream {
    uint8_t *cursor;
    uint8_t *limit; /* below it, any one call's untyped records fit */
    uint64_t clock_ticks;

    struct chunk_header *chunk; /* the records follow it */
    uint8_t *end;
    const struct sink *sink;
    void *sink_state;
    size_t buffer_bytes;
    bool compress;
    struct chunk_header next_header;

    /* What a fresh start must say again. */
    struct begin_record begin;
    struct calibration_record calibration;
    bool wants_restart;
    uint64_t restarts;
    bool function_defined[FUNCTION_COUNT];
    uint64_t scope_serials[SCOPE_SLOTS];
    uint64_t calibrated_at_bytes, passed_bytes;

    struct record draft; /* for definitions, which nest too deep for a small stack */
    struct {
        struct chunk_header header;
        uint8_t records[8192];
    } spill; /* the discard sink's chunk */
};

/* Where a stream goes: one file in monitor/sinks. Only `open` is required. */
struct sink {
    const char *name;
    /* A chunk with stream->next_header and its span, or NULL after a fault. */
    struct chunk_header *(*open)(struct stream *stream);
    /* Takes the chunk, with its records up to stream->cursor. */
    void (*close)(struct stream *stream);
    /* After the last close. */
    void (*finish)(struct stream *stream);
    /* Collective over MPI_COMM_WORLD, whatever has become of the stream. */
    void (*at_collective)(struct stream *stream);
    bool flushes_each_call;
    bool uses_collector;
};

#define SINK(name) extern const struct sink name##_sink;
#include "monitor/sinks/sinks.def"
#undef SINK

/* Mapped chunks that stay mapped, for records that are updated in place. */
extern const struct sink tally_sink;

/* For rehearsals, and for any stream after its end or a fault. */
extern const struct sink discard_sink;

void stream_open(struct stream *stream, const struct sink *sink, const struct spec_layer *options,
                 uint32_t thread, unsigned layer, struct begin_record begin);
void stream_close(struct stream *stream);

/* Hands over the chunk, and starts another. */
void stream_flush(struct stream *stream);

/* Moves the limit past the cursor. Returns whether it is time to calibrate again. */
bool stream_make_room(struct stream *stream);

/* Makes the rest of the stream stand alone. */
void stream_restart(struct stream *stream);

/* Returns the record's end. Afterwards the cursor may have passed the limit. */
uint8_t *stream_write(struct stream *stream, const struct record *record);

void stream_calibrate(struct stream *stream, struct calibration_record calibration);
void stream_note_stall(struct stream *stream, enum stall_cause cause, uint64_t ticks);

/* Each writes a definition unless the stream has it. A scope's gives its slot. */
void stream_define_function(struct stream *stream, enum function function);
uint64_t stream_define_scope(struct stream *stream, const struct scope *scope);

static inline uint8_t *chunk_records(struct chunk_header *chunk)
{
    return (uint8_t *)(chunk + 1);
}

static inline size_t stream_used_bytes(const struct stream *stream)
{
    return (size_t)(stream->cursor - chunk_records(stream->chunk));
}

#endif
