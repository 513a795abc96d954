/* Shared mappings of the file, which outlive a killed process. */
#include "monitor/engine/monitor.h"
#include "monitor/output/output.h"

#include <stdlib.h>

enum {
    FIRST_BYTES = 16 << 10,
    LARGEST_TALLY_BYTES = 256 << 10,
};

/* Windows start small, so that a thread with few calls takes little time and space. */
static struct chunk_header *open_window(struct stream *stream, size_t largest)
{
    if (!stream->sink_state && !(stream->sink_state = monitor_allocate(sizeof(struct window))))
        return NULL;
    struct window *window = stream->sink_state;
    size_t span_bytes = window->span_bytes ? 4 * window->span_bytes : FIRST_BYTES;
    *window = chunk_file_map(output_file(), stream->next_header,
                             span_bytes < largest ? span_bytes : largest, &stream->cursor);
    return window->chunk;
}

static struct chunk_header *open_trace(struct stream *stream)
{
    return open_window(stream, stream->buffer_bytes);
}

static void close_trace(struct stream *stream)
{
    chunk_file_trim(output_file(), stream->sink_state, stream_used_bytes(stream));
    window_unmap(stream->sink_state);
}

static void finish_trace(struct stream *stream)
{
    free(stream->sink_state);
}

const struct sink map_sink = {
    .name = "map", .open = open_trace, .close = close_trace, .finish = finish_trace};

/* Tallies change until the end, so their windows are sealed only then. */
struct tallies {
    struct window window;
    size_t used_bytes;
    struct tallies *older;
};

static struct chunk_header *open_tallies(struct stream *stream)
{
    struct tallies *older = stream->sink_state, *tallies = monitor_allocate(sizeof *tallies);
    if (!tallies)
        return NULL;
    *tallies =
        (struct tallies){.window.span_bytes = older ? older->window.span_bytes : 0, .older = older};
    stream->sink_state = tallies;
    return open_window(stream, LARGEST_TALLY_BYTES);
}

static void close_tallies(struct stream *stream)
{
    ((struct tallies *)stream->sink_state)->used_bytes = stream_used_bytes(stream);
}

/* After a fault, rows may still be updated, so a checksum would not hold. */
static void finish_tallies(struct stream *stream)
{
    for (struct tallies *tallies = stream->sink_state, *older; tallies; tallies = older) {
        if (tallies->window.chunk && !monitor_faulted())
            chunk_file_trim(output_file(), &tallies->window, tallies->used_bytes);
        older = tallies->older;
        free(tallies);
    }
}

const struct sink tally_sink = {
    .name = "tallies", .open = open_tallies, .close = close_tallies, .finish = finish_tallies};
