/*
 * The events of one-sided calls, as Score-P writes them. Calls that make or free a window or a
 * communicator get no collective event, because Scalasca 2.6 aborts on one.
 */
#include "analysis/export/otf2.h"
#include "analysis/recording/format.h"
#include "core/base/array.h"

#include <stdlib.h>

#define BOTH_LEVELS (OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY)

/* The numbers of the accesses to one target that no call has completed yet. */
struct accesses {
    uint64_t *numbers;
    size_t count, capacity;
};

/* One rank's use of one window. */
struct epochs {
    struct map accesses; /* by target */
    OTF2_GroupRef started, posted;
};

static struct epochs *find_epochs(const struct pen *pen, OTF2_RmaWinRef window)
{
    struct epochs *epochs =
        map_obtain(&pen->state->epochs, (struct map_key){pen->rank, window, 0}, sizeof *epochs);
    pen->export->out_of_memory |= !epochs;
    return epochs;
}

static void free_accesses(void *accesses)
{
    free(((struct accesses *)accesses)->numbers);
    free(accesses);
}

void otf2_free_epochs(void *epochs)
{
    map_clear(&((struct epochs *)epochs)->accesses, free_accesses);
    free(epochs);
}

static void keep_access(const struct pen *pen, OTF2_RmaWinRef window, uint32_t target,
                        uint64_t number)
{
    struct epochs *epochs = find_epochs(pen, window);
    struct accesses *open =
        epochs ? map_obtain(&epochs->accesses, map_word(target), sizeof *open) : NULL;
    if (open && array_reserve(&open->numbers, &open->capacity, open->count, sizeof number))
        open->numbers[open->count++] = number;
    else
        pen->export->out_of_memory = true;
}

void otf2_put_access(const struct pen *pen, const struct operation *operation,
                     OTF2_RmaWinRef window, uint64_t number)
{
    uint64_t time = pen->slice->begin_ns;
    uint32_t target = (uint32_t)operation->peer;
    uint64_t fetched_bytes = operation_moved_bytes(operation, OPERATION_RECEIVES);
    if (operation->action == ACTION_PUT)
        OTF2_EvtWriter_RmaPut(pen->writer, NULL, time, window, target, operation->bytes, number);
    else if (operation->action == ACTION_GET)
        OTF2_EvtWriter_RmaGet(pen->writer, NULL, time, window, target, operation->bytes, number);
    else
        OTF2_EvtWriter_RmaAtomic(pen->writer, NULL, time, window, target,
                                 fetched_bytes ? OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE
                                               : OTF2_RMA_ATOMIC_TYPE_ACCUMULATE,
                                 operation_moved_bytes(operation, OPERATION_SENDS), fetched_bytes,
                                 number);
    if (!(operation->flags & OPERATION_NONBLOCKING))
        keep_access(pen, window, target, number);
}

static void put_completions(const struct pen *pen, OTF2_RmaWinRef window, struct accesses *open)
{
    for (size_t index = 0; open && index < open->count; index++)
        OTF2_EvtWriter_RmaOpCompleteBlocking(pen->writer, NULL, pen->slice->end_ns, window,
                                             open->numbers[index]);
    if (open)
        open->count = 0;
}

/* With no rank for a target, those to all. */
static void complete_accesses(const struct pen *pen, struct epochs *epochs, OTF2_RmaWinRef window,
                              int32_t target)
{
    if (target >= 0) {
        put_completions(pen, window, map_get(&epochs->accesses, map_word((uint32_t)target)));
        return;
    }
    for (size_t at = 0; at < epochs->accesses.capacity; at++)
        put_completions(pen, window, epochs->accesses.entries[at].value);
    map_clear(&epochs->accesses, free_accesses);
}

/* Of the call's MEMBER parts. */
static OTF2_GroupRef find_members(const struct pen *pen)
{
    const struct slice *slice = pen->slice;
    struct recording *recording = pen->export->recording;
    struct member_run *runs = calloc(slice->operation_count, sizeof *runs);
    size_t count = 0;
    for (size_t index = 0; runs && index < slice->operation_count; index++)
        if (slice->operations[index].action == ACTION_MEMBER &&
            slice->operations[index].partner >= 0)
            runs[count++] = (struct member_run){slice->operations[index].partner, 1, 1};
    struct error ignored;
    const struct group *group =
        runs ? catalog_group(recording->catalog, runs, count, recording->rank_count, &ignored)
             : NULL;
    free(runs);
    pen->export->out_of_memory |= !group;
    return group ? otf2_number_group(pen->export, group) : OTF2_UNDEFINED_GROUP;
}

static uint32_t target_of(const struct operation *operation)
{
    return operation->peer >= 0 ? (uint32_t)operation->peer : OTF2_UNDEFINED_UINT32;
}

void otf2_open_synchronisation(const struct pen *pen, const struct operation *operation,
                               OTF2_RmaWinRef window)
{
    uint64_t time = pen->slice->begin_ns;
    if (operation->action == ACTION_FENCE)
        OTF2_EvtWriter_RmaCollectiveBegin(pen->writer, NULL, time);
    else if (operation->action == ACTION_LOCK)
        OTF2_EvtWriter_RmaRequestLock(pen->writer, NULL, time, window, target_of(operation), 0,
                                      operation->flags & OPERATION_EXCLUSIVE ? OTF2_LOCK_EXCLUSIVE
                                                                             : OTF2_LOCK_SHARED);
}

void otf2_close_synchronisation(const struct pen *pen, const struct operation *operation,
                                OTF2_RmaWinRef window)
{
    uint64_t time = pen->slice->end_ns;
    uint32_t action = operation->action;
    struct epochs *epochs = find_epochs(pen, window);
    if (!epochs)
        return;
    if (action == ACTION_FENCE || action == ACTION_COMPLETE || action == ACTION_UNLOCK ||
        action == ACTION_FLUSH)
        complete_accesses(pen, epochs, window, operation->peer);
    bool opens = action == ACTION_POST || action == ACTION_START;
    OTF2_GroupRef *group =
        action == ACTION_START || action == ACTION_COMPLETE ? &epochs->started : &epochs->posted;
    if (opens)
        *group = find_members(pen);
    if (action == ACTION_FENCE)
        OTF2_EvtWriter_RmaCollectiveEnd(pen->writer, NULL, time, OTF2_COLLECTIVE_OP_BARRIER,
                                        BOTH_LEVELS, window, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
    else if (action == ACTION_UNLOCK)
        OTF2_EvtWriter_RmaReleaseLock(pen->writer, NULL, time, window, target_of(operation), 0);
    else if (action >= ACTION_POST && action <= ACTION_WAIT_EXPOSURE && *group)
        OTF2_EvtWriter_RmaGroupSync(pen->writer, NULL, time,
                                    opens ? OTF2_RMA_SYNC_LEVEL_PROCESS : BOTH_LEVELS, window,
                                    *group);
}
