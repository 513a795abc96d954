#include "analysis/foreign/otf2/rewrite.h"

#include "analysis/foreign/otf2/anchor.h"
#include "analysis/foreign/otf2/track.h"
#include "core/files/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rewrite {
    struct archive *archive;
    struct output output;
    OTF2_Reader *reader; /* the replay has its own, which runs ahead of this one */
    OTF2_Archive *copy;
    OTF2_EvtReaderCallbacks *callbacks;
    struct passage *polls; /* by stream: the replay tells a loop's in pieces, and they are joined */
    FILE **points;         /* by rank, where it has threads that follow it */
    struct track tracks[]; /* by location */
};

static struct track *track_of(struct rewrite *rewrite, size_t stream)
{
    return &rewrite->tracks[rewrite->archive->streams[stream] - rewrite->archive->locations];
}

static bool follows(const struct location *location)
{
    return !location->has_calls && !location->init.entered;
}

static int open_track(struct rewrite *rewrite, struct track *track, struct error *error)
{
    OTF2_LocationRef ref = track->location->ref;
    if (!(track->reader = definitions_open_events(rewrite->reader, track->location)) ||
        !(track->writer = OTF2_Archive_GetEvtWriter(rewrite->copy, ref)) ||
        OTF2_EvtReader_SetCallbacks(track->reader, rewrite->callbacks, track))
        return archive_fail(error, "cannot copy location %" PRIu64, ref);
    return 0;
}

static int lay_tracks(struct rewrite *rewrite, struct error *error)
{
    struct archive *archive = rewrite->archive;
    for (size_t index = 0; index < archive->location_count; index++) {
        const struct location *location = &archive->locations[index];
        struct track *track = &rewrite->tracks[index];
        *track = (struct track){archive, location, .follows = follows(location)};
        if (location->has_calls && open_track(rewrite, track, error))
            return -1;
        if (!track->follows || location->rank == NO_RANK)
            continue;
        char name[32], path[PATH_MAX];
        snprintf(name, sizeof name, "points-%" PRIu32, location->rank);
        FILE **points = &rewrite->points[location->rank];
        if (!*points && (folder_join(rewrite->output.scratch, name, path, error) ||
                         !(*points = fopen(path, "w+e"))))
            return error_set(error, "cannot write %s: %s", path, strerror(errno));
        track->points = *points;
    }
    for (size_t rank = 0; rank < archive->recording->rank_count; rank++)
        if (archive->recording->ranks[rank].stream_count)
            track_of(rewrite, archive->recording->ranks[rank].first_stream)->points =
                rewrite->points[rank];
    return 0;
}

static void note_extras(const struct rewrite *rewrite, const char *stem)
{
    uint32_t snapshots = 0, thumbnails = 0;
    char markers[PATH_MAX + 8];
    snprintf(markers, sizeof markers, "%s.marker", stem);
    OTF2_Reader_GetNumberOfSnapshots(rewrite->reader, &snapshots);
    OTF2_Reader_GetNumberOfThumbnails(rewrite->reader, &thumbnails);
    rewrite->archive->loses_extras = snapshots || thumbnails || !access(markers, F_OK);
}

static int open_archives(struct rewrite *rewrite, struct error *error)
{
    struct archive *archive = rewrite->archive;
    rewrite->polls = calloc(archive->recording->stream_count + 1, sizeof *rewrite->polls);
    rewrite->points = calloc(archive->recording->rank_count, sizeof(void *));
    if (!rewrite->polls || !rewrite->points || !(rewrite->callbacks = track_callbacks()))
        return error_set(error, "out of memory");
    if (output_begin(&rewrite->output, error) ||
        !(rewrite->reader = archive_open_reader(archive->anchor, error)) ||
        definitions_prepare(archive, rewrite->reader, error))
        return -1;
    char stem[PATH_MAX];
    snprintf(stem, sizeof stem, "%.*s", (int)(strlen(archive->anchor) - strlen(ANCHOR_SUFFIX)),
             archive->anchor);
    note_extras(rewrite, stem);
    uint64_t event_bytes = 0, definition_bytes = 0;
    OTF2_Reader_GetChunkSize(rewrite->reader, &event_bytes, &definition_bytes);
    rewrite->copy =
        archive_create(rewrite->output.staged, basename(stem),
                       event_bytes < ARCHIVE_CHUNK_BYTES ? event_bytes : ARCHIVE_CHUNK_BYTES,
                       definition_bytes, error);
    return rewrite->copy ? lay_tracks(rewrite, error) : -1;
}

struct rewrite *rewrite_begin(struct archive *archive, const char *path, bool replace,
                              struct error *error)
{
    struct rewrite *rewrite =
        calloc(1, sizeof *rewrite + archive->location_count * sizeof *rewrite->tracks);
    if (!rewrite) {
        error_format(error, "out of memory");
        return NULL;
    }
    rewrite->archive = archive;
    rewrite->output = (struct output){path, archive->anchor, replace, .belongs = archive_owns};
    if (!open_archives(rewrite, error))
        return rewrite;
    rewrite_end(rewrite, NULL, error);
    return NULL;
}

static void copy_polls(struct rewrite *rewrite, size_t stream)
{
    track_copy(track_of(rewrite, stream), &rewrite->polls[stream]);
    rewrite->polls[stream].calls = 0;
}

void rewrite_call(struct rewrite *rewrite, const struct replayed_call *event)
{
    const struct call *call = event->call;
    struct passage *polls = &rewrite->polls[event->step->stream];
    struct passage passage = {call->count,          call->operations->flags & OPERATION_EMPTY,
                              call->probe_enter_ns, call->enter_ns,
                              call->leave_ns,       call->probe_leave_ns,
                              event->net_enter_ns,  event->net_leave_ns,
                              call->hooks.tare_ns};
    if (polls->calls && passage.polls && passage.probe_enter_ns == polls->probe_leave_ns) {
        polls->calls += passage.calls;
        polls->probe_leave_ns = passage.probe_leave_ns;
        polls->net_leave_ns = passage.net_leave_ns;
        return;
    }
    if (polls->calls)
        copy_polls(rewrite, event->step->stream);
    if (passage.polls)
        *polls = passage;
    else
        track_copy(track_of(rewrite, event->step->stream), &passage);
}

/* The thread that enters MPI_Finalize has joined the others, and so gains what they did. */
static void join_threads(struct rewrite *rewrite, const struct correction *correction)
{
    const struct archive *archive = rewrite->archive;
    for (size_t stream = 0; stream < archive->recording->stream_count; stream++) {
        struct track *track = track_of(rewrite, stream);
        uint32_t rank = track->location->rank;
        const struct rank_info *info = &archive->recording->ranks[rank];
        if (info->stream_count < 2 || !track->location->finalize.entered)
            continue;
        double alone_ns = info->stop.enter_ns + track->last.net_ns - track->last.gross_ns;
        double joined_ns = info->start.leave_ns + correction->ranks[rank].net_s * 1e9;
        track->owed_ns = later(alone_ns - joined_ns, track->owed_ns);
    }
}

/* MPI_Finalize is left as long after the last rank's entry as it was in gross time. */
static double closing_shift_ns(const struct rewrite *rewrite)
{
    const struct archive *archive = rewrite->archive;
    double gross_ns = -INFINITY, net_ns = -INFINITY;
    for (const struct track *track = rewrite->tracks;
         track < rewrite->tracks + archive->location_count; track++) {
        if (!track->location->finalize.entered)
            continue;
        double enter_ns = archive_ns(archive, track->location->finalize.enter);
        gross_ns = later(gross_ns, enter_ns);
        net_ns =
            later(net_ns, enter_ns + track->last.net_ns - track->last.gross_ns - track->owed_ns);
    }
    return net_ns - gross_ns;
}

static int finish_track(struct rewrite *rewrite, struct track *track, struct error *error)
{
    if (!track->location->has_events)
        return 0;
    if (!track->reader && open_track(rewrite, track, error))
        return -1;
    if (track->follows && track->points &&
        (fflush(track->points) || ferror(track->points) || fseek(track->points, 0, SEEK_SET)))
        return error_set(error, "cannot write %s: %s", rewrite->output.path, strerror(errno));
    track_copy_rest(track);
    if (track->unknown_event)
        return error_set(error,
                         "%s holds an event that is newer than this OTF2 library, and would "
                         "be lost",
                         rewrite->archive->anchor);
    if (!track->ended || OTF2_Archive_CloseEvtWriter(rewrite->copy, track->writer) ||
        OTF2_Reader_CloseEvtReader(rewrite->reader, track->reader))
        return archive_fail(error, "cannot write %s", rewrite->output.path);
    return 0;
}

static int finish(struct rewrite *rewrite, const struct correction *correction, struct error *error)
{
    const struct archive *archive = rewrite->archive;
    for (size_t stream = 0; stream < archive->recording->stream_count; stream++) {
        if (rewrite->polls[stream].calls)
            copy_polls(rewrite, stream);
        track_of(rewrite, stream)->owed_ns += archive->streams[stream]->last_hooks_ns;
    }
    join_threads(rewrite, correction);
    double shift_ns = closing_shift_ns(rewrite), gross_end_ns = -INFINITY, net_end_ns = -INFINITY;
    for (int followers = 0; followers < 2; followers++)
        for (size_t index = 0; index < archive->location_count; index++) {
            struct track *track = &rewrite->tracks[index];
            track->closing_shift_ns = shift_ns;
            if (track->follows != followers || !track->location->events)
                continue;
            if (finish_track(rewrite, track, error))
                return -1;
            gross_end_ns = later(gross_end_ns, track->last.gross_ns);
            net_end_ns = later(net_end_ns, archive_ns(archive, track->written_ticks));
        }
    for (size_t index = 0; index < archive->location_count; index++)
        if (!archive->locations[index].events &&
            finish_track(rewrite, &rewrite->tracks[index], error))
            return -1;
    struct note note = foreign_note(archive->recording, correction);
    return copy_definitions(archive, rewrite->reader, rewrite->copy,
                            llround((net_end_ns - gross_end_ns) * archive->ticks_per_ns),
                            archive->recording->flags & PROCESS_NET ? NULL : note.text, error);
}

int rewrite_end(struct rewrite *rewrite, const struct correction *correction, struct error *error)
{
    int result = correction ? finish(rewrite, correction, error) : -1;
    bool unclosed = rewrite->copy && OTF2_Archive_Close(rewrite->copy);
    if (!result && (unclosed || archive_has_failed()))
        result = archive_fail(error, "cannot write %s", rewrite->output.path);
    if (rewrite->reader)
        OTF2_Reader_Close(rewrite->reader);
    if (rewrite->callbacks)
        OTF2_EvtReaderCallbacks_Delete(rewrite->callbacks);
    for (size_t rank = 0; rewrite->points && rank < rewrite->archive->recording->rank_count; rank++)
        if (rewrite->points[rank])
            fclose(rewrite->points[rank]);
    result = output_end(&rewrite->output, result, error);
    free(rewrite->points);
    free(rewrite->polls);
    free(rewrite);
    return result;
}
