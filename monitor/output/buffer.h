/* A chunk in private memory, for the sinks that write with system calls. */
#ifndef MPITARE_MONITOR_OUTPUT_BUFFER_H
#define MPITARE_MONITOR_OUTPUT_BUFFER_H

#include "monitor/output/stream.h"

struct buffer {
    struct buffer *next; /* for the sink's own lists */
    size_t used_bytes;
    bool compress;
    struct chunk_header header; /* the records follow it */
};

/* Makes `spare`, or else a new buffer, the stream's next chunk. NULL after a fault. */
struct chunk_header *buffer_open(struct stream *stream, struct buffer *spare);

/* The buffer that the stream has been filling. */
struct buffer *buffer_take(struct stream *stream);

/* Compresses it if asked, and hands it to the output. */
void buffer_write(struct buffer *buffer);

/* A sink's operations for one buffer that is written in line and used again. */
struct chunk_header *buffer_reopen(struct stream *stream);
void buffer_write_now(struct stream *stream);
void buffer_finish(struct stream *stream);

#endif
