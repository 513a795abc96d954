#include "analysis/races/history.h"

#include <inttypes.h>
#include <stdlib.h>

/* Messages pair up by their order, so one missing call would shift all that follow. */
static int check_whole(const struct recording *recording, const struct match_counts *counts,
                       struct error *error)
{
    bool gaps =
        counts->pauses || recording_lost_start(recording) || recording_is_filtered(recording);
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
                wild |= (call.operations[part].flags & OPERATION_ANY_SOURCE) != 0;
        stream_close(stream);
    }
    return found;
}

static void find_doubts(struct races *races, const struct recording *recording,
                        const struct match_counts *counts)
{
    bool threaded = false;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        threaded |= recording->ranks[rank].stream_count > 1;
    if (races->unknown + counts->guessed)
        doubts_add(&races->doubts, "guessed",
                   "%" PRIu64 " wildcard receives have no known message, so other races may be "
                   "missed or misjudged",
                   races->unknown + counts->guessed);
    if (races->cycles)
        doubts_add(&races->doubts, "cycles",
                   "%" PRIu64 " dependencies contradict the run and were left out, so some races "
                   "may not be real",
                   races->cycles);
    if (threaded && races->count)
        doubts_add(&races->doubts, "threads",
                   "threads may keep their calls in order by means outside MPI, so some races may "
                   "not be real");
}

static int search(struct history *history, const struct recording *recording,
                  const struct match_counts *counts, struct races *races, struct error *error)
{
    if (recording->stream_count > RACES_MAX_THREADS || history->event_count > RACES_MAX_EVENTS)
        return error_set(
            error,
            "races can be found among at most %d ranks or threads and %d sends, receives and "
            "collective calls; record a smaller run",
            RACES_MAX_THREADS, RACES_MAX_EVENTS);
    history_order(history);
    if (history_search(history, races, error) < 0)
        return -1;
    if (races->count)
        qsort(races->items, races->count, sizeof *races->items, compare_times);
    find_doubts(races, recording, counts);
    return 0;
}

static int replay_and_search(struct recording *recording, const struct races_options *options,
                             struct history *history, struct races *races, struct error *error)
{
    int wild = find_wildcard(recording, error);
    struct replay_observer keeping = {history, history_enter, .note = history_note};
    struct replay_observer observer = {options->context, .progress = options->progress,
                                       .next = wild ? &keeping : NULL};
    struct model *model = wild < 0 ? NULL : model_fit(recording, options->table, error);
    struct replayed *replayed =
        model ? replay_run(recording, model, NULL, 0, &observer, error) : NULL;
    int result = replayed ? check_whole(recording, &replayed->counts, error) : -1;
    if (!result && wild)
        result = search(history, recording, &replayed->counts, races, error);
    replayed_destroy(replayed);
    model_destroy(model);
    return result;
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
    struct history *history = history_create(recording);
    struct races *races = calloc(1, sizeof *races);
    int result = history && races
                     ? replay_and_search(recording, options ? options : &(struct races_options){0},
                                         history, races, error)
                     : error_set(error, "out of memory");
    history_destroy(history);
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
