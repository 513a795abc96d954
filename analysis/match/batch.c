#include "analysis/match/batch.h"

#include "core/base/array.h"

#include <string.h>

enum {
    BATCH_BYTES = 24 << 10,
    SPARE_BYTES = 2 << 10,
};

int batch_fill(struct batch *batch, struct stream *stream, struct error *error)
{
    size_t used = 0;
    int found = 1;
    for (struct call call;
         used < BATCH_BYTES && (found = stream_next_call(stream, &call, error)) > 0;) {
        size_t operation_bytes = call.operation_count * sizeof *call.operations;
        size_t end = used + sizeof call + operation_bytes;
        if (end > batch->capacity &&
            !array_reserve(&batch->bytes, &batch->capacity, end + BATCH_BYTES + SPARE_BYTES, 1))
            return error_set(error, "out of memory");
        memcpy(mempcpy(batch->bytes + used, &call, sizeof call), call.operations, operation_bytes);
        used = end;
    }
    batch->next = batch->bytes;
    batch->end = used ? batch->bytes + used : batch->bytes;
    return found < 0 ? -1 : used > 0;
}
