#include "analysis/races/history.h"

#include <stdlib.h>

struct listener {
    const struct recording *recording;
    const struct races_options *options;
    struct history *history;
};

static void note_call(void *context, const struct replayed_call *call)
{
    const struct listener *listener = context;
    history_add(listener->history, listener->recording->streams[call->stream].rank, call);
}

static void note_progress(void *context, double done)
{
    const struct races_options *options = ((struct listener *)context)->options;
    if (options->progress)
        options->progress(options->context, done);
}

static int check_searchable(const struct recording *recording, const struct history *history,
                            struct error *error)
{
    if (recording->rank_count > RACES_MAX_RANKS || history->event_count > RACES_MAX_EVENTS)
        return error_set(error,
                         "races can be found among at most %d ranks and %d sends, receives and "
                         "collective calls; record a smaller run",
                         RACES_MAX_RANKS, RACES_MAX_EVENTS);
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (recording->ranks[rank].stream_count > 1)
            return error_set(error,
                             "rank %zu calls MPI from several threads, and the order in which MPI "
                             "saw their calls is not known",
                             rank);
    return 0;
}

/* Messages pair up by their order, so one missing call would shift all that follow. */
static int check_whole(const struct recording *recording, const struct replay_counts *counts,
                       struct error *error)
{
    bool gaps = counts->pauses;
    for (size_t index = 0; index < recording->stream_count; index++)
        gaps |= recording->streams[index].lost_start ||
                recording->streams[index].flags & BEGIN_FILTERED;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        gaps |= !recording->ranks[rank].present;
    return gaps ? error_set(error, "calls are missing (to a filter, MPI_Pcontrol, a ring or a lost "
                                   "file), so messages cannot be paired; record with -m trace")
                : 0;
}

static int compare_times(const void *first, const void *second)
{
    const struct race *a = first, *b = second;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

/* 1 at the first. Without one there can be no race, and so no need to keep a history. */
static int find_wildcard(struct recording *recording, struct error *error)
{
    int found = 0;
    for (size_t index = 0; !found && index < recording->stream_count; index++) {
        struct stream *stream = stream_open(recording, index, error);
        struct call call;
        bool wild = false;
        for (found = -1; stream && !wild && (found = stream_next_call(stream, &call, error)) > 0;)
            for (size_t part = 0; part < call.operation_count; part++)
                wild |= history_is_wildcard(&call.operations[part]);
        stream_close(stream);
    }
    return found;
}

static int search(struct recording *recording, struct listener *listener,
                  struct replayed_rank *ranks, struct races *races, struct error *error)
{
    struct history *history = listener->history;
    int wild = find_wildcard(recording, error);
    struct replay_observer observer = {
        .context = listener, .call = wild ? note_call : NULL, .progress = note_progress};
    struct replay_counts counts;
    if (wild < 0 ||
        replay_run(recording, listener->options->table, &observer, ranks, &counts, error) < 0 ||
        check_whole(recording, &counts, error) < 0)
        return -1;
    uint64_t wildcards = 0; /* that did not fail */
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        wildcards += history->ranks[rank].wildcards;
    if (!wildcards)
        return 0;
    if (check_searchable(recording, history, error) < 0)
        return -1;
    history_match(history);
    if (history_search(history, races, error) < 0)
        return -1;
    if (races->count)
        qsort(races->items, races->count, sizeof *races->items, compare_times);
    return 0;
}

struct races *races_find(struct recording *recording, const struct races_options *options,
                         struct error *error)
{
    if (recording->foreign) {
        error_format(error,
                     "%s: another tool's file does not say which receives were from any source; "
                     "record with 'mpitare record -m trace'",
                     recording->path);
        return NULL;
    }
    if (recording->detail != DETAIL_TRACE) {
        error_format(error,
                     "%s: races need every call, which '%s' does not keep; record with -m "
                     "trace",
                     recording->path, recording->monitor);
        return NULL;
    }
    struct listener listener = {recording, options ? options : &(struct races_options){0},
                                history_create(recording->rank_count)};
    struct replayed_rank *ranks = calloc(recording->rank_count, sizeof *ranks);
    struct races *races = calloc(1, sizeof *races);
    int result = listener.history && ranks && races
                     ? search(recording, &listener, ranks, races, error)
                     : error_set(error, "out of memory");
    history_destroy(listener.history);
    free(ranks);
    if (result == 0)
        return races;
    races_destroy(races);
    error_format_place(error, "%s", recording->path);
    return NULL;
}

void races_destroy(struct races *races)
{
    if (races) {
        free(races->items);
        free(races->rivals);
    }
    free(races);
}
