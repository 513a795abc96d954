/* The records of one stream, read through a small window whatever the size of its chunks. */
#ifndef MPITARE_ANALYSIS_RECORDING_NATIVE_CURSOR_H
#define MPITARE_ANALYSIS_RECORDING_NATIVE_CURSOR_H

#include "analysis/recording/native/native.h"
#include "core/base/encoding.h"

struct cursor {
    const uint8_t *at, *end; /* in the window */
    const uint8_t *safe;     /* before this, the next record is whole, or the chunk ends */
    uint64_t read_bytes;
    struct native *native;
    struct extent_list extents; /* the first is being read */
    uint32_t chunks_taken;
    uint64_t next_offset; /* where to look for the next chunk */

    struct chunk_header chunk;
    uint32_t file;
    uint64_t chunk_offset;
    uint64_t stored_bytes, fetched_bytes; /* of the chunk's data in the file */
    uint64_t raw_bytes;                   /* that have come into the window */
    bool drained, cut;
    struct checksum checksum;
    void *decompressor;
    size_t input_used, input_bytes;
    const uint8_t *input;
    struct file_view *own_view; /* or NULL: only chunks that are small or compressed need one */
    uint8_t *window;
    size_t window_bytes;
};

/* One record, undigested. A short call comes as TAG_CALL. */
struct raw_record {
    enum tag tag;
    uint64_t numbers[3]; /* of a typed record: its type and length */
    const uint8_t *body; /* of a spin or typed record, until the next is read */
};

/* cursor_stop always follows. */
void cursor_start(struct cursor *cursor, struct native *native, struct extent_list extents);
void cursor_stop(struct cursor *cursor);
int cursor_read_slowly(struct cursor *cursor, struct raw_record *raw, struct error *error);

static inline bool cursor_has_short_call(const struct cursor *cursor)
{
    return cursor->safe - cursor->at >= 4 && *cursor->at >= TAG_SHORT_CALL;
}

static inline void cursor_take_short_call(struct cursor *cursor, struct raw_record *raw)
{
    raw->tag = TAG_CALL;
    decode_short_call(cursor->at, &raw->numbers[0], &raw->numbers[1], &raw->numbers[2]);
    cursor->at += 4;
}

/* 1, or 0 at the end of the stream, or -1. */
static inline int cursor_read(struct cursor *cursor, struct raw_record *raw, struct error *error)
{
    const uint8_t *at = cursor->at;
    if (cursor_has_short_call(cursor)) {
        cursor_take_short_call(cursor, raw);
        return 1;
    }
    /* A part, or a probe's time, in one or two bytes. */
    if (cursor->safe - at < 3 || *at < TAG_PART || *at > TAG_AFTER || (at[1] & at[2] & 0x80))
        return cursor_read_slowly(cursor, raw, error);
    unsigned is_long = at[1] >> 7;
    raw->tag = (enum tag)at[0];
    raw->numbers[0] = (at[1] & 0x7fU) | ((unsigned)at[2] << 7 & -is_long);
    cursor->at = at + 2 + is_long;
    return 1;
}

int cursor_decode(struct cursor *cursor, const struct raw_record *raw, struct record *record,
                  struct error *error);

/* The next typed record, past all others. */
int cursor_read_typed(struct cursor *cursor, struct record *record, struct error *error);

/* Put the file and offset before the cause in `error`. A whole file may be past a limit too. */
void cursor_place_error(const struct cursor *cursor, struct error *error);
void cursor_place_damage(const struct cursor *cursor, struct error *error);
#define cursor_refuse(cursor, error, ...)                                                          \
    (error_format(error, __VA_ARGS__), cursor_place_error(cursor, error), error_result())
#define cursor_damaged(cursor, error, ...)                                                         \
    (error_format(error, __VA_ARGS__), cursor_place_damage(cursor, error), error_result())

#endif
