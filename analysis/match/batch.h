/*
 * A stream's next calls, decoded together. Among thousands of streams, the decoder's tables have
 * left every cache by a thread's next turn, so it pays to visit them seldom.
 */
#ifndef MPITARE_ANALYSIS_MATCH_BATCH_H
#define MPITARE_ANALYSIS_MATCH_BATCH_H

#include "analysis/recording/recording.h"

/* Each call is followed by its operations. All zero is an empty batch. */
struct batch {
    const char *next, *end;
    char *bytes;
    size_t capacity;
};

int batch_fill(struct batch *batch, struct stream *stream, struct error *error);

/* As stream_next_call. */
static inline int batch_next_call(struct batch *batch, struct stream *stream, struct call *call,
                                  struct error *error)
{
    if (batch->next == batch->end) {
        int found = batch_fill(batch, stream, error);
        if (found <= 0)
            return found;
    }
    *call = *(const struct call *)batch->next;
    call->operations = (const struct operation *)(batch->next + sizeof *call);
    batch->next = (const char *)(call->operations + call->operation_count);
    return 1;
}

#endif
