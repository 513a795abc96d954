/* A trace's slices as activities. Each lies between the last call and the next. */
#include "analysis/recording/activity.h"
#include "analysis/recording/native/stream.h"
#include "analysis/recording/regions.h"
#include "core/base/array.h"

#include <stdlib.h>

static int number_regions(struct recording *recording, struct error *error)
{
    struct native *native = recording->source;
    if (native->wants_path_regions)
        return 0;
    native->wants_path_regions = true;
    struct regions *regions = recording_regions(recording, error);
    regions_destroy(regions);
    return regions ? 0 : -1;
}

/* Reading a call reads on to the next, so the queue holds the slices of two steps. */
struct slice_queue {
    struct queued_slices {
        struct activity activity;
        uint64_t after_ticks; /* the stream's clock as it was read */
    } * items;
    size_t given, count, capacity;
    double until_ns;
    bool has_ended;
};

int slices_keep(struct native_stream *stream, const struct slices_record *slices,
                struct error *error)
{
    const struct native *native = stream->base.recording->source;
    struct slice_queue *queue = stream->slices;
    struct map_key key = {stream->rank, slices->thread, slices->path};
    uintptr_t region = queue ? (uintptr_t)map_get(&native->path_regions, key) : 0;
    if (!region) /* a killed run may lack its latest paths */
        return 0;
    if (!array_reserve(&queue->items, &queue->capacity, queue->count, sizeof *queue->items))
        return error_set(error, "out of memory");
    double ns = (double)slices->count * (double)slices->ticks * stream->timebase.tick_ns;
    queue->items[queue->count++] = (struct queued_slices){
        {.ns = ns, .samples = (uint32_t)slices->count, .region = (uint32_t)(region - 1)},
        stream->clock_ticks};
    return 0;
}

void slices_destroy(struct slice_queue *queue)
{
    if (queue)
        free(queue->items);
    free(queue);
}

static bool is_due(const struct native_stream *stream)
{
    const struct slice_queue *queue = stream->slices;
    return queue->given < queue->count &&
           (queue->has_ended || queue->items[queue->given].after_ticks != stream->clock_ticks);
}

int native_next_activity(struct stream *base, struct activity *activity, struct error *error)
{
    struct native_stream *stream = (struct native_stream *)base;
    if (!stream->slices && !(stream->slices = calloc(1, sizeof *stream->slices)))
        return error_set(error, "out of memory");
    if (number_regions(base->recording, error))
        return -1;
    struct slice_queue *queue = stream->slices;
    while (!is_due(stream)) {
        if (queue->has_ended)
            return 0;
        queue->count -= queue->given;
        if (queue->count)
            memmove(queue->items, queue->items + queue->given, queue->count * sizeof *queue->items);
        queue->given = 0;
        struct call call;
        int found = native_next_call(base, &call, error);
        if (found < 0)
            return -1;
        queue->has_ended = !found;
        queue->until_ns = found ? call.probe_enter_ns : stream->free_ns;
    }
    *activity = queue->items[queue->given++].activity;
    activity->at_ns = queue->until_ns;
    return 1;
}
