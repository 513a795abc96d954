/*
 * A call is yielded once the next one is entered, because its probe reaches into the gap between
 * them.
 */
#include "analysis/foreign/otf2/regions.h"
#include "analysis/foreign/otf2/stream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NEGLIGIBLE_SHARE 0.01

/* A flush has the time of the event that set it off, and comes before that event in the file. */
static inline double take_flush(struct event_stream *stream)
{
    double flush_ns = stream->flush_ns;
    stream->flush_ns = 0;
    return flush_ns;
}

static OTF2_CallbackCode on_flush(EVENT_PARAMETERS, OTF2_TimeStamp stop)
{
    struct event_stream *stream = context;
    if (stream->archive->has_costs && stop > time) {
        stream->visit.flush_after_ns += stream->depth ? take_flush(stream) : 0;
        stream->flush_ns += (double)(stop - time) * stream->archive->tick_ns;
        stream->flush_at_ticks = time;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_switch(EVENT_PARAMETERS, OTF2_MeasurementMode mode)
{
    survey_note_switch(((struct event_stream *)context)->archive, mode);
    return OTF2_CALLBACK_SUCCESS;
}

/* Gives the time since the last event. */
static inline uint64_t note_time(struct event_stream *stream, uint64_t ticks)
{
    uint64_t idle_ticks = ticks - stream->last_ticks;
    stream->backwards |= ticks < stream->last_ticks;
    stream->last_ticks = ticks;
    return idle_ticks;
}

static inline void count_region_event(struct event_stream *stream, uint64_t idle_ticks)
{
    stream->gap_regions.events++;
    stream->gap_regions.cold_events +=
        coldness_after((double)(int64_t)idle_ticks * stream->archive->tick_ns, LINE_BEST);
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    struct event_stream *stream = context;
    uint64_t idle_ticks = note_time(stream, time);
    if (stream->depth) {
        stream->depth++;
        return OTF2_CALLBACK_SUCCESS;
    }
    const struct defined_region *region = archive_region(stream->archive, ref);
    if (time != stream->flush_at_ticks)
        stream->gap_probes_ns += take_flush(stream);
    if (region_role_at(region, stream->location, time) == ROLE_NOT_MPI) {
        stream->gap_regions.visits += region->is_user;
        if (region->is_user)
            count_region_event(stream, idle_ticks);
        return OTF2_CALLBACK_SUCCESS;
    }
    double enter_ns = archive_ns(stream->archive, time);
    stream->next = (struct visit){region, enter_ns, .flush_before_ns = take_flush(stream),
                                  .opened_ns = enter_ns};
    return OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    struct event_stream *stream = context;
    uint64_t idle_ticks = note_time(stream, time);
    if (!stream->depth) {
        if (archive_region(stream->archive, ref)->is_user)
            count_region_event(stream, idle_ticks);
    } else if (!--stream->depth) {
        stream->visit.leave_ns = archive_ns(stream->archive, time);
        stream->left = true;
        if (!stream->visit.closings)
            stream->visit.closing_ns = stream->visit.leave_ns;
        if (time != stream->flush_at_ticks)
            stream->visit.flush_after_ns += take_flush(stream);
    }
    return OTF2_CALLBACK_SUCCESS;
}

/* Reads the visit that was entered, if there is one, and the gap up to the next. */
static int read_on(struct event_stream *stream, struct error *error)
{
    stream->visit = stream->next;
    stream->next.region = NULL;
    stream->depth = stream->visit.region != NULL;
    stream->left = stream->untold = false;
    stream->gap_probes_ns = 0;
    stream->gap_regions = (struct gap_regions){0};
    stream->operation_count = stream->size_bytes = 0;
    stream->error = error;
    uint64_t count = 0, left = stream->location->events - stream->stream.position_bytes;
    OTF2_ErrorCode code = OTF2_EvtReader_ReadEvents(stream->reader, left + 1, &count);
    stream->stream.position_bytes += count;
    if (stream->failed)
        return error_prefix(error, "%s: location %" PRIu64, stream->archive->anchor,
                            stream->location->ref);
    if (code && code != OTF2_ERROR_INTERRUPTED_BY_CALLBACK)
        return archive_fail(error, "%s: location %" PRIu64 " is damaged", stream->archive->anchor,
                            stream->location->ref);
    if (stream->backwards || count > left || (!code && count < left))
        return error_set(error, "%s: location %" PRIu64 " is damaged: %s", stream->archive->anchor,
                         stream->location->ref,
                         stream->backwards ? "its times run backwards"
                                           : "it does not hold the events that it should");
    return 0;
}

static void count_visit(struct event_stream *stream)
{
    const struct visit *visit = &stream->visit;
    struct function_sums *sums = &stream->functions[visit->region->function];
    sums->calls++;
    sums->manner = visit->region->manner;
    sums->recorded_ns += visit->leave_ns - visit->enter_ns;
    sums->silent_calls += stream->untold;
    sums->silent_ns += stream->untold ? visit->leave_ns - visit->enter_ns : 0;
}

struct stream_sums {
    double hooks_wanted_ns, hooks_fitted_ns;
    int64_t open_receives;
    uint32_t function_count; /* that it called; each follows its number */
};

static void add_function(struct archive *archive, uint32_t number, const struct function_sums *from)
{
    struct function_sums *to = &archive->functions[number];
    to->manner = from->manner;
    to->calls += from->calls;
    to->silent_calls += from->silent_calls;
    to->recorded_ns += from->recorded_ns;
    to->silent_ns += from->silent_ns;
    archive->foreign.wanted_ns += from->wanted_ns;
    archive->foreign.fitted_ns += from->fitted_ns;
    archive->foreign.guessed_ns += from->guessed_ns;
    archive->foreign.tabled_ns += from->tabled_ns;
    archive->foreign.scaled_ns += from->scaled_ns;
}

static void add_stream(struct archive *archive, const struct stream_sums *sums)
{
    archive->foreign.wanted_ns += sums->hooks_wanted_ns;
    archive->foreign.fitted_ns += sums->hooks_fitted_ns;
    archive->open_receives += sums->open_receives;
    if (++archive->summed_streams == archive->recording->stream_count)
        archive->recording->dependencies_missing |= calls_are_blind(archive, (char[1]){0}, 1);
}

void calls_take_sums(struct archive *archive, struct delivery *delivery)
{
    struct stream_sums sums;
    DELIVERY_TAKE(delivery, sums);
    for (uint32_t index = 0, number; index < sums.function_count; index++) {
        struct function_sums function;
        DELIVERY_TAKE(delivery, number);
        DELIVERY_TAKE(delivery, function);
        add_function(archive, number, &function);
    }
    add_stream(archive, &sums);
}

/* A location may be read several times, and counts once: with workers, when the pass has ended. */
static void end_stream(struct event_stream *stream)
{
    struct archive *archive = stream->archive;
    stream->ended = true;
    stream->stream.last_hooks = stream->leading_hooks;
    stream->location->last_hooks_ns = stream->leading_hooks.tare_ns;
    if (stream->location->summed)
        return;
    stream->location->summed = true;
    bool is_shared = archive->recording->workers;
    struct stream_sums sums = {stream->hooks_wanted_ns, stream->hooks_fitted_ns,
                               stream->open_receives, 0};
    for (uint32_t number = 0; number < archive->function_count; number++)
        sums.function_count += stream->functions[number].calls > 0;
    if (is_shared)
        PARCEL_PUT(&archive->untold, sums);
    for (uint32_t number = 0; number < archive->function_count; number++) {
        if (stream->functions[number].calls && is_shared) {
            PARCEL_PUT(&archive->untold, number);
            PARCEL_PUT(&archive->untold, stream->functions[number]);
        } else if (stream->functions[number].calls) {
            add_function(archive, number, &stream->functions[number]);
        }
    }
    if (!is_shared)
        add_stream(archive, &sums);
}

/* At the location's start, or after MPI_Init or MPI_Finalize. What follows the last is not kept. */
static void pass_lifecycle(struct event_stream *stream)
{
    const struct defined_region *region = stream->visit.region;
    stream->leading_probes_ns = stream->gap_probes_ns;
    stream->free_from_ns = region ? stream->visit.leave_ns : stream->free_from_ns;
    double room_ns = later(stream_gap_end_ns(stream) - stream->free_from_ns, 0);
    if (!region || region->role != ROLE_FINALIZE)
        stream->leading_hooks = probes_place_hooks(stream, &room_ns);
}

static int start_reading(struct event_stream *stream, struct error *error)
{
    struct archive *archive = stream->archive;
    struct location *location = stream->location;
    if (location->reading)
        return error_set(error, "%s: a location can be read only once at a time", archive->anchor);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return error_set(error, "out of memory");
    stream->reader = definitions_open_events(archive->reader, location);
    location->reading = stream->reader;
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, on_flush);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
    operations_register(callbacks);
    bool ready = stream->reader && !OTF2_EvtReader_SetCallbacks(stream->reader, callbacks, stream);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    return ready ? 0
                 : archive_fail(error, "%s: cannot read location %" PRIu64, archive->anchor,
                                location->ref);
}

int calls_next(struct stream *base, struct call *call, struct error *error)
{
    struct event_stream *stream = (struct event_stream *)base;
    if (!stream->reader && start_reading(stream, error))
        return -1;
    while (!stream->ended && (stream->next.region || !base->position_bytes)) {
        if (read_on(stream, error))
            return -1;
        const struct defined_region *region = stream->visit.region;
        if (region && !stream->left)
            break;
        if (!region || region->role != ROLE_CALL) {
            pass_lifecycle(stream);
            continue;
        }
        if (!operations_finish(stream))
            return -1;
        call->operations = stream->operations;
        call->operation_count = stream->operation_count;
        call->count = 1;
        call->between_ns = 0;
        probes_place(stream, call);
        count_visit(stream);
        return 1;
    }
    end_stream(stream);
    return 0;
}

int calls_next_activity(struct stream *base, struct activity *activity, struct error *error)
{
    struct event_stream *stream = (struct event_stream *)base;
    if (!stream->walk && !(stream->walk = walk_open(stream->archive, stream->location, error)))
        return -1;
    return walk_next_activity(stream->walk, activity, error);
}

struct stream *calls_open(struct recording *recording, size_t index, struct error *error)
{
    struct archive *archive = recording->source;
    struct location *location = archive->streams[index];
    struct event_stream *stream = malloc(sizeof *stream);
    if (stream)
        *stream = (struct event_stream){
            .stream = {.recording = recording},
            .archive = archive,
            .location = location,
            .slowness = 1,
            .threaded = recording->ranks[location->rank].stream_count > 1,
            .free_from_ns = archive_ns(archive, location->first_ticks),
            .prices = calloc(archive->function_count, sizeof *stream->prices),
            .functions = calloc(archive->function_count, sizeof *stream->functions),
        };
    if (stream && stream->prices && stream->functions)
        return &stream->stream;
    error_format(error, "out of memory");
    if (stream)
        calls_close(&stream->stream);
    return NULL;
}

void calls_close(struct stream *base)
{
    struct event_stream *stream = (struct event_stream *)base;
    if (stream->reader) {
        OTF2_Reader_CloseEvtReader(stream->archive->reader, stream->reader);
        stream->location->reading = false;
    }
    walk_close(stream->walk);
    map_clear(&stream->requests, NULL);
    map_clear(&stream->scopes, free);
    free(stream->operations);
    free(stream->prices);
    free(stream->functions);
    free(stream);
}

static bool is_blind(const struct function_sums *sums)
{
    /* Sends and receives at the edge of a grid are silent too, but hardly ever all of them. */
    return sums->manner == MANNER_PLAIN || sums->manner == MANNER_POLL ||
                   sums->manner == MANNER_DEPENDENT
               ? sums->silent_calls > 0
               : (double)sums->silent_calls > 0.9 * (double)sums->calls;
}

bool calls_are_blind(const struct archive *archive, char *names, size_t size)
{
    double calls = 0, blind_calls = 0, blind_ns = 0, first_ns, last_ns;
    *names = '\0';
    if (archive->recording->rank_count == 1 && archive->recording->stream_count == 1)
        return false;
    for (uint32_t function = 0; function < archive->function_count; function++) {
        const struct function_sums *sums = &archive->functions[function];
        size_t used = strlen(names);
        calls += (double)sums->calls;
        if (!is_blind(sums))
            continue;
        blind_calls += (double)sums->silent_calls;
        blind_ns += sums->silent_ns;
        snprintf(names + used, size - used, "%s%s", used ? ", " : "",
                 recording_function(archive->recording, function)->name);
    }
    recording_span_ns(archive->recording, &first_ns, &last_ns);
    return blind_calls > NEGLIGIBLE_SHARE * calls ||
           blind_ns >
               NEGLIGIBLE_SHARE * (last_ns - first_ns) * (double)archive->recording->rank_count;
}
