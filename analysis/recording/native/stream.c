/* Opens a thread's stream, and reads its typed records and tallies. */
#include "analysis/recording/native/stream.h"

#include "core/base/array.h"

#include <math.h>
#include <stdlib.h>

static struct probe_cost cost_from(const struct calibration_record *record, double tick_ns)
{
    double unit_ns = tick_ns / 1000;
    return (struct probe_cost){
        (double)record->before_milliticks * unit_ns, (double)record->inside_milliticks * unit_ns,
        (double)record->after_milliticks * unit_ns, (double)record->error_milliticks * unit_ns};
}

/*
 * Around a heavy probe, whatever its own timestamps leave out runs with cold branch predictors, and
 * takes about twice what the warm loop of a calibration shows (docs/figures.md). A slow
 * clock makes that part longer but no colder, hence the limit.
 */
#define MISPREDICTIONS_NS 40.0

static void add_cost_in_place(struct probe_cost *cost)
{
    double cold_ns = fmin(cost->before_ns + cost->inside_ns + cost->after_ns, MISPREDICTIONS_NS);
    cost->before_ns += cold_ns / 2;
    cost->inside_ns += cold_ns / 2;
}

double stream_gauge_ns(const struct gauge_record *sums, uint64_t ticks_per_s)
{
    if (!sums->calls || !ticks_per_s)
        return sums->calls ? NAN : 0;
    double each_ns = 1 / (SECONDS * (double)ticks_per_s * (double)sums->calls);
    struct probe_cost cost = {.after_ns = (double)sums->calibrated_ticks * each_ns};
    add_cost_in_place(&cost);
    return (double)sums->timed_ticks * each_ns + cost.before_ns + cost.inside_ns + cost.after_ns;
}

int stream_take_typed(struct native_stream *stream, struct record *record, struct error *error)
{
    if (cursor_decode(&stream->cursor, &stream->raw, record, error))
        return -1;
    stream->base.position_bytes = stream->cursor.read_bytes;
    if (record->type == RECORD_BEGIN) {
        stream->begun = true;
        stream->weighed = record->begin.flags & BEGIN_WEIGHED;
        stream->clock_ticks = record->begin.ticks;
    } else if (record->type == RECORD_CALIBRATION) {
        stream->cost = cost_from(&record->calibration, stream->timebase.tick_ns);
        if (stream->weighed)
            add_cost_in_place(&stream->cost);
    } else if (record->type == RECORD_STEP) {
        stream->hooks.visits += (double)record->step.visits;
        stream->hooks.tare_ns += (double)record->step.ticks * stream->timebase.tick_ns;
    } else if (record->type == RECORD_SLICES) {
        return slices_keep(stream, &record->slices, error);
    } else if (stream->begun && definitions_add(&stream->definitions, record, error)) {
        cursor_place_error(&stream->cursor, error);
        return -1;
    }
    return 0;
}

/* A tally grows throughout the run, so all the stream's calibrations bear on it. */
static int average_calibrations(struct native_stream *stream, struct extent_list extents,
                                struct probe_cost *mean, struct error *error)
{
    struct record record;
    double count = 0, least_ns = INFINITY, most_ns = 0;
    int found;
    while ((found = cursor_read_typed(&stream->cursor, &record, error)) > 0) {
        if (record.type != RECORD_CALIBRATION)
            continue;
        struct probe_cost cost = cost_from(&record.calibration, stream->timebase.tick_ns);
        count++;
        mean->before_ns += (cost.before_ns - mean->before_ns) / count;
        mean->inside_ns += (cost.inside_ns - mean->inside_ns) / count;
        mean->after_ns += (cost.after_ns - mean->after_ns) / count;
        mean->error_ns += (cost.error_ns - mean->error_ns) / count;
        least_ns = fmin(least_ns, cost.before_ns + cost.inside_ns + cost.after_ns);
        most_ns = fmax(most_ns, cost.before_ns + cost.inside_ns + cost.after_ns);
    }
    if (count > 1)
        mean->error_ns += (most_ns - least_ns) / 2 / sqrt(count);
    cursor_stop(&stream->cursor);
    cursor_start(&stream->cursor, stream->cursor.native, extents);
    return found;
}

static void fill_tally(const struct native_stream *stream, const struct tally_record *record,
                       struct tally *tally)
{
    const struct tally_counters *counters = &record->counters;
    const struct probe_cost *cost = &stream->mean_cost;
    double tick_ns = stream->timebase.tick_ns, calls = (double)counters->calls;
    tally->action = (uint32_t)record->action;
    tally->partner = (int32_t)record->peer;
    tally->calls = counters->calls;
    tally->bytes_sent = counters->bytes_sent;
    tally->bytes_received = counters->bytes_received;
    tally->samples = counters->samples;
    tally->timed_ns = (double)counters->ticks * tick_ns;
    tally->squared_ns = counters->squared_ticks * tick_ns * tick_ns;
    tally->least_ns = (double)counters->least_ticks * tick_ns;
    tally->most_ns = (double)counters->most_ticks * tick_ns;
    tally->weighed_ns = stream->weighed ? (double)counters->probe_ticks * tick_ns : 0;
    tally->outside_ns =
        (double)counters->probe_ticks * tick_ns + calls * (cost->before_ns + cost->after_ns);
    tally->inside_ns = calls * cost->inside_ns;
    tally->error_ns = calls * cost->error_ns;
    tally->tick_ns = tick_ns;
    memcpy(tally->histogram, counters->histogram, sizeof tally->histogram);
}

int native_next_tally(struct stream *base, struct tally *tally, struct error *error)
{
    struct native_stream *stream = (struct native_stream *)base;
    struct record record = {0};
    while (record.type != RECORD_TALLY) {
        int found = cursor_read(&stream->cursor, &stream->raw, error);
        if (found <= 0)
            return found;
        if (stream->raw.tag == TAG_TYPED && stream_take_typed(stream, &record, error))
            return -1;
    }
    fill_tally(stream, &record.tally, tally);
    tally->function = FUNCTION_OUTSIDE_MPI;
    if ((record.tally.function != TALLY_OUTSIDE_MPI &&
         definitions_function(&stream->definitions, record.tally.function, &tally->function,
                              error)) ||
        definitions_site(&stream->definitions, &record.tally.stack, &tally->site, error)) {
        cursor_place_error(&stream->cursor, error);
        return -1;
    }
    return 1;
}

int native_next_record(struct stream *base, uint64_t *type, const uint8_t **body, size_t *length,
                       struct error *error)
{
    struct native_stream *stream = (struct native_stream *)base;
    int found;
    while ((found = cursor_read(&stream->cursor, &stream->raw, error)) > 0 &&
           stream->raw.tag != TAG_TYPED)
        ;
    base->position_bytes = stream->cursor.read_bytes;
    *type = stream->raw.numbers[0];
    *length = stream->raw.numbers[1];
    *body = stream->raw.body;
    return found;
}

struct stream *native_open_stream(struct recording *recording, size_t index, struct error *error)
{
    struct native *native = recording->source;
    const struct stream_info *info = &recording->streams[index];
    struct native_stream *stream = calloc(1, sizeof *stream);
    if (!stream || !array_reserve(&stream->operations, &stream->operation_capacity, 0,
                                  sizeof *stream->operations)) {
        free(stream);
        error_format(error, "out of memory");
        return NULL;
    }
    const struct lifecycle *start = &recording->ranks[info->rank].start;
    stream->base.recording = stream->definitions.recording = recording;
    stream->definitions.process = &native->processes[info->rank];
    stream->rank = info->rank;
    stream->timebase = native->processes[info->rank].timebase;
    stream->free_ns = start->left ? start->leave_ns : -INFINITY;
    cursor_start(&stream->cursor, native, native->stream_lists[index]);
    if (info->detail < DETAIL_TRACE &&
        average_calibrations(stream, native->stream_lists[index], &stream->mean_cost, error)) {
        native_close_stream(&stream->base);
        return NULL;
    }
    return &stream->base;
}

void native_close_stream(struct stream *base)
{
    struct native_stream *stream = (struct native_stream *)base;
    cursor_stop(&stream->cursor);
    definitions_clear(&stream->definitions);
    free(stream->operations);
    free(stream->spins);
    slices_destroy(stream->slices);
    free(stream);
}
