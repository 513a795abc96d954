#include "monitor/output/buffer.h"

#include "config.h"
#include "monitor/engine/monitor.h"
#include "monitor/output/output.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef HAVE_ZSTD
#include <zstd.h>

static __typeof__(ZSTD_compress) *zstd_compress;

/* On demand, so that programs that do not compress need no zstd. */
static void load_zstd(void)
{
    void *library = dlopen("libzstd.so.1", RTLD_NOW | RTLD_LOCAL);
    zstd_compress = library ? (__typeof__(zstd_compress))dlsym(library, "ZSTD_compress") : NULL;
    if (!zstd_compress)
        monitor_say("warning: the trace is not compressed: %s", dlerror());
}

/* False if it would not shrink. zstd's error codes are huge sizes. */
static bool write_compressed(struct buffer *buffer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_zstd);
    void *packed = zstd_compress ? malloc(buffer->used_bytes) : NULL;
    size_t packed_bytes = packed
                              ? zstd_compress(packed, buffer->used_bytes,
                                              chunk_records(&buffer->header), buffer->used_bytes, 1)
                              : SIZE_MAX;
    bool shrank = packed_bytes < buffer->used_bytes;
    if (shrank) {
        buffer->header.flags |= CHUNK_ZSTD;
        output_append(&buffer->header, packed, packed_bytes, buffer->used_bytes);
    }
    free(packed);
    return shrank;
}
#else
static bool write_compressed(struct buffer *buffer)
{
    (void)buffer;
    return false;
}
#endif

struct chunk_header *buffer_open(struct stream *stream, struct buffer *spare)
{
    struct buffer *buffer = spare ? spare : monitor_allocate(sizeof *buffer + stream->buffer_bytes);
    if (!buffer)
        return NULL;
    *buffer = (struct buffer){.compress = stream->compress, .header = stream->next_header};
    buffer->header.span_bytes = (uint32_t)stream->buffer_bytes;
    /* Page faults taken here are timed as a stall. */
    volatile uint8_t *records = chunk_records(&buffer->header);
    for (size_t at = 0; !spare && at < stream->buffer_bytes; at += 4096)
        records[at] = 0;
    return &buffer->header;
}

struct buffer *buffer_take(struct stream *stream)
{
    struct buffer *buffer =
        (struct buffer *)((char *)stream->chunk - offsetof(struct buffer, header));
    buffer->used_bytes = stream_used_bytes(stream);
    return buffer;
}

void buffer_write(struct buffer *buffer)
{
    if (!buffer->compress || !buffer->used_bytes || !write_compressed(buffer))
        output_append(&buffer->header, chunk_records(&buffer->header), buffer->used_bytes,
                      buffer->used_bytes);
}

struct chunk_header *buffer_reopen(struct stream *stream)
{
    return buffer_open(stream, stream->sink_state);
}

void buffer_write_now(struct stream *stream)
{
    stream->sink_state = buffer_take(stream);
    buffer_write(stream->sink_state);
}

void buffer_finish(struct stream *stream)
{
    free(stream->sink_state);
}
