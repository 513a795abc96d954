/*
 * What a stream of a recording yields, whatever its format. Times are nanoseconds on the run's
 * common clock, counted from about rank 0's return from MPI_Init.
 */
#ifndef MPITARE_ANALYSIS_RECORDING_EVENTS_H
#define MPITARE_ANALYSIS_RECORDING_EVENTS_H

#include "core/base/records.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SECONDS 1e-9 /* in a nanosecond */

/* Unlike fmax and fmin, each is one instruction. */
static inline double later(double a, double b)
{
    return a > b ? a : b;
}

static inline double earlier(double a, double b)
{
    return a < b ? a : b;
}

/* Equal groups are one object, which lasts as long as the recording. */
struct group {
    uint32_t size;
    int32_t members[];
};

/* A communicator, window or file, as one member sees it. The groups are NULL where it has none. */
struct scope {
    uint64_t identity;
    const struct group *local, *remote; /* world ranks; -1 for a process outside the run */
    const struct group *sources;        /* ranks in `local` */
    uint32_t rank;                      /* in `local` */
};

struct operation {
    uint32_t function; /* for recording_function() */
    uint32_t site;     /* for recording_site(); 0 if unknown */
    uint32_t action;   /* enum action */
    uint32_t flags;    /* enum operation_flags */
    int32_t peer;      /* a rank in the scope, or PEER_* */
    int32_t partner;   /* the same as a world rank; PEER_NONE if it is outside the run */
    int32_t tag;
    uint32_t position; /* of a completion's request in the array of a call for any or some */
    uint64_t bytes, handle;
    struct scope scope;
};

/* `direction` is OPERATION_SENDS or OPERATION_RECEIVES. */
static inline uint64_t operation_moved_bytes(const struct operation *operation, uint32_t direction)
{
    bool moves = operation->peer != PEER_NULL && !(operation->flags & OPERATION_FAILED);
    return moves && (operation->flags & direction) ? operation->bytes : 0;
}

/* The hooks of regions, in one step of work. */
struct hooks {
    double visits;  /* that began in it */
    double tare_ns; /* no more than the step's gross time */
};

/* The samples of `hotspots` that fell inside one call. */
struct interruption {
    double tare_ns;
    double last_ns; /* when the last was taken */
};

/*
 * One call, or many polls that found nothing. Its four times are in order, and follow those of the
 * call before it. The probes lie outside the real call: their measured and calibrated parts both.
 */
struct call {
    const struct operation *operations; /* the main one, and then its parts */
    size_t operation_count;
    uint64_t count; /* 1, or the number of polls */
    double probe_enter_ns, enter_ns, leave_ns, probe_leave_ns;
    double between_ns;  /* of enter to leave, the program's own time between the polls */
    double error_ns;    /* of the probes' cost */
    struct hooks hooks; /* between the last call's probe and this one's */
    struct interruption interruption; /* set only in a stream with a `sample_stream` */
};

static inline double call_before_ns(const struct call *call)
{
    return call->enter_ns - call->probe_enter_ns;
}

static inline double call_after_ns(const struct call *call)
{
    return call->probe_leave_ns - call->leave_ns;
}

static inline double call_gross_ns(const struct call *call)
{
    return call->probe_leave_ns - call->probe_enter_ns - call->between_ns;
}

/* The world rank of a peer; PEER_* stay as they are. */
static inline int32_t scope_world_rank(const struct scope *scope, int32_t peer)
{
    const struct group *group = scope->remote ? scope->remote : scope->local;
    if (peer < 0)
        return peer;
    return group && (uint32_t)peer < group->size ? group->members[peer] : PEER_NONE;
}

/* A row of a profile. The stream's detail says which fields were measured; the rest are 0. */
struct tally {
    uint32_t function; /* FUNCTION_OUTSIDE_MPI holds the timer ticks that found no call */
    uint32_t site, action;
    int32_t partner;
    uint64_t calls, bytes_sent, bytes_received;
    uint32_t unknown_bytes; /* OPERATION_SENDS, OPERATION_RECEIVES: another tool left them out */
    uint64_t samples;       /* calls that were timed, or timer ticks */
    double timed_ns, squared_ns; /* between the monitor's two timestamps */
    double least_ns, most_ns;
    double weighed_ns;            /* the part of the probes that those two hold, in all calls */
    double outside_ns, inside_ns; /* the probes' cost, outside and inside those timestamps */
    double error_ns;              /* of their sum */
    double tick_ns;               /* bin k of the histogram starts at 2^k of these */
    uint64_t histogram[HISTOGRAM_BINS];
};

#define FUNCTION_OUTSIDE_MPI UINT32_MAX

#endif
