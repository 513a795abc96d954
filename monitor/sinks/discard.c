/* Nowhere, so that the probes need not ask whether they still have a place to write. */
#include "monitor/output/stream.h"

static struct chunk_header *open_spill(struct stream *stream)
{
    stream->spill.header.span_bytes = sizeof stream->spill.records;
    return &stream->spill.header;
}

const struct sink discard_sink = {.name = "discard", .open = open_spill};
