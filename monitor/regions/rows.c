#include "monitor/regions/rows.h"

#include "monitor/engine/process.h"
#include "monitor/regions/labels.h"

static bool open_rows(struct tracker *tracker)
{
    static const struct spec_layer options = {.strategy = STRATEGY_regions};
    if (!(tracker->stream = tracker_map(sizeof *tracker->stream)))
        return false;
    stream_open(tracker->stream, &tally_sink, &options, tracker->number, SPEC_MAX_LAYERS,
                (struct begin_record){DETAIL_REGIONS, .ticks = monitor.start_ticks});
    return true;
}

static struct region_counters *add_row(struct stream *stream, const struct call_path *path)
{
    const struct label *label = path->label;
    struct region_record *record = &stream->draft.region;
    stream->draft.type = RECORD_REGION;
    *record = (struct region_record){.parent = path->parent->number, .home = path->home->number};
    if (path->key == FURTHER_KEY) {
        record->flags = REGION_FURTHER;
    } else if (label) {
        record->flags = label->is_manual ? REGION_MANUAL : 0;
        record->address = label->address;
        record->name = label->name;
        record->file = label->file;
        record->line = label->line;
    } else {
        record->address = path->key;
    }
    if (record->address)
        process_note_address(record->address);
    return (struct region_counters *)stream_write(stream, &stream->draft) - 1;
}

void rows_update(struct tracker *tracker, uint64_t now_ticks)
{
    if (monitor_faulted() || (!tracker->stream && !open_rows(tracker)))
        return;
    struct stream *stream = tracker->stream;
    if (tracker->calls_mpi && !stream->begin.flags) {
        stream->begin.flags = BEGIN_CALLS_MPI;
        stream_write(stream, &(struct record){RECORD_BEGIN, .begin = stream->begin});
    }
    for (struct call_path *path = tracker->root.newer; path; path = path->newer) {
        if (!path->row)
            path->row = add_row(stream, path);
        struct region_counters row = path->sums;
        row.visits = path->visits;
        row.inside_ticks += (double)path->exact_ticks;
        *path->row = row;
    }
    for (const struct visit *visit = tracker->top; visit > tracker->visits; visit--)
        if (visit_is_timed(tracker, visit))
            visit->path->row->inside_ticks += (double)ticks_between(visit->begin_ticks, now_ticks);
}

void rows_close(struct tracker *tracker)
{
    if (tracker->stream)
        stream_close(tracker->stream);
}
