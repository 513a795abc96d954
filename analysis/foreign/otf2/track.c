#include "analysis/foreign/otf2/track.h"

#include "analysis/foreign/otf2/fields.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* old archives hold old records */

enum side {
    OPENS,
    CLOSES,
};

static inline double between(struct time_pair from, struct time_pair to, double gross_ns)
{
    double span_ns = to.gross_ns - from.gross_ns;
    if (gross_ns <= from.gross_ns || span_ns <= 0)
        return from.net_ns + (gross_ns - from.gross_ns);
    return from.net_ns +
           (to.net_ns - from.net_ns) * earlier((gross_ns - from.gross_ns) / span_ns, 1);
}

static double follow(struct track *track, double gross_ns)
{
    while (gross_ns > track->to.gross_ns) {
        track->from = track->to;
        if (!track->points || fread(&track->to, sizeof track->to, 1, track->points) != 1) {
            track->to = track->from;
            return isinf(track->to.gross_ns) ? gross_ns
                                             : track->to.net_ns + (gross_ns - track->to.gross_ns);
        }
    }
    return isinf(track->from.gross_ns) ? gross_ns : between(track->from, track->to, gross_ns);
}

/* Between calls, each event takes off a user region's probe until all that is owed is paid. */
static inline double cross_gap(struct track *track, double gross_ns, bool pays_all)
{
    const struct passage *passage = &track->passage;
    if (track->closing)
        return gross_ns + track->closing_shift_ns;
    if (passage->calls && gross_ns >= passage->enter_ns)
        return passage->net_enter_ns;
    double step_ns = gross_ns - track->last.gross_ns;
    const struct location *location = track->location;
    if (location->init.left && gross_ns <= archive_ns(track->archive, location->init.leave))
        return track->last.net_ns + step_ns;
    double each_ns =
        foreign_visits_ns(&track->archive->foreign, 0.5, coldness_after(step_ns, LINE_BEST));
    double paid_ns = earlier(earlier(later(step_ns, 0), track->owed_ns),
                             each_ns != 0 && !pays_all ? each_ns : INFINITY);
    if (passage->calls && gross_ns > passage->probe_enter_ns && each_ns == 0)
        return passage->net_enter_ns;
    track->owed_ns -= paid_ns;
    double net_ns = track->last.net_ns + step_ns - paid_ns;
    return passage->calls ? earlier(net_ns, passage->net_enter_ns) : net_ns;
}

static inline double net_time(struct track *track, double gross_ns, enum side side)
{
    const struct passage *passage = &track->passage;
    if (track->follows)
        return follow(track, gross_ns);
    if (passage->polls && gross_ns >= passage->probe_enter_ns)
        return between((struct time_pair){passage->probe_enter_ns, passage->net_enter_ns},
                       (struct time_pair){passage->probe_leave_ns, passage->net_leave_ns},
                       gross_ns);
    if (!track->in_call || !passage->calls)
        return cross_gap(track, gross_ns, false);
    /* The wait, which is what changes, lies between the events that open and those that close. */
    return side == OPENS ? earlier(passage->net_enter_ns + later(gross_ns - passage->enter_ns, 0),
                                   passage->net_leave_ns)
                         : later(passage->net_leave_ns - later(passage->leave_ns - gross_ns, 0),
                                 passage->net_enter_ns);
}

/* As a shift, so that a time which does not move comes back exactly. */
static inline uint64_t settle(struct track *track, uint64_t time, double gross_ns, double net_ns)
{
    double shift_ticks = (net_ns - gross_ns) * track->archive->ticks_per_ns;
    uint64_t ticks = time + (uint64_t)(int64_t)(shift_ticks + (shift_ticks < 0 ? -0.5 : 0.5));
    if (ticks > track->written_ticks && -shift_ticks <= (double)time)
        track->written_ticks = ticks;
    track->last = (struct time_pair){gross_ns, net_ns};
    return track->written_ticks;
}

static inline uint64_t move(struct track *track, uint64_t time, enum side side)
{
    double gross_ns = archive_ns(track->archive, time);
    return settle(track, time, gross_ns, net_time(track, gross_ns, side));
}

static inline OTF2_CallbackCode verdict(OTF2_ErrorCode code)
{
    return code ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

#define EVENT(name, side, count, ...)                                                              \
    static OTF2_CallbackCode copy_##name(EVENT_PARAMETERS PARAMETERS_##count(__VA_ARGS__))         \
    {                                                                                              \
        struct track *track = context;                                                             \
        return verdict(OTF2_EvtWriter_##name(track->writer, attributes,                            \
                                             move(track, time, side) ARGUMENTS_##count));          \
    }
#include "analysis/foreign/otf2/records.def"
#undef EVENT

/* A flush whose time was taken off has none left. */
static OTF2_CallbackCode copy_flush(EVENT_PARAMETERS, OTF2_TimeStamp stop)
{
    struct track *track = context;
    uint64_t ticks = move(track, time, OPENS);
    bool removed = track->archive->has_costs && !track->follows;
    return verdict(OTF2_EvtWriter_BufferFlush(track->writer, attributes, ticks,
                                              removed ? ticks : ticks + (stop - time)));
}

static inline void leave_point(const struct track *track)
{
    if (track->points && !track->follows)
        fwrite(&track->last, sizeof track->last, 1, track->points);
}

static OTF2_CallbackCode copy_enter(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    struct track *track = context;
    enum mpi_role role =
        track->depth || track->follows
            ? ROLE_NOT_MPI
            : region_role_at(archive_region(track->archive, ref), track->location, time);
    double gross_ns = archive_ns(track->archive, time), net_ns;
    track->depth += track->depth || role != ROLE_NOT_MPI;
    track->in_call |= role == ROLE_CALL;
    if (role == ROLE_FINALIZE) {
        net_ns = cross_gap(track, gross_ns, true);
        track->closing = !track->passage.calls;
    } else if (role == ROLE_CALL && track->passage.calls && !track->passage.polls) {
        net_ns = track->passage.net_enter_ns;
    } else {
        net_ns = net_time(track, gross_ns, OPENS);
    }
    uint64_t ticks = settle(track, time, gross_ns, net_ns);
    if (role != ROLE_NOT_MPI)
        leave_point(track);
    return verdict(OTF2_EvtWriter_Enter(track->writer, attributes, ticks, ref));
}

static OTF2_CallbackCode copy_leave(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    struct track *track = context;
    if (OTF2_EvtWriter_Leave(track->writer, attributes, move(track, time, CLOSES), ref))
        return OTF2_CALLBACK_INTERRUPT;
    if (!track->depth || --track->depth)
        return OTF2_CALLBACK_SUCCESS;
    leave_point(track);
    bool counts = track->in_call && track->passage.calls;
    track->in_call = false;
    if (!counts || --track->passage.calls)
        return OTF2_CALLBACK_SUCCESS;
    const struct passage *passage = &track->passage;
    track->owed_ns = later((passage->probe_leave_ns - track->last.gross_ns) -
                               (passage->net_leave_ns - track->last.net_ns),
                           0);
    return OTF2_CALLBACK_INTERRUPT;
}

static OTF2_CallbackCode refuse_unknown(EVENT_PARAMETERS)
{
    ((struct track *)context)->unknown_event = true;
    return OTF2_CALLBACK_INTERRUPT;
}

OTF2_EvtReaderCallbacks *track_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return NULL;
#define EVENT(name, ...) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, copy_##name);
#include "analysis/foreign/otf2/records.def"
#undef EVENT
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, copy_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, copy_leave);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(callbacks, copy_flush);
    OTF2_EvtReaderCallbacks_SetUnknownCallback(callbacks, refuse_unknown);
    return callbacks;
}

void track_copy(struct track *track, const struct passage *passage)
{
    track->passage = *passage;
    track->owed_ns += passage->hooks_ns;
    if (!track->started) {
        /* Nothing moves before the run starts; a later thread starts where its rank then is. */
        double start_ns = archive_ns(track->archive, track->location->first_ticks);
        bool late = passage->calls && !track->location->leads && !track->location->init.entered;
        track->last = (struct time_pair){start_ns, start_ns};
        track->last.net_ns += late ? passage->net_enter_ns - passage->probe_enter_ns : 0;
        track->started = true;
    }
    uint64_t count;
    if (!track->ended && !track->unknown_event && !archive_has_failed())
        track->ended = !OTF2_EvtReader_ReadEvents(track->reader, UINT64_MAX, &count);
}

void track_copy_rest(struct track *track)
{
    track->from = track->to = (struct time_pair){-INFINITY, -INFINITY};
    track_copy(track, &(struct passage){0});
    leave_point(track);
}
