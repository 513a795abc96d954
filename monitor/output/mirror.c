#include "monitor/output/mirror.h"

#include "monitor/engine/monitor.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 1 << 20,
    /* Records change in place this far back: a whole chunk of tallies, or a trace's last polls. */
    CHANGING_BYTES = 256 << 10,
};

#define HEADER_BYTES ((off_t)sizeof(struct chunk_header))
#define FIELD(name) ((off_t)offsetof(struct chunk_header, name))

/* A mapped chunk, and what the copy has of it. */
struct followed {
    struct followed *next; /* in the order of the file */
    off_t offset, span_bytes;
    uintptr_t records;
    uint8_t *const volatile *cursor;
    uint32_t sequence;
    off_t copied_bytes;
    bool is_sealed, is_ring;
};

struct mirror {
    int source, copy;
    off_t shown_bytes; /* a reader of the copy stops here, at its end or at a zero */
    off_t copy_bytes;
    struct followed *first;
    char piece[PIECE_BYTES];
};

struct mirror *mirror_create(int source, int copy)
{
    struct mirror *mirror = monitor_allocate(sizeof *mirror);
    if (mirror) {
        mirror->source = source;
        mirror->copy = copy;
        mirror->shown_bytes = mirror->copy_bytes = sizeof(struct file_header);
    }
    return mirror;
}

static void forget(struct followed **link)
{
    struct followed *chunk = *link;
    *link = chunk->next;
    free(chunk);
}

void mirror_destroy(struct mirror *mirror)
{
    while (mirror->first)
        forget(&mirror->first);
    free(mirror);
}

static struct followed **find(struct mirror *mirror, off_t offset)
{
    struct followed **link = &mirror->first;
    while (*link && (*link)->offset < offset)
        link = &(*link)->next;
    return link;
}

bool mirror_follow(struct mirror *mirror, off_t offset, const struct chunk_header *chunk,
                   uint8_t *const *cursor)
{
    struct followed *followed = monitor_allocate(sizeof *followed);
    if (!followed)
        return false;
    *followed = (struct followed){.offset = offset,
                                  .span_bytes = chunk->span_bytes,
                                  .records = (uintptr_t)(chunk + 1),
                                  .cursor = cursor,
                                  .sequence = chunk->sequence,
                                  .is_ring = chunk->flags & CHUNK_RING};
    *find(mirror, offset) = followed;
    return true;
}

void mirror_note_sealed(struct mirror *mirror, off_t offset, off_t size_bytes)
{
    struct followed **link = find(mirror, offset);
    if (*link && offset >= mirror->shown_bytes)
        forget(link);
    if (mirror->shown_bytes > size_bytes)
        mirror->shown_bytes = size_bytes;
}

static bool get(const struct mirror *mirror, void *bytes, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(mirror->source, (char *)bytes + done, size - done, offset + (off_t)done);
        if (got == 0)
            errno = EIO;
        if (got <= 0 && errno != EINTR)
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static bool put(struct mirror *mirror, const void *bytes, size_t size, off_t offset)
{
    for (const char *at = bytes, *end = at + size; at < end;) {
        ssize_t written = pwrite(mirror->copy, at, (size_t)(end - at), offset);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return false;
        at += written;
        offset += written;
        if (mirror->copy_bytes < offset)
            mirror->copy_bytes = offset;
    }
    return true;
}

static bool copy_range(struct mirror *mirror, off_t from, off_t to)
{
    for (; from < to; from += PIECE_BYTES) {
        size_t size = to - from < PIECE_BYTES ? (size_t)(to - from) : PIECE_BYTES;
        if (!get(mirror, mirror->piece, size, from) || !put(mirror, mirror->piece, size, from))
            return false;
    }
    return true;
}

static bool put_zero(struct mirror *mirror, off_t offset)
{
    return put(mirror, "", 1, offset);
}

/* A ring has come round to this chunk. */
static bool start_again(struct mirror *mirror, struct followed *chunk, uint32_t sequence)
{
    const uint16_t flags = CHUNK_RING;
    if (!put(mirror, &flags, sizeof flags, chunk->offset + FIELD(flags)) ||
        !put_zero(mirror, chunk->offset + HEADER_BYTES) ||
        !put(mirror, &sequence, sizeof sequence, chunk->offset + FIELD(sequence)))
        return false;
    chunk->sequence = sequence;
    chunk->copied_bytes = 0;
    chunk->is_sealed = false;
    return true;
}

/* The first new tag goes last, over the zero that has ended the records so far. */
static bool copy_records(struct mirror *mirror, struct followed *chunk, off_t from, off_t used)
{
    off_t records = chunk->offset + HEADER_BYTES;
    off_t turn = chunk->copied_bytes < used ? chunk->copied_bytes + 1 : used;
    if (!copy_range(mirror, records + turn, records + used) ||
        (chunk->is_ring && used < chunk->span_bytes && !put_zero(mirror, records + used)) ||
        !copy_range(mirror, records + from, records + turn))
        return false;
    chunk->copied_bytes = used;
    return true;
}

/* A chunk that has records and no longer has the cursor was left, unsealed, for a later one. */
static off_t used_bytes(const struct followed *chunk, uint8_t first_tag)
{
    uintptr_t used = (uintptr_t)*chunk->cursor - chunk->records;
    return !first_tag ? 0 : used <= (uintptr_t)chunk->span_bytes ? (off_t)used : chunk->span_bytes;
}

static bool refresh(struct mirror *mirror, struct followed *chunk, enum mirror_effort effort)
{
    struct {
        struct chunk_header header;
        uint8_t first_tag;
    } start = {0};
    const struct chunk_header *header = &start.header;
    if (!get(mirror, &start, sizeof *header, chunk->offset) ||
        (header->sequence != chunk->sequence && !start_again(mirror, chunk, header->sequence)))
        return false;
    if (chunk->is_sealed)
        return true;
    if (header->flags & CHUNK_SEALED) {
        chunk->is_sealed =
            copy_records(mirror, chunk, 0, header->stored_bytes) &&
            copy_range(mirror, chunk->offset + FIELD(span_bytes), chunk->offset + HEADER_BYTES) &&
            put(mirror, &header->flags, sizeof header->flags, chunk->offset + FIELD(flags));
        return chunk->is_sealed;
    }
    if (effort == MIRROR_SEALED)
        return true;
    off_t from = chunk->copied_bytes > CHANGING_BYTES ? chunk->copied_bytes - CHANGING_BYTES : 0;
    return get(mirror, &start.first_tag, 1, chunk->offset + HEADER_BYTES) &&
           copy_records(mirror, chunk, from, used_bytes(chunk, start.first_tag));
}

/* All but the mapped chunks' records, and the first magic number, whose absence hides the rest. */
static bool copy_new_chunks(struct mirror *mirror, off_t size_bytes)
{
    off_t from = mirror->shown_bytes + FIELD(rank);
    for (struct followed *chunk = *find(mirror, mirror->shown_bytes); chunk; chunk = chunk->next) {
        if (!copy_range(mirror, from, chunk->offset + HEADER_BYTES))
            return false;
        from = chunk->offset + HEADER_BYTES + chunk->span_bytes;
    }
    return copy_range(mirror, from, size_bytes);
}

static bool refresh_between(struct mirror *mirror, off_t from, off_t to, enum mirror_effort effort)
{
    for (struct followed **link = find(mirror, from); *link && (*link)->offset < to;) {
        if (!refresh(mirror, *link, effort))
            return false;
        if ((*link)->is_sealed && !(*link)->is_ring)
            forget(link);
        else
            link = &(*link)->next;
    }
    return true;
}

/* The old chunks come first: the last may have shrunk, and the new ones lie in its former span. */
bool mirror_update(struct mirror *mirror, off_t size_bytes, enum mirror_effort effort)
{
    if (!refresh_between(mirror, 0, mirror->shown_bytes, effort) ||
        !copy_new_chunks(mirror, size_bytes) ||
        !refresh_between(mirror, mirror->shown_bytes, size_bytes, effort))
        return false;
    if (mirror->copy_bytes != size_bytes && ftruncate(mirror->copy, size_bytes) < 0)
        return false;
    mirror->copy_bytes = size_bytes;
    if (mirror->shown_bytes < size_bytes &&
        !copy_range(mirror, mirror->shown_bytes, mirror->shown_bytes + FIELD(rank)))
        return false;
    mirror->shown_bytes = size_bytes;
    return true;
}
