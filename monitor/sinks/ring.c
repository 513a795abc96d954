/* A ring of mapped chunks: the last calls, in fixed space, even after a crash. */
#include "monitor/engine/monitor.h"
#include "monitor/output/output.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEGMENTS = 8,
};

/* In this order, a kill at any moment leaves a chunk that is either whole or empty. */
static void empty(const struct window *window, uint32_t sequence)
{
    window->chunk->flags = CHUNK_RING;
    atomic_signal_fence(memory_order_release);
    chunk_records(window->chunk)[0] = 0;
    atomic_signal_fence(memory_order_release);
    window->chunk->sequence = sequence;
    memset(chunk_records(window->chunk), 0, window->span_bytes);
}

static struct chunk_header *open_segment(struct stream *stream)
{
    if (!stream->sink_state &&
        !(stream->sink_state = monitor_allocate(SEGMENTS * sizeof(struct window))))
        return NULL;
    uint32_t sequence = stream->next_header.sequence;
    struct window *window = (struct window *)stream->sink_state + sequence % SEGMENTS;
    stream->next_header.flags = CHUNK_RING;
    stream->wants_restart = sequence > 0;
    if (window->chunk)
        empty(window, sequence);
    else
        *window = chunk_file_map(output_file(), stream->next_header,
                                 stream->buffer_bytes / SEGMENTS / 8 * 8);
    return window->chunk;
}

static void seal(struct stream *stream)
{
    size_t used_bytes = stream_used_bytes(stream);
    chunk_seal(stream->chunk, chunk_records(stream->chunk), used_bytes, used_bytes);
}

static void finish(struct stream *stream)
{
    struct window *windows = stream->sink_state;
    for (size_t index = 0; windows && index < SEGMENTS && windows[index].chunk; index++)
        window_unmap(&windows[index]);
    free(windows);
}

const struct sink ring_sink = {
    .name = "ring", .open = open_segment, .close = seal, .finish = finish};
