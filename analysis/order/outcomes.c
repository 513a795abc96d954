#include "analysis/order/outcomes.h"

#include "analysis/model/model.h"
#include "core/base/array.h"
#include "core/base/encoding.h"
#include "core/base/map.h"

#include <stdlib.h>
#include <string.h>

struct reading {
    struct recording *recording;
    struct outcomes *outcomes;
    struct rank_outcomes *rank;
    struct map pending; /* from a receive's number to its ordinal + 1 */
    uint64_t next_ordinal;
    uint32_t *streams; /* for each rank, 1 more than the one that has its outcomes */
    int result;
    struct error *error;
};

static int refuse_size(const struct reading *reading)
{
    return error_set(reading->error, "a rank has more than %zu outcomes, or memory is short",
                     OUTCOMES_MAX);
}

/* Chooses the rank whose outcome this is. False once the reading has failed. */
static bool turn_to(struct reading *reading, size_t stream)
{
    uint32_t rank = reading->recording->streams[stream].rank;
    if (!reading->result && reading->streams[rank] && reading->streams[rank] != stream + 1)
        reading->result =
            error_set(reading->error,
                      "rank %u has outcomes in several threads, which have no one order", rank);
    reading->streams[rank] = (uint32_t)stream + 1;
    reading->rank = &reading->outcomes->ranks[rank];
    return !reading->result;
}

static int extend_sources(struct reading *reading, uint64_t count)
{
    struct rank_outcomes *rank = reading->rank;
    if (count > OUTCOMES_MAX)
        return refuse_size(reading);
    for (; rank->source_count < count; rank->source_count++) {
        if (!array_reserve(&rank->sources, &rank->source_capacity, rank->source_count,
                           sizeof *rank->sources))
            return refuse_size(reading);
        rank->sources[rank->source_count].source = NO_SOURCE;
    }
    return 0;
}

static int set_source(struct reading *reading, uint64_t ordinal, int64_t source, double time_ns)
{
    if (ordinal >= OUTCOMES_MAX || extend_sources(reading, ordinal + 1) < 0)
        return refuse_size(reading);
    reading->rank->sources[ordinal] = (struct timed_source){
        source >= 0 && source <= INT32_MAX ? (int32_t)source : NO_SOURCE, time_ns};
    return 0;
}

static int add_choice(struct reading *reading, struct outcome outcome, double time_ns)
{
    struct rank_outcomes *rank = reading->rank;
    struct timed_choice *last = rank->choice_count ? &rank->choices[rank->choice_count - 1] : NULL;
    if (outcome.kind == OUTCOME_MISSES && last && last->outcome.kind == OUTCOME_MISSES) {
        last->outcome.value += outcome.value;
        last->time_ns = time_ns;
        return 0;
    }
    if (rank->choice_count == OUTCOMES_MAX ||
        !array_reserve(&rank->choices, &rank->choice_capacity, rank->choice_count,
                       sizeof *rank->choices))
        return refuse_size(reading);
    rank->choices[rank->choice_count++] = (struct timed_choice){outcome, time_ns};
    return 0;
}

static int take_outcome(struct reading *reading, struct outcome outcome)
{
    switch (outcome.kind) {
    case OUTCOME_SOURCE:
        return set_source(reading, reading->next_ordinal++, (int64_t)outcome.value, 0);
    case OUTCOME_JUMP:
        reading->next_ordinal +=
            outcome.value % 2 ? 0 - (outcome.value + 1) / 2 : outcome.value / 2;
        return extend_sources(reading, reading->next_ordinal);
    case OUTCOME_FLAGS:
        reading->outcomes->flags |= (unsigned)outcome.value;
        return 0;
    default:
        return add_choice(reading, outcome, 0);
    }
}

static int read_records(struct reading *reading, size_t index, struct stream *stream)
{
    struct record record;
    const uint8_t *body;
    size_t length;
    int found;
    while ((found = stream_next_record(stream, &record.type, &body, &length, reading->error)) > 0) {
        if (record.type != RECORD_OUTCOMES)
            continue;
        if (!record_decode(body, length, &record))
            return error_set(reading->error, "a block of outcomes is damaged");
        const uint8_t *at = (const uint8_t *)record.outcomes.bytes,
                      *end = at + record.outcomes.length;
        for (uint64_t code; at < end && *at && (at = varint_get(at, end, &code));)
            if (!turn_to(reading, index) || take_outcome(reading, outcome_decode(code)) < 0)
                return -1;
    }
    return found;
}

static unsigned flags_of_wildcard(const struct reading *reading, const struct operation *operation)
{
    const char *name = recording_function(reading->recording, operation->function)->name;
    if (strstr(name, "_Start") || strstr(name, "_Isendrecv") || strstr(name, "_replace"))
        return OUTCOMES_UNSTEERABLE;
    return operation->flags & OPERATION_NONBLOCKING || strstr(name, "_Sendrecv")
               ? OUTCOMES_NONBLOCKING
               : 0;
}

static void take_source(void *context, const struct match_note *note)
{
    struct reading *reading = context;
    const struct operation *operation = note->operation;
    uint64_t ordinal;
    if (note->kind == NOTE_RECEIVE && (operation->flags & OPERATION_ANY_SOURCE)) {
        if (!turn_to(reading, note->step->stream))
            return;
        ordinal = reading->rank->source_count;
        reading->outcomes->flags |= flags_of_wildcard(reading, operation);
        if ((operation->flags & OPERATION_NONBLOCKING) &&
            !map_put(&reading->pending, map_word(note->number), (void *)(uintptr_t)(ordinal + 1)))
            reading->result = refuse_size(reading);
    } else {
        ordinal = note->kind == NOTE_RECEIVED
                      ? (uintptr_t)map_take(&reading->pending, map_word(note->number))
                      : 0;
        if (!ordinal--)
            return;
        reading->rank = &reading->outcomes->ranks[note->step->rank];
    }
    reading->result |= set_source(
        reading, ordinal, operation->flags & OPERATION_CANCELLED ? NO_SOURCE : operation->peer,
        step_leave_ns(note->step));
}

static int take_choice(struct reading *reading, const struct step *step, const struct call *call)
{
    double time_ns = call->leave_ns + step->shift_ns;
    const struct operation *operation = call->operations;
    if (!(operation->flags & (OPERATION_POLL | OPERATION_SOME)) ||
        (operation->action != ACTION_WAIT && operation->action != ACTION_PROBE &&
         operation->action != ACTION_MATCHED_PROBE))
        return 0;
    if (!turn_to(reading, step->stream))
        return -1;
    if (operation->flags & OPERATION_EMPTY)
        return add_choice(reading, (struct outcome){OUTCOME_MISSES, call->count}, time_ns);
    if (!(operation->flags & OPERATION_SOME) || call->operation_count == 1)
        return add_choice(reading, (struct outcome){OUTCOME_HIT, 0}, time_ns);
    for (size_t part = 1; part < call->operation_count; part++) {
        enum outcome_kind kind =
            part + 1 < call->operation_count ? OUTCOME_INDEX : OUTCOME_LAST_INDEX;
        if (add_choice(reading, (struct outcome){kind, operation[part].position}, time_ns) < 0)
            return -1;
    }
    return 0;
}

static void take_choices(void *context, const struct step *step)
{
    struct reading *reading = context;
    for (size_t index = 0; step->polling && index < step->polling->site_count; index++)
        reading->result |= take_choice(reading, step, &step->polling->sites[index].call);
    reading->result |= take_choice(reading, step, step->call);
}

/* Returns 1 if calls were left out, since the outcomes then have a gap. */
static int read_trace(struct reading *reading)
{
    struct match_observer observer = {reading, .note = take_source, .leave = take_choices};
    struct match_counts counts;
    struct matched_rank *ranks = calloc(reading->recording->rank_count, sizeof *ranks);
    int result = ranks ? match_run(reading->recording, &model_match_rules, &observer, ranks,
                                   &counts, reading->error)
                       : error_set(reading->error, "out of memory");
    free(ranks);
    map_clear(&reading->pending, NULL);
    return result ? result : counts.pauses || counts.overflows ? 1 : reading->result;
}

static int read_order(struct reading *reading)
{
    int result = 0;
    for (size_t index = 0; !result && index < reading->recording->stream_count; index++) {
        struct stream *stream = stream_open(reading->recording, index, reading->error);
        reading->next_ordinal = 0;
        result = stream ? read_records(reading, index, stream) : -1;
        stream_close(stream);
    }
    return result;
}

/* Returns 1, and no outcomes, if the recording has no whole layer of this detail. */
static int read_detail(const char *path, enum detail detail, struct outcomes **outcomes,
                       struct error *error)
{
    struct reading reading = {.recording = recording_open_detail(path, detail, error),
                              .error = error};
    const struct recording *recording = reading.recording;
    if (!recording)
        return -1;
    if (recording->foreign) {
        recording_close(reading.recording);
        return error_set(error,
                         "%s: another tool's file does not say what wildcards and polls chose; "
                         "record with 'mpitare record -m order'",
                         path);
    }
    reading.outcomes = calloc(1, sizeof **outcomes + recording->rank_count * sizeof *reading.rank);
    reading.streams = calloc(recording->rank_count, sizeof *reading.streams);
    int result = reading.outcomes && reading.streams ? !recording->stream_count
                                                     : error_set(error, "out of memory");
    if (reading.outcomes) {
        reading.outcomes->complete = recording->complete;
        reading.outcomes->from_trace = detail == DETAIL_TRACE;
        reading.outcomes->rank_count = recording->rank_count;
    }
    if (!result)
        result = recording_lost_start(recording) || recording_is_filtered(recording);
    if (!result)
        result = (detail == DETAIL_TRACE ? read_trace : read_order)(&reading);
    free(reading.streams);
    recording_close(reading.recording);
    if (result)
        outcomes_destroy(reading.outcomes);
    else
        *outcomes = reading.outcomes;
    return result < 0 ? error_prefix(error, "%s", path) : result;
}

struct outcomes *outcomes_read(const char *path, struct error *error)
{
    struct outcomes *outcomes = NULL;
    if (read_detail(path, DETAIL_TRACE, &outcomes, error) > 0 &&
        read_detail(path, DETAIL_ORDER, &outcomes, error) > 0)
        error_format(error,
                     "%s does not hold the run's outcomes: record it with order, or with a trace "
                     "that has no filter, pause or ring",
                     path);
    return outcomes;
}

void outcomes_destroy(struct outcomes *outcomes)
{
    for (size_t rank = 0; outcomes && rank < outcomes->rank_count; rank++) {
        free(outcomes->ranks[rank].sources);
        free(outcomes->ranks[rank].choices);
    }
    free(outcomes);
}
