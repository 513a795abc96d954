/* Fetches into the cache what reading a stream's next calls will need. It changes nothing. */
#include "analysis/recording/native/stream.h"
#include "core/base/prefetch.h"

enum {
    FORESEEN_OPERATIONS = 6,
};

static const uint8_t *skip_number(const uint8_t *at, const uint8_t *end)
{
    while (at < end && *at++ & 0x80)
        ;
    return at;
}

/* The record after the next that names a signature. NULL if a rarer record comes first. */
static const uint8_t *peek_signature(const uint8_t *at, const uint8_t *end, uint64_t *slot)
{
    while (at < end && (*at == TAG_BEFORE || *at == TAG_AFTER))
        at = skip_number(at + 1, end);
    if (end - at < 4)
        return NULL;
    if (*at >= TAG_SHORT_CALL) {
        uint64_t gap, duration;
        decode_short_call(at, slot, &gap, &duration);
        return at + 4;
    }
    const uint8_t *next = *at == TAG_PART || *at == TAG_CALL ? varint_get(at + 1, end, slot) : NULL;
    return next && *at == TAG_CALL ? skip_number(skip_number(next, end), end) : next;
}

PREFETCHING void foresee_operations(const struct native_stream *stream)
{
    const struct definitions *definitions = &stream->definitions;
    const uint8_t *at = stream->cursor.at;
    uint64_t slot = stream->raw.numbers[0];
    for (int count = 0; at && count < FORESEEN_OPERATIONS && slot < definitions->signature_capacity;
         count++) {
        prefetch(&definitions->signatures[slot], sizeof *definitions->signatures);
        at = peek_signature(at, stream->cursor.safe, &slot);
    }
}

void native_foresee(const struct stream *base, enum foresight_depth depth)
{
    const struct native_stream *stream = (const struct native_stream *)base;
    if (depth == FORESEE_STATE) {
        prefetch(stream, offsetof(struct native_stream, loop_end_ns));
        prefetch(&stream->definitions, offsetof(struct definitions, recording));
        prefetch(&stream->cursor, offsetof(struct cursor, native));
    } else if (depth == FORESEE_RECORDS) {
        prefetch(stream->cursor.at, CACHE_LINE_BYTES);
        prefetch(stream->operations, 2 * sizeof *stream->operations);
    } else {
        foresee_operations(stream);
    }
}
