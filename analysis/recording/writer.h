/* Writes traces in our own format: net recordings, and simulated ones. Few files stay open. */
#ifndef MPITARE_ANALYSIS_RECORDING_WRITER_H
#define MPITARE_ANALYSIS_RECORDING_WRITER_H

#include "analysis/recording/recording.h"

struct writer;

/* Where the streams go, and whose numbers of functions and sites the operations use. */
struct writer_target {
    const char *folder; /* exists, and holds no recording */
    const struct recording *names;
    size_t chunk_bytes; /* a chunk is written once it holds this much; at most WRITER_CHUNK_BYTES */
    bool compressed;
};

enum {
    WRITER_CHUNK_BYTES = 16 << 10,
};

/*
 * One stream of a rank; `thread` may be PROCESS_STREAM. With `lost_start` it looks like a ring that
 * wrapped. A failure to write is kept until writer_close, and NULL is a writer that has failed.
 */
struct writer *writer_open(const struct writer_target *target, uint32_t rank, uint32_t thread,
                           bool lost_start);
int writer_close(struct writer *writer, struct error *error);

void writer_put(struct writer *writer, const struct record *record);

/* The load map for every site that calls have named. It belongs in the process stream. */
void writer_put_modules(struct writer *writer);

/* Times are raised where they would run backwards. More than one `count` makes a spin. */
struct written_call {
    const struct operation *operations;
    size_t operation_count;
    uint64_t count;
    uint64_t enter_ticks, leave_ticks;
    uint64_t before_ticks, after_ticks; /* of a spin: summed, and within its span */
    uint64_t between_ticks;
};

void writer_put_call(struct writer *writer, const struct written_call *call);

#endif
