#include "monitor/regions/slices.h"

#include "core/base/random.h"
#include "monitor/regions/sampling.h"

enum {
    /* A slice is no shorter, so that going through the paths takes about 1% of the time. */
    SLICE_NS = 100000,
    SLICE_NS_A_PATH = 1000,
    MOST_SLICES = 1024,
};

/* As the reader does for the whole run. */
static void add_inside(struct call_path *path, double inside_ticks, double hook_ticks)
{
    path->home->net_ticks += inside_ticks;
    path->parent->net_ticks -= inside_ticks + hook_ticks;
}

/* Sets each path's `net_ticks` to its net time so far. Callers come first in the list. */
static void sum_net_times(struct tracker *tracker)
{
    for (struct call_path *path = tracker->root.newer; path; path = path->newer) {
        sampling_settle(tracker, path);
        path->net_ticks = 0;
        path->home->net_ticks -= path->sums.mpi_ticks;
        add_inside(path, path->sums.inside_ticks + (double)path->exact_ticks,
                   path->sums.tool_ticks + path->sums.own_ticks);
    }
    for (const struct visit *visit = tracker->top; visit > tracker->visits; visit--)
        if (visit_is_timed(tracker, visit))
            add_inside(visit->path,
                       (double)ticks_between(visit->begin_ticks, tracker->step_end_ticks), 0);
}

/* An estimate may fall, and the path then gets nothing until it has made that up. */
static double unsliced_ticks(const struct call_path *path)
{
    return path->net_ticks > path->sliced_ticks ? path->net_ticks - path->sliced_ticks : 0;
}

void slices_write(struct stream *stream)
{
    struct tracker *tracker = current_tracker;
    if (!tracker || !tracker->is_running)
        return;
    uint64_t least_ns = (uint64_t)tracker->newest->number * SLICE_NS_A_PATH;
    double least_ticks = (double)(least_ns > SLICE_NS ? least_ns : SLICE_NS) * monitor.ticks_per_ns;
    if ((double)ticks_between(tracker->sliced_ticks, tracker->step_end_ticks) < least_ticks)
        return;
    tracker->sliced_ticks = tracker->step_end_ticks;
    sum_net_times(tracker);
    double total_ticks = 0;
    for (const struct call_path *path = tracker->root.newer; path; path = path->newer)
        total_ticks += unsliced_ticks(path);
    uint64_t count = 1 + (uint64_t)(total_ticks / least_ticks);
    double slice_ticks = total_ticks / (double)(count < MOST_SLICES ? count : MOST_SLICES);
    double held = random_unit(&tracker->random);
    for (struct call_path *path = tracker->root.newer; path && slice_ticks >= 1;
         path = path->newer) {
        held += unsliced_ticks(path) / slice_ticks;
        path->sliced_ticks += unsliced_ticks(path);
        uint64_t slices = (uint64_t)held;
        held -= (double)slices;
        if (!slices)
            continue;
        stream->draft.type = RECORD_SLICES;
        stream->draft.slices =
            (struct slices_record){tracker->number, path->number, slices, (uint64_t)slice_ticks};
        stream_write(stream, &stream->draft);
    }
}
