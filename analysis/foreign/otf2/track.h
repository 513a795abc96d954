/* One location's events on their way from gross time to net time. */
#ifndef MPITARE_ANALYSIS_FOREIGN_OTF2_TRACK_H
#define MPITARE_ANALYSIS_FOREIGN_OTF2_TRACK_H

#include "analysis/foreign/otf2/archive.h"

#include <stdio.h>

struct time_pair {
    double gross_ns, net_ns;
};

/* Where a call lies in net time, or where a run of polls does as a whole. */
struct passage {
    uint64_t calls;
    bool polls;
    double probe_enter_ns, enter_ns, leave_ns, probe_leave_ns;
    double net_enter_ns, net_leave_ns;
    double hooks_ns; /* in the gap before it */
};

struct track {
    struct archive *archive;
    const struct location *location;
    OTF2_EvtReader *reader;
    OTF2_EvtWriter *writer;
    bool started, ended, unknown_event;

    struct passage passage;  /* the one being copied; with no calls, the rest of the location */
    uint64_t depth;          /* of regions in a call of MPI, its own included */
    bool in_call;            /* ... which is neither MPI_Init nor MPI_Finalize */
    struct time_pair last;   /* of the latest event */
    double owed_ns;          /* of probes that lie in the gap after the last call */
    double closing_shift_ns; /* of all that follows the entry into MPI_Finalize */
    bool closing;
    uint64_t written_ticks;

    /* A thread that makes no calls follows the points that its rank's first stream left here. */
    FILE *points;
    bool follows;
    struct time_pair from, to;
};

OTF2_EvtReaderCallbacks *track_callbacks(void);

/* Copies up to the end of the passage's last call. */
void track_copy(struct track *track, const struct passage *passage);
void track_copy_rest(struct track *track);

#endif
