#include "analysis/foreign/otf2/archive.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    TAIL_EVENTS = 4096,
};

struct surveying {
    struct archive *archive;
    struct location *location;
    int64_t depth;
    uint64_t inner_depth; /* of regions in the MPI call under way, and of that call itself */
    struct moment_ticks *lifecycle;
    bool skims; /* it stops at the first call after MPI_Init */
    bool started, backwards;
};

static inline void note_time(struct surveying *surveying, uint64_t time)
{
    struct location *location = surveying->location;
    if (!surveying->started)
        location->first_ticks = time;
    surveying->started = true;
    surveying->backwards |= time < location->last_ticks;
    location->last_ticks = time;
}

/* That calls came before MPI_Init is known only once it comes: some tools never record it. */
static inline void note_call(struct location *location, const struct defined_region *region)
{
    if (region->role == ROLE_INIT && !location->init.entered) {
        location->outside_calls = location->early_calls;
        location->has_calls = false;
    }
    if (region->role != ROLE_CALL)
        return;
    location->early_calls += !location->init.entered;
    location->outside_calls += location->finalize.entered;
    location->has_calls |= !location->finalize.entered;
    if (!location->init.entered || location->finalize.entered)
        location->outside_function = region->function;
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    struct surveying *surveying = context;
    struct location *location = surveying->location;
    note_time(surveying, time);
    surveying->depth++;
    if (surveying->inner_depth) {
        surveying->inner_depth++;
        return OTF2_CALLBACK_SUCCESS;
    }
    const struct defined_region *region = archive_region(surveying->archive, ref);
    surveying->inner_depth = region->role != ROLE_NOT_MPI;
    note_call(location, region);
    surveying->lifecycle = region->role == ROLE_INIT       ? &location->init
                           : region->role == ROLE_FINALIZE ? &location->finalize
                                                           : NULL;
    if (surveying->lifecycle)
        *surveying->lifecycle = (struct moment_ticks){true, false, region->function, time, time};
    return surveying->skims && location->has_calls && location->init.left ? OTF2_CALLBACK_INTERRUPT
                                                                          : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    (void)ref;
    struct surveying *surveying = context;
    note_time(surveying, time);
    surveying->depth--;
    if (surveying->inner_depth && !--surveying->inner_depth && surveying->lifecycle) {
        surveying->lifecycle->left = true;
        surveying->lifecycle->leave = time;
    }
    return OTF2_CALLBACK_SUCCESS;
}

void survey_note_switch(struct archive *archive, OTF2_MeasurementMode mode)
{
    if (mode != OTF2_MEASUREMENT_OFF || archive->paused)
        return;
    archive->paused = archive->recording->dependencies_missing = true;
    recording_warn(archive->recording,
                   "measurement was switched off for a while, so calls are missing");
}

static OTF2_CallbackCode on_switch(EVENT_PARAMETERS, OTF2_MeasurementMode mode)
{
    survey_note_switch(((struct surveying *)context)->archive, mode);
    return OTF2_CALLBACK_SUCCESS;
}

/*
 * A stream is checked as its calls are read. So if MPI_Finalize lies among the last events that the
 * definitions count, all between can be skipped: a fifth of the time that a correction takes.
 */
static bool skim_to_finalize(const struct surveying *head, const OTF2_EvtReaderCallbacks *callbacks)
{
    struct archive *archive = head->archive;
    struct location location = *head->location;
    struct surveying tail = {archive, &location, .started = true};
    OTF2_EvtReader *reader = definitions_open_events(archive->reader, &location);
    uint64_t count = 0;
    bool whole = reader && !OTF2_EvtReader_Seek(reader, location.events - TAIL_EVENTS + 1) &&
                 !OTF2_EvtReader_SetCallbacks(reader, callbacks, &tail) &&
                 !OTF2_EvtReader_ReadEvents(reader, TAIL_EVENTS + 1, &count) &&
                 count == TAIL_EVENTS && !tail.backwards && location.finalize.entered;
    if (reader)
        OTF2_Reader_CloseEvtReader(archive->reader, reader);
    archive_forget_failure();
    if (whole)
        *head->location = location;
    return whole;
}

/* At most `*count` events from the start, which is then how many there were. */
static OTF2_ErrorCode read_events(struct surveying *surveying,
                                  const OTF2_EvtReaderCallbacks *callbacks, uint64_t *count)
{
    OTF2_Reader *archive_reader = surveying->archive->reader;
    OTF2_EvtReader *reader = definitions_open_events(archive_reader, surveying->location);
    if (!reader)
        return OTF2_ERROR_INVALID;
    OTF2_EvtReader_SetCallbacks(reader, callbacks, surveying);
    OTF2_ErrorCode code = OTF2_EvtReader_ReadEvents(reader, *count, count);
    OTF2_Reader_CloseEvtReader(archive_reader, reader);
    return code;
}

/* The library ends every file with two marks. */
static bool ends_whole(const char *path)
{
    char end[2];
    FILE *file = fopen(path, "re");
    bool whole = file && !fseek(file, -2, SEEK_END) && fread(end, sizeof end, 1, file) == 1 &&
                 !memcmp(end, "\2\1", sizeof end);
    if (file)
        fclose(file);
    return whole;
}

static int survey_location(struct archive *archive, struct location *location,
                           const OTF2_EvtReaderCallbacks *callbacks, struct error *error)
{
    char path[PATH_MAX + 32];
    struct stat status;
    snprintf(path, sizeof path, "%.*s/%" PRIu64 ".evt",
             (int)(strrchr(archive->anchor, '.') - archive->anchor), archive->anchor,
             location->ref);
    if (stat(path, &status))
        return location->events ? error_set(error, "%s is missing", path) : 0;
    location->has_events = true;
    const struct location defined = *location;
    /* Past the end of a file that was cut short, the library reads its last chunks again. */
    uint64_t most = (uint64_t)status.st_size, count = most;
    struct surveying surveying = {archive, location,
                                  .skims = location->rank != NO_RANK &&
                                           defined.events > TAIL_EVENTS && defined.events < most};
    OTF2_ErrorCode code = read_events(&surveying, callbacks, &count);
    if (code == OTF2_ERROR_INTERRUPTED_BY_CALLBACK) {
        if (!surveying.backwards && count + TAIL_EVENTS < defined.events &&
            skim_to_finalize(&surveying, callbacks))
            return 0;
        *location = defined;
        surveying = (struct surveying){archive, .location = location};
        count = most;
        code = read_events(&surveying, callbacks, &count);
    }
    if (code)
        return archive_fail(error, "%s is damaged or cut short", path);
    if (count == most || !ends_whole(path))
        return error_set(error, "%s is damaged or cut short: it has no end", path);
    if (surveying.backwards)
        return error_set(error, "%s: its times run backwards", path);
    if (count < defined.events && defined.events != OTF2_UNDEFINED_UINT64)
        location->stated_events = defined.events;
    location->events = count;
    location->unfinished = surveying.depth > 0 || !surveying.started;
    location->has_calls &= location->rank != NO_RANK;
    return 0;
}

/* The stated count proves nothing: EZTrace's is always 2, and APEX's may be too high. */
static void doubt_count(const struct archive *archive, const struct location *location)
{
    if (location->stated_events)
        foreign_caution(archive->recording, "totals",
                        "the archive counts %" PRIu64 " events for location %" PRIu64
                        ", whose file is whole and holds %" PRIu64
                        ". Some tools count wrongly; else events are missing",
                        location->stated_events, location->ref, location->events);
}

static struct lifecycle lifecycle_of(const struct archive *archive, const struct moment_ticks *call)
{
    return (struct lifecycle){.entered = true,
                              .left = call->left,
                              .function = call->function,
                              .enter_ns = archive_ns(archive, call->enter),
                              .leave_ns = call->left ? archive_ns(archive, call->leave) : NAN};
}

/* A tool that records neither MPI_Init nor MPI_Finalize leaves its first and last regions. */
static void describe_rank(const struct archive *archive, const struct location *location,
                          struct rank_info *info)
{
    if (location->init.entered)
        info->start = lifecycle_of(archive, &location->init);
    if (location->finalize.entered)
        info->stop = lifecycle_of(archive, &location->finalize);
    if (!location->leads || !location->last_ticks)
        return;
    info->present = true;
    if (!info->start.entered)
        info->start = (struct lifecycle){.left = true,
                                         .leave_ns = archive_ns(archive, location->first_ticks)};
    if (!info->stop.entered && !info->start.entered && !location->unfinished)
        info->stop = (struct lifecycle){.entered = true,
                                        .implied = true,
                                        .enter_ns = archive_ns(archive, location->last_ticks)};
}

/* Every thread of a rank has the rank's run, whichever of them opens and closes MPI. */
static int bound_runs(struct archive *archive, struct error *error)
{
    struct recording *recording = archive->recording;
    struct location *end = archive->locations + archive->location_count;
    struct {
        uint64_t from_ticks, until_ticks;
    } *runs = calloc(recording->rank_count + 1, sizeof *runs);
    if (!runs)
        return error_set(error, "out of memory");
    uint64_t outside_calls = 0;
    uint32_t function = 0;
    for (const struct location *location = archive->locations; location < end; location++) {
        if (location->rank == NO_RANK)
            continue;
        if (location->init.left)
            runs[location->rank].from_ticks = location->init.leave;
        if (location->finalize.entered)
            runs[location->rank].until_ticks = location->finalize.enter;
        outside_calls += location->outside_calls;
        function = location->outside_calls ? location->outside_function : function;
    }
    for (struct location *location = archive->locations; location < end; location++) {
        bool ranked = location->rank != NO_RANK;
        uint64_t until_ticks = ranked ? runs[location->rank].until_ticks : 0;
        location->run_from_ticks = ranked ? runs[location->rank].from_ticks : 0;
        location->run_until_ticks = until_ticks ? until_ticks : UINT64_MAX;
    }
    free(runs);
    if (outside_calls)
        recording_warn(recording,
                       "calls before MPI_Init and after MPI_Finalize are no part of the run, and "
                       "are left out: %" PRIu64 ", such as %s",
                       outside_calls, recording_function(recording, function)->name);
    return 0;
}

/*
 * On one host a clock's error is a tick. On another, the difference in leaving MPI_Init stands for
 * it, until clocks_bound finds a bound in the messages.
 */
static void describe_clocks(struct archive *archive)
{
    struct recording *recording = archive->recording;
    const struct rank_info *first = recording->ranks;
    recording->complete = true;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        struct rank_info *info = &recording->ranks[rank];
        bool elsewhere = info->host != first->host && info->start.left && first->start.left;
        info->complete = info->present && info->stop.entered;
        recording->complete &= info->complete;
        archive->several_hosts |= elsewhere;
        info->clock = (uint32_t)rank;
        info->clock_error_ns = fmax(
            elsewhere ? fabs(info->start.leave_ns - first->start.leave_ns) : 0, archive->tick_ns);
    }
}

static int compare_streams(const void *left, const void *right)
{
    const struct location *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return a->leads != b->leads ? b->leads - a->leads : (a > b) - (a < b);
}

static int list_streams(struct archive *archive, struct error *error)
{
    struct recording *recording = archive->recording;
    archive->streams = calloc(archive->location_count, sizeof(void *));
    recording->streams = calloc(archive->location_count, sizeof *recording->streams);
    if (!archive->streams || !recording->streams)
        return error_set(error, "out of memory");
    for (size_t index = 0; index < archive->location_count; index++)
        if (archive->locations[index].has_calls)
            archive->streams[recording->stream_count++] = &archive->locations[index];
    qsort(archive->streams, recording->stream_count, sizeof(void *), compare_streams);
    for (size_t index = 0; index < recording->stream_count; index++) {
        struct location *location = archive->streams[index];
        struct rank_info *info = &recording->ranks[location->rank];
        if (!info->stream_count)
            info->first_stream = index;
        /* Progress is counted in events. */
        recording->streams[index] =
            (struct stream_info){location->rank, (uint32_t)info->stream_count++, DETAIL_TRACE,
                                 .size_bytes = location->events};
    }
    recording->detail = recording->stream_count ? DETAIL_TRACE : 0;
    return 0;
}

int survey_locations(struct archive *archive, struct error *error)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return error_set(error, "out of memory");
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(callbacks, on_switch);
    int result = 0;
    for (size_t index = 0; !result && index < archive->location_count; index++)
        if (shares_owns(archive, &archive->locations[index]))
            result = survey_location(archive, &archive->locations[index], callbacks, error);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    if (result || (archive->recording->workers && shares_locations(archive, error)))
        return -1;
    /* From the events themselves: the offset that an archive declares may be 0, or anything. */
    bool uses_mpi = false;
    for (size_t index = archive->location_count; index--;) {
        const struct location *location = &archive->locations[index];
        uses_mpi |= location->has_calls || location->init.entered;
        if (location->last_ticks &&
            (!archive->origin_ticks || (location->leads && !location->rank)))
            archive->origin_ticks =
                location->init.left ? location->init.leave : location->first_ticks;
    }
    if (!uses_mpi)
        return error_set(error, "it holds no calls of MPI as regions that are entered and left");
    for (size_t index = 0; index < archive->location_count; index++) {
        const struct location *location = &archive->locations[index];
        doubt_count(archive, location);
        if (location->rank != NO_RANK)
            describe_rank(archive, location, &archive->recording->ranks[location->rank]);
    }
    describe_clocks(archive);
    return bound_runs(archive, error) ? -1 : list_streams(archive, error);
}
