#include "analysis/counters/counters.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* One thread's events and the sums of its rows. */
struct thread_counts {
    size_t event_count;
    struct event_record events[COUNTERS_MAX_EVENTS];
    struct event_counts sums;
};

static void add_row(struct event_counts *sums, const struct event_counts *row)
{
    sums->calls += row->calls;
    sums->messages += row->messages;
    sums->bytes_sent += row->bytes_sent;
    for (size_t share = 0; share < SHARE_COUNT; share++)
        for (size_t event = 0; event < COUNTERS_MAX_EVENTS; event++)
            sums->counts[share][event] += row->counts[share][event];
    for (size_t bin = 0; bin < SIZE_BINS; bin++)
        sums->sizes[bin] += row->sizes[bin];
}

/* All threads were asked for the same events, in the same order. */
static void add_event(struct counters *counters, struct thread_counts *thread,
                      const struct event_record *record)
{
    if (thread->event_count == COUNTERS_MAX_EVENTS)
        return;
    if (thread->event_count == counters->event_count) {
        struct counted_event *event = &counters->events[counters->event_count++];
        snprintf(event->name, sizeof event->name, "%.*s", (int)record->name.length,
                 record->name.bytes);
        event->is_counted = true;
    }
    thread->events[thread->event_count++] = *record;
}

static int read_thread(struct stream *stream, struct counters *counters,
                       struct thread_counts *thread, struct error *error)
{
    struct record record;
    const uint8_t *body;
    size_t length;
    int found;
    while ((found = stream_next_record(stream, &record.type, &body, &length, error)) > 0) {
        if (record.type != RECORD_EVENT && record.type != RECORD_COUNTS)
            continue;
        if (!record_decode(body, length, &record))
            return error_set(error, "a record of counters is damaged");
        if (record.type == RECORD_EVENT)
            add_event(counters, thread, &record.event);
        else
            add_row(&thread->sums, &record.counts.counts);
    }
    return found;
}

/* Errors of calibration are alike in all threads, so they add up and do not average out. */
static void add_estimate(struct estimate *sum, double value, double error)
{
    *sum =
        (struct estimate){sum->value + value, sum->low + value - error, sum->high + value + error};
}

static void add_thread(struct counters *counters, const struct thread_counts *thread)
{
    double calls = (double)thread->sums.calls;
    for (size_t index = 0; index < thread->event_count; index++) {
        const struct event_record *record = &thread->events[index];
        struct counted_event *event = &counters->events[index];
        event->is_counted &= record->place != 0;
        for (size_t share = 0; record->place && share < SHARE_COUNT; share++) {
            double gross = (double)thread->sums.counts[share][record->place - 1];
            double own = calls * (double)record->probe_milli[share] / 1000;
            double error = calls * (double)record->error_milli[share] / 1000;
            event->gross[share] += gross;
            add_estimate(&event->probe_per_call[share], own, error);
            if (share == SHARE_PROBE) {
                add_estimate(&event->net[share], gross, 0);
            } else {
                add_estimate(&event->net[share], gross - own, error);
                add_estimate(&event->net[SHARE_PROBE], own, error);
            }
        }
    }
    counters->calls += thread->sums.calls;
    counters->messages += thread->sums.messages;
    counters->bytes_sent += thread->sums.bytes_sent;
    for (size_t bin = 0; bin < SIZE_BINS; bin++)
        counters->sizes[bin] += thread->sums.sizes[bin];
}

static struct estimate scaled(struct estimate estimate, double factor)
{
    return (struct estimate){estimate.value * factor, estimate.low * factor,
                             estimate.high * factor};
}

int counters_read(const struct recording *opened, struct counters *counters, struct error *error)
{
    *counters = (struct counters){0};
    if (!strcasestr(opened->monitor, "counters") || opened->flags & PROCESS_NET)
        return 0;
    struct recording *recording = recording_open_detail(opened->path, DETAIL_COUNTERS, error);
    int result = recording ? 0 : -1;
    for (size_t index = 0; !result && index < recording->stream_count; index++) {
        struct thread_counts thread = {0};
        struct stream *stream = stream_open(recording, index, error);
        result = stream ? read_thread(stream, counters, &thread, error) : -1;
        stream_close(stream);
        add_thread(counters, &thread);
    }
    recording_close(recording);
    for (size_t index = 0; index < counters->event_count; index++)
        for (size_t share = 0; share < SHARE_COUNT; share++) {
            struct estimate *cost = &counters->events[index].probe_per_call[share];
            *cost = scaled(*cost, counters->calls ? 1 / (double)counters->calls : NAN);
        }
    return result;
}

double counters_gross(const struct counted_event *event)
{
    const double *gross = event->gross;
    return event->is_counted ? gross[SHARE_PROGRAM] + gross[SHARE_MPI] + gross[SHARE_PROBE] : NAN;
}

/* NULL unless it was counted. */
static const struct counted_event *find_counted(const struct counters *counters, const char *name)
{
    for (size_t index = 0; index < counters->event_count; index++)
        if (counters->events[index].is_counted && !strcasecmp(counters->events[index].name, name))
            return &counters->events[index];
    return NULL;
}

bool counters_characterise(const struct counters *counters, double instructions_per_s,
                           double speedup, double share, struct character *character)
{
    const struct counted_event *instructions = find_counted(counters, EVENT_INSTRUCTIONS);
    const struct counted_event *event =
        instructions ? instructions : find_counted(counters, EVENT_CPU_NS);
    if (!event || !counters->messages)
        return false;
    struct estimate work = event->net[SHARE_PROGRAM];
    double ns_per_work = instructions ? 1e9 / instructions_per_s : 1 / speedup;
    struct estimate half_budget_ns = scaled(work, ns_per_work * share / (1 - share) / 2);
    double messages = (double)counters->messages, bytes = (double)counters->bytes_sent;
    *character = (struct character){
        .in_instructions = instructions != NULL,
        .work_per_message = scaled(work, 1 / messages),
        .work_per_byte = scaled(work, bytes > 0 ? 1 / bytes : NAN),
        .latency_ns = scaled(half_budget_ns, 1 / messages),
        /* No bandwidth is enough for a program that does no work. */
        .bandwidth_bytes_per_s = {bytes * 1e9 / fmax(half_budget_ns.value, 0),
                                  bytes * 1e9 / fmax(half_budget_ns.high, 0),
                                  bytes * 1e9 / fmax(half_budget_ns.low, 0)},
    };
    return true;
}
