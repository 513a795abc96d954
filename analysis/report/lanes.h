/* The rows of a timeline, and each call as a passage along one, in gross and in net time. */
#ifndef MPITARE_ANALYSIS_REPORT_LANES_H
#define MPITARE_ANALYSIS_REPORT_LANES_H

#include "analysis/correct/correct.h"
#include "analysis/replay/replay.h"
#include "analysis/report/selection.h"

#include <jansson.h>

enum {
    LANES_MAX = 64,
    LANES_MAX_CHOSEN = 256, /* where the user named the ranks */
};

enum timescale {
    GROSS,
    NET,
    TIMESCALE_COUNT,
};

struct instant {
    double ns[TIMESCALE_COUNT];
};

/* The instants of a passage, in order. In net time the probes have no length. */
enum stage {
    STAGE_WORK, /* the end of the call before */
    STAGE_PROBE_BEFORE,
    STAGE_WAIT,
    STAGE_CALL,
    STAGE_PROBE_AFTER,
    STAGE_END,
    STAGE_COUNT,
};

struct passage {
    size_t lane;
    bool leads;              /* it is of the first stream, which ties net time to gross time */
    const struct call *call; /* NULL for the work before MPI_Finalize */
    struct instant stages[STAGE_COUNT];
};

/* One thread, or if there are too many, several neighbours. */
struct timeline_lane {
    uint32_t first_rank, last_rank, thread;
    size_t stream_count;
    struct instant begin, end; /* of its chosen passages so far; NaN while there is none */
};

struct lanes {
    const struct recording *recording;
    const struct selection *selection;
    size_t count, first_stream;
    bool grouped;
    struct timeline_lane items[LANES_MAX_CHOSEN];
    struct lane_stream {
        size_t lane; /* SIZE_MAX if it is not chosen */
        struct instant reached;
        double shift_ns;
    } streams[];
};

/* NULL if memory ran out. Release it with free(). */
struct lanes *lanes_create(const struct recording *recording, const struct selection *selection);

/* Every worker gets the lanes' extents over all. */
int lanes_share(struct lanes *lanes, struct error *error);

/* Before a further replay. */
void lanes_rewind(struct lanes *lanes);

/* Both are false for a passage that is not chosen. The second is for a replay that has ended. */
bool lanes_pass_call(struct lanes *lanes, const struct replayed_call *event,
                     struct passage *passage);
bool lanes_pass_end(struct lanes *lanes, const struct correction *correction, uint32_t rank,
                    struct passage *passage);

/* The lane of its first thread, or SIZE_MAX. */
size_t lanes_find_rank(const struct lanes *lanes, uint32_t rank);

/* The instant of a passage at a gross time, or the nearer end. */
struct instant passage_at(const struct passage *passage, double gross_ns);

static inline bool passage_polls(const struct passage *passage)
{
    return passage->call && passage->call->operations->flags & OPERATION_EMPTY;
}

/* From the first begin to the last end; NaN if nothing was chosen. */
void lanes_span(const struct lanes *lanes, struct instant *begin, struct instant *end);

json_t *lanes_json(const struct lanes *lanes);

/* Whole nanoseconds, which is how the page gets every time of a timeline. */
static inline json_int_t whole_ns(double time_ns)
{
    return llround(fmax(fmin(time_ns, 1e18), -1e18));
}

#endif
