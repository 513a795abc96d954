/* Buffers that stay in memory until the end. */
#include "monitor/output/buffer.h"

#include <stdlib.h>

/* Past this they are written early: running out of memory would kill the program. */
#define MOST_KEPT_BYTES ((size_t)1 << 30)

static void write_all(struct stream *stream)
{
    struct buffer *oldest = NULL;
    for (struct buffer *buffer = stream->sink_state, *older; buffer; buffer = older) {
        older = buffer->next;
        buffer->next = oldest;
        oldest = buffer;
    }
    for (struct buffer *newer; oldest; oldest = newer) {
        newer = oldest->next;
        buffer_write(oldest);
        free(oldest);
    }
    stream->sink_state = NULL;
}

static struct chunk_header *open_another(struct stream *stream)
{
    if (stream->next_header.sequence % (MOST_KEPT_BYTES / stream->buffer_bytes) == 0)
        write_all(stream);
    return buffer_open(stream, NULL);
}

static void keep(struct stream *stream)
{
    struct buffer *buffer = buffer_take(stream);
    buffer->next = stream->sink_state;
    stream->sink_state = buffer;
}

const struct sink end_sink = {
    .name = "end", .open = open_another, .close = keep, .finish = write_all};
