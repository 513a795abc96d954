/*
 * Where a receive ends while an earlier wildcard that fits its message is open, only that one's
 * completion tells which took what. A second reader of the stream runs ahead to find it.
 */
#include "analysis/match/requests.h"

#include <stdlib.h>

enum {
    MOST_RECORDS_AHEAD = 1 << 18,
};

struct scout {
    struct stream *stream;
    uint64_t records;
    bool ended;
    struct map open;     /* by handle, the record that made a wildcard */
    struct map outcomes; /* operations, by handle and that record */
};

static void read_operation(struct matcher *matcher, const struct thread *thread,
                           const struct operation *operation)
{
    struct scout *scout = thread->scout;
    struct map_key handle = map_word(operation->handle);
    if (operation->action == ACTION_RECEIVE && operation->flags & OPERATION_NONBLOCKING &&
        operation->flags & WILDCARDS)
        matcher->out_of_memory |= !map_put(&scout->open, handle, (void *)(uintptr_t)scout->records);
    if (operation->action != ACTION_COMPLETION && operation->action != ACTION_FREE_REQUEST)
        return;
    struct map_key key = {operation->handle, (uintptr_t)map_take(&scout->open, handle), 0};
    struct operation *outcome =
        key.b && scout->records >= thread->records
            ? matcher_check(matcher, map_obtain(&scout->outcomes, key, sizeof *outcome))
            : NULL;
    if (outcome)
        *outcome = *operation;
}

const struct operation *scout_find(struct matcher *matcher, const struct request *request)
{
    struct thread *thread = &matcher->threads[request->made->stream];
    struct error ignored; /* the thread's own reader will meet any damage, and tell of it */
    if (!thread->scout) {
        if (!(thread->scout = matcher_check(matcher, calloc(1, sizeof *thread->scout))))
            return NULL;
        thread->scout->stream = stream_open(matcher->recording, thread->step.stream, &ignored);
        thread->scout->ended = !thread->scout->stream;
    }
    struct scout *scout = thread->scout;
    const struct operation *outcome;
    while (!(outcome = map_get(&scout->outcomes,
                               (struct map_key){request->handle, request->record, 0})) &&
           !scout->ended && scout->records < thread->records + MOST_RECORDS_AHEAD) {
        struct call call;
        scout->ended = stream_next_call(scout->stream, &call, &ignored) <= 0;
        scout->records++;
        for (size_t index = 0; !scout->ended && index < call.operation_count; index++)
            read_operation(matcher, thread, &call.operations[index]);
    }
    return outcome;
}

void scout_forget(struct matcher *matcher, const struct request *request)
{
    struct scout *scout = matcher->threads[request->made->stream].scout;
    if (scout)
        free(map_take(&scout->outcomes, (struct map_key){request->handle, request->record, 0}));
}

void scout_destroy(struct scout *scout)
{
    if (!scout)
        return;
    stream_close(scout->stream);
    map_clear(&scout->open, NULL);
    map_clear(&scout->outcomes, free);
    free(scout);
}
