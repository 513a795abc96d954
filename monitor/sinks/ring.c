/* A ring of mapped chunks: the last calls, in fixed space, even after a crash. */
#include "monitor/engine/monitor.h"
#include "monitor/output/output.h"

#include <stdlib.h>

enum {
    SEGMENTS = 8,
};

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
        chunk_file_reuse(output_file(), window, sequence);
    else
        *window = chunk_file_map(output_file(), stream->next_header,
                                 stream->buffer_bytes / SEGMENTS / 8 * 8, &stream->cursor);
    return window->chunk;
}

static void seal(struct stream *stream)
{
    chunk_file_seal(output_file(), stream->chunk, stream_used_bytes(stream));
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
