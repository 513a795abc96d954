/* Reads PAPI's events at the four points of each probe. PAPI is loaded only if this is used. */
#include "monitor/engine/calibrate.h"
#include "monitor/engine/thread.h"
#include "monitor/handles/resolve.h"
#include "monitor/strategies/papi.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCKS = 15,
    BLOCK_CALLS = 20,
};

struct counter {
    struct lane lane;
    struct event_set events;
    long long last[COUNTERS_MAX_EVENTS];
    struct event_counts *row; /* of the call under way */
    struct event_counts *rows[FUNCTION_COUNT];
    struct event_counts rehearsed;
    bool has_last; /* false until the thread's first call, unless it started MPI */
};

static void configure(struct layer *layer)
{
    layer->detail = DETAIL_COUNTERS;
    layer->needs = NEEDS_ARGUMENTS;
    layer->sink = &tally_sink;
}

static struct event_counts *add_row(struct counter *counter, unsigned function)
{
    if (function != TALLY_OUTSIDE_MPI)
        stream_define_function(&counter->lane.stream, (enum function)function);
    struct record record = {RECORD_COUNTS, .counts = {.function = function}};
    return (struct event_counts *)stream_write(&counter->lane.stream, &record) - 1;
}

static void read_into(struct counter *counter, uint64_t *sums)
{
    long long now[COUNTERS_MAX_EVENTS];
    if (!event_set_read(&counter->events, now))
        return;
    for (size_t event = 0; event < counter->events.count; event++) {
        sums[event] += counter->has_last ? (uint64_t)(now[event] - counter->last[event]) : 0;
        counter->last[event] = now[event];
    }
    counter->has_last = true;
}

static void add_message(struct event_counts *row, const struct raw_operation *operation)
{
    struct resolved resolved = resolve(operation);
    scope_put(resolved.scope);
    bool is_collective =
        resolved.action >= ACTION_ALL_TO_ALL && resolved.action <= ACTION_NEIGHBOURS;
    if (!(resolved.flags & OPERATION_SENDS) || resolved.peer == PEER_NULL ||
        operation->scope_kind == SCOPE_FILE || (is_collective && !resolved.bytes))
        return;
    size_t bits = resolved.bytes ? 64 - (size_t)__builtin_clzll(resolved.bytes) : 0;
    row->messages++;
    row->bytes_sent += resolved.bytes;
    row->sizes[bits < SIZE_BINS ? bits : SIZE_BINS - 1]++;
}

static void open_call(struct counter *counter, enum function function)
{
    uint64_t program[COUNTERS_MAX_EVENTS] = {0};
    read_into(counter, program);
    if (!counter->rows[function])
        counter->rows[function] = add_row(counter, function);
    counter->row = counter->rows[function];
    for (size_t event = 0; event < counter->events.count; event++)
        counter->row->counts[SHARE_PROGRAM][event] += program[event];
}

static void mark(struct lane *lane, enum probe_point point, const struct call *call)
{
    struct counter *counter = (struct counter *)lane;
    if (point == PROBE_OPENED) {
        open_call(counter, call->operation.function);
        return;
    }
    if (point == PROBE_CLOSING) {
        const struct raw_operation *parts = call->thread->parts.memory;
        add_message(counter->row, &call->operation);
        for (size_t index = 0; index < call->part_count; index++)
            if (parts[index].scope_kind == SCOPE_PERSISTENT)
                add_message(counter->row, &parts[index]);
        counter->row->calls++;
    }
    read_into(counter, counter->row->counts[point == PROBE_LEFT ? SHARE_MPI : SHARE_PROBE]);
}

static int compare(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

/* With no program and no MPI between them, what the readings show is the probe's own. */
static void rehearse(struct counter *counter,
                     uint64_t blocks[SHARE_COUNT][COUNTERS_MAX_EVENTS][BLOCKS])
{
    counter->rows[FUNCTION_Calibration] = &counter->rehearsed;
    for (size_t block = 0; block < BLOCKS; block++) {
        calibrate_rehearse_marks(&counter->lane, 1);
        counter->rehearsed = (struct event_counts){0};
        calibrate_rehearse_marks(&counter->lane, BLOCK_CALLS);
        for (size_t share = 0; share < SHARE_COUNT; share++)
            for (size_t event = 0; event < counter->events.count; event++)
                blocks[share][event][block] =
                    counter->rehearsed.counts[share][event] * 1000 / BLOCK_CALLS;
    }
}

static void write_events(struct counter *counter)
{
    uint64_t blocks[SHARE_COUNT][COUNTERS_MAX_EVENTS][BLOCKS];
    rehearse(counter, blocks);
    for (size_t index = 0, place = 0; index < counter->events.asked_count; index++) {
        const struct asked_event *asked = &counter->events.asked[index];
        struct event_record event = {.name = text_of(asked->name)};
        for (size_t share = 0; asked->is_counted && share < SHARE_COUNT; share++) {
            uint64_t *costs = blocks[share][place];
            qsort(costs, BLOCKS, sizeof *costs, compare);
            event.probe_milli[share] = costs[BLOCKS / 2];
            event.error_milli[share] = (costs[BLOCKS - 2] - costs[1]) / 2;
        }
        event.place = asked->is_counted ? ++place : 0;
        stream_write(&counter->lane.stream, &(struct record){RECORD_EVENT, .event = event});
    }
}

/* PAPI counts the thread that opened the events, so a lane that changes thread opens them anew. */
static void adopt(struct lane *lane)
{
    struct counter *counter = (struct counter *)lane;
    bool is_first = !counter->events.asked_count;
    event_set_open(&counter->events, spec_text(lane->layer->options, "events"));
    if (is_first)
        write_events(counter);
    counter->has_last = false;
}

/* The stretches from MPI_Init to the first call, and from the last call to MPI_Finalize. */
static void mark_run(struct lane *lane, bool is_start)
{
    struct counter *counter = (struct counter *)lane;
    uint64_t program[COUNTERS_MAX_EVENTS] = {0};
    read_into(counter, program);
    if (!is_start)
        memcpy(add_row(counter, TALLY_OUTSIDE_MPI)->counts[SHARE_PROGRAM], program, sizeof program);
}

const struct strategy counters_strategy = {
    .state_bytes = sizeof(struct counter),
    .configure = configure,
    .adopt = adopt,
    .mark = mark,
    .mark_run = mark_run,
};
