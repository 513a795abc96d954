/* A location's events, gathered into calls. calls.c cuts them, operations.c fills them, and
 * probes.c times them. */
#ifndef MPITARE_ANALYSIS_FOREIGN_OTF2_STREAM_H
#define MPITARE_ANALYSIS_FOREIGN_OTF2_STREAM_H

#include "analysis/foreign/otf2/archive.h"

struct known_scope {
    struct scope scope;
    bool world_ranks;
    OTF2_CommRef ref;
};

/* A region of MPI from its ENTER to its LEAVE. */
struct visit {
    const struct defined_region *region;
    double enter_ns, leave_ns;
    double flush_before_ns, flush_after_ns; /* the tool wrote its buffer out, near either end */
    /* Only the tool runs from the entry to the last event that opens the call, and from the first
     * that closes it to the exit. */
    double opened_ns, closing_ns;
    unsigned openings, closings;
};

/* How long the tool took over each of those records; NaN if there were none. */
static inline double visit_record_ns(const struct visit *visit)
{
    unsigned records = visit->openings + visit->closings;
    return records ? (visit->opened_ns - visit->enter_ns + visit->leave_ns - visit->closing_ns) /
                         records
                   : NAN;
}

/* The user regions between two calls. */
struct gap_regions {
    double visits, events, cold_events;
};

struct event_stream {
    struct stream stream;
    struct archive *archive;
    struct location *location;
    OTF2_EvtReader *reader; /* once calls are asked for */
    struct walk *walk;      /* once activities are */
    struct error *error;
    bool failed, ended, threaded, backwards;
    uint64_t last_ticks;

    struct visit visit, next; /* `next` is entered, and has no more than that yet */
    uint64_t depth;           /* of regions in the visit, its own included */
    bool left;                /* the visit is whole, and the gap after it is being read */
    double gap_probes_ns;     /* of flushes in that gap */
    struct gap_regions gap_regions;
    double hooks_wanted_ns, hooks_fitted_ns;
    struct hooks leading_hooks; /* in the gap before the visit */
    double flush_ns;            /* a flush that lies after the next event */
    uint64_t flush_at_ticks;
    double leading_probes_ns; /* those in the gap before the first call */
    double free_from_ns;      /* the end of the last call's probe */

    struct operation *operations;
    size_t operation_count, operation_capacity;
    uint64_t size_bytes;
    bool persistent; /* the last requests to be opened were */
    double slowness; /* a running median of the records' times, over the table's */
    bool untold;     /* it holds an event whose dependencies cannot be followed */
    struct map requests, scopes;
    const struct known_scope *last_scope;
    int64_t open_receives;

    struct priced {
        bool known;
        uint64_t size_bytes;
        struct tabled_probe price;
    } (*prices)[2][2]; /* by function, cache, and whether it waits for persistent requests */
    struct function_sums *functions; /* by function */
};

static inline double stream_gap_end_ns(const struct event_stream *stream)
{
    return stream->next.region ? stream->next.enter_ns
                               : archive_ns(stream->archive, stream->location->last_ticks);
}

/* Gives the call the four times of the visit that was just read. */
void probes_place(struct event_stream *stream, struct call *call);

/* Of the gap that was just read, as far as they fit into `*room_ns`, which they are taken from. */
struct hooks probes_place_hooks(struct event_stream *stream, double *room_ns);

void operations_register(OTF2_EvtReaderCallbacks *callbacks);

/* Gives a visit with no events its one operation. False when out of memory. */
bool operations_finish(struct event_stream *stream);

#endif
