#include "analysis/recording/native/cursor.h"

#include "config.h"

#include <inttypes.h>
#include <stdlib.h>
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

void cursor_start(struct cursor *cursor, struct native *native, struct extent_list extents)
{
    *cursor = (struct cursor){.native = native, .extents = extents, .drained = true};
}

static void stop_decompressing(struct cursor *cursor)
{
#ifdef HAVE_ZSTD
    ZSTD_freeDCtx(cursor->decompressor);
#endif
    cursor->decompressor = NULL;
}

void cursor_stop(struct cursor *cursor)
{
    stop_decompressing(cursor);
    free(cursor->own_view);
    free(cursor->window);
    cursor->own_view = NULL;
    cursor->window = NULL;
    cursor->window_bytes = 0;
}

static struct file_view *view_of(const struct cursor *cursor)
{
    return cursor->own_view ? cursor->own_view : &cursor->native->view;
}

/* Thousands of short streams are open at once, so each takes only what its chunks need. */
static int make_room(struct cursor *cursor, struct error *error)
{
    bool compressed = cursor->chunk.flags & CHUNK_ZSTD;
    bool is_one_of_many = cursor->chunk.span_bytes < WINDOW_BYTES / 4 &&
                          cursor->chunks_taken < cursor->extents.first->chunk_count;
    if ((compressed || is_one_of_many) && !cursor->own_view) {
        if (!(cursor->own_view = malloc(sizeof *cursor->own_view)))
            return error_set(error, "out of memory");
        cursor->own_view->file = UINT32_MAX;
    }
    size_t size_bytes = compressed || cursor->stored_bytes >= WINDOW_BYTES
                            ? WINDOW_BYTES
                            : cursor->stored_bytes + 1;
    if (size_bytes <= cursor->window_bytes)
        return 1;
    free(cursor->window);
    cursor->at = cursor->end = cursor->safe = cursor->window = malloc(size_bytes);
    cursor->window_bytes = cursor->window ? size_bytes : 0;
    return cursor->window ? 1 : error_set(error, "out of memory");
}

static void place(const struct cursor *cursor, const char *verdict, struct error *error)
{
    uint64_t offset = cursor->chunk_offset;
    if (!(cursor->chunk.flags & CHUNK_ZSTD) && cursor->raw_bytes)
        offset += sizeof cursor->chunk + cursor->raw_bytes - (uint64_t)(cursor->end - cursor->at);
    error_format_place(error, "%s: %s near offset %" PRIu64,
                       cursor->native->files[cursor->file].path, verdict, offset);
}

void cursor_place_error(const struct cursor *cursor, struct error *error)
{
    place(cursor, "reading stopped", error);
}

void cursor_place_damage(const struct cursor *cursor, struct error *error)
{
    place(cursor, "damaged", error);
}

static int open_next_chunk(struct cursor *cursor, struct error *error)
{
    struct extent_list *extents = &cursor->extents;
    if (extents->count && cursor->chunks_taken == extents->first->chunk_count) {
        extents->first++;
        extents->count--;
        cursor->chunks_taken = 0;
    }
    if (!extents->count || cursor->cut)
        return 0;
    const struct extent *extent = extents->first;
    struct chunk_header *chunk = &cursor->chunk;
    if (!cursor->chunks_taken++)
        cursor->next_offset = extent->offset;
    cursor->file = extent->file;
    do {
        cursor->chunk_offset = cursor->next_offset;
        const uint8_t *bytes = files_read(cursor->native, view_of(cursor), cursor->file,
                                          cursor->chunk_offset, sizeof *chunk, true, error);
        if (!bytes)
            return -1;
        memcpy(chunk, bytes, sizeof *chunk);
        cursor->next_offset += sizeof *chunk + chunk->span_bytes;
    } while (chunk->rank != extent->rank || chunk->thread != extent->thread ||
             chunk->layer != extent->layer);

    uint64_t in_file =
        cursor->native->files[cursor->file].size_bytes - cursor->chunk_offset - sizeof *chunk;
    uint64_t stored = chunk->flags & CHUNK_SEALED ? chunk->stored_bytes : chunk->span_bytes;
    cursor->cut = stored > in_file;
    cursor->stored_bytes = cursor->cut ? in_file : stored;
    cursor->fetched_bytes = cursor->raw_bytes = cursor->input_used = cursor->input_bytes = 0;
    cursor->checksum = (struct checksum){0};
    cursor->drained = false;
    return make_room(cursor, error);
}

/* The next of the chunk's stored bytes: a multiple of 8, as the checksum needs, or the last. */
static int fetch(struct cursor *cursor, size_t most_bytes, struct error *error)
{
    uint64_t left = cursor->stored_bytes - cursor->fetched_bytes;
    size_t size = left <= most_bytes ? left : most_bytes & ~(size_t)7;
    uint64_t offset = cursor->chunk_offset + sizeof cursor->chunk + cursor->fetched_bytes;
    cursor->input = files_read(cursor->native, view_of(cursor), cursor->file, offset, size,
                               size == left, error);
    if (!cursor->input)
        return -1;
    cursor->input_used = 0;
    cursor->input_bytes = size;
    cursor->fetched_bytes += size;
    cursor->read_bytes += size;
    if (!(cursor->chunk.flags & CHUNK_SEALED) || cursor->cut)
        return 0;
    checksum_add(&cursor->checksum, cursor->input, size);
    if (size == left && checksum_value(&cursor->checksum) != cursor->chunk.checksum)
        return error_set(error, "%s: damaged in the chunk at offset %" PRIu64 ": wrong checksum",
                         cursor->native->files[cursor->file].path, cursor->chunk_offset);
    return 0;
}

#ifdef HAVE_ZSTD
/* zstd allocates the window that a frame asks for. Ours are written with 512 KiB. */
#define ZSTD_WINDOW_BITS 23

static int start_decompressing(struct cursor *cursor, struct error *error)
{
    if (!(cursor->decompressor = ZSTD_createDCtx()))
        return error_set(error, "out of memory");
    ZSTD_DCtx_setParameter(cursor->decompressor, ZSTD_d_windowLogMax, ZSTD_WINDOW_BITS);
    return 0;
}

static int decompress(struct cursor *cursor, uint8_t *to, size_t *size, struct error *error)
{
    if (!cursor->decompressor && start_decompressing(cursor, error))
        return -1;
    ZSTD_outBuffer out = {to, *size, 0};
    while (out.pos < out.size && !cursor->drained) {
        if (cursor->input_used == cursor->input_bytes &&
            cursor->fetched_bytes < cursor->stored_bytes && fetch(cursor, WINDOW_BYTES, error))
            return -1;
        ZSTD_inBuffer in = {cursor->input, cursor->input_bytes, cursor->input_used};
        size_t hint = ZSTD_decompressStream(cursor->decompressor, &out, &in);
        if (ZSTD_isError(hint))
            return cursor_damaged(cursor, error, "zstd: %s", ZSTD_getErrorName(hint));
        cursor->input_used = in.pos;
        cursor->drained = in.pos == in.size && cursor->fetched_bytes == cursor->stored_bytes &&
                          (!hint || out.pos < out.size);
    }
    if (cursor->raw_bytes + out.pos > cursor->chunk.raw_bytes)
        return cursor_damaged(cursor, error, "the chunk is larger than its header says");
    if (cursor->raw_bytes > (cursor->stored_bytes + 64) * RECORDING_MAX_EXPANSION)
        return cursor_refuse(cursor, error, "a compressed chunk may expand %d times",
                             RECORDING_MAX_EXPANSION);
    if (cursor->drained)
        stop_decompressing(cursor);
    *size = out.pos;
    return 0;
}
#else
static int decompress(struct cursor *cursor, uint8_t *to, size_t *size, struct error *error)
{
    (void)to;
    (void)size;
    return error_set(error, "%s is compressed, and this mpitare was built without zstd",
                     cursor->native->files[cursor->file].path);
}
#endif

static int refill(struct cursor *cursor, struct error *error)
{
    size_t kept = (size_t)(cursor->end - cursor->at), size = cursor->window_bytes - kept;
    memmove(cursor->window, cursor->at, kept);
    cursor->at = cursor->safe = cursor->window;
    cursor->end = cursor->window + kept;
    if (cursor->chunk.flags & CHUNK_ZSTD) {
        if (decompress(cursor, cursor->window + kept, &size, error))
            return -1;
    } else {
        if (fetch(cursor, size, error))
            return -1;
        size = cursor->input_bytes;
        memcpy(cursor->window + kept, cursor->input, size);
        cursor->drained = cursor->fetched_bytes == cursor->stored_bytes;
    }
    cursor->raw_bytes += size;
    cursor->end += size;
    cursor->safe = cursor->drained ? cursor->end : cursor->end - RECORD_MAX_BYTES;
    return 0;
}

/* The rest of a sealed chunk is still read, for its checksum. */
static int skip_chunk(struct cursor *cursor, struct error *error)
{
    if (!(cursor->chunk.flags & CHUNK_SEALED)) {
        cursor->read_bytes += cursor->stored_bytes - cursor->fetched_bytes;
        cursor->drained = true;
        stop_decompressing(cursor);
    }
    for (cursor->at = cursor->end; !cursor->drained; cursor->at = cursor->end)
        if (refill(cursor, error))
            return -1;
    cursor->safe = cursor->end;
    return 0;
}

/* The record's end, or NULL if it does not end in the window. */
static const uint8_t *parse(const uint8_t *at, const uint8_t *end, struct raw_record *raw)
{
    if (*at >= TAG_SHORT_CALL) {
        if (end - at < 4)
            return NULL;
        raw->tag = TAG_CALL;
        decode_short_call(at, &raw->numbers[0], &raw->numbers[1], &raw->numbers[2]);
        return at + 4;
    }
    static const uint8_t number_counts[TAG_SHORT_CALL] = {
        [TAG_CALL] = 3,  [TAG_PART] = 1,  [TAG_BEFORE] = 1,
        [TAG_AFTER] = 1, [TAG_TYPED] = 2, [TAG_RETAG] = 1};
    raw->tag = (enum tag)(*at++);
    for (size_t index = 0; at && index < number_counts[raw->tag]; index++)
        at = varint_get(at, end, &raw->numbers[index]);
    if (!at)
        return NULL;
    raw->body = at;
    uint64_t length = raw->tag == TAG_TYPED  ? raw->numbers[1]
                      : raw->tag == TAG_SPIN ? sizeof(struct spin)
                                             : 0;
    return length <= (uint64_t)(end - at) ? at + length : NULL;
}

int cursor_read_slowly(struct cursor *cursor, struct raw_record *raw, struct error *error)
{
    for (;;) {
        if (cursor->at >= cursor->safe) {
            int found = cursor->drained ? open_next_chunk(cursor, error) : 1;
            if (found <= 0)
                return found;
            if (refill(cursor, error))
                return -1;
            continue;
        }
        if (*cursor->at == TAG_RETAG &&
            cursor->native->files[cursor->file].version == RECORDING_PADDED_VERSION) {
            cursor->at++;
            continue;
        }
        const uint8_t *next = parse(cursor->at, cursor->end, raw);
        if (!next && !cursor->cut)
            return cursor_damaged(cursor, error, "a record runs past its end");
        if (!next || raw->tag == TAG_END) {
            if (skip_chunk(cursor, error))
                return -1;
            continue;
        }
        cursor->at = next;
        return 1;
    }
}

int cursor_decode(struct cursor *cursor, const struct raw_record *raw, struct record *record,
                  struct error *error)
{
    record->type = raw->numbers[0];
    if (!record_decode(raw->body, raw->numbers[1], record))
        return cursor_damaged(cursor, error, "a record of type %" PRIu64 " cannot be read",
                              record->type);
    return 0;
}

int cursor_read_typed(struct cursor *cursor, struct record *record, struct error *error)
{
    struct raw_record raw = {0};
    int found;
    while ((found = cursor_read(cursor, &raw, error)) > 0)
        if (raw.tag == TAG_TYPED)
            return cursor_decode(cursor, &raw, record, error) ? -1 : 1;
    return found;
}
