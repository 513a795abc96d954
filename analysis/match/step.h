/* What the matcher makes of a trace: steps, and the edges between them. All is in gross time. */
#ifndef MPITARE_ANALYSIS_MATCH_STEP_H
#define MPITARE_ANALYSIS_MATCH_STEP_H

#include "analysis/match/moment.h"
#include "analysis/match/queue.h"
#include "analysis/recording/recording.h"

struct caller {
    uint32_t function, site, rank;
};

/*
 * An instant that later steps may depend on: mostly a call's entry, with any repair of the clock.
 * An observer keeps what it knows of one in `kept`, or in an array at its slot. Points are used
 * again, so that array grows only with what is in flight.
 */
struct point {
    union {
        double gross_ns;
        struct link link; /* while it is in the pool */
    };
    uint32_t slot, holders;
    uint64_t moment;
    struct caller caller; /* from another worker, in that one's numbers unless a carrier mends it */
    uint32_t stream;      /* JOINED if it stands for the latest of several */
    double kept[];
};

#define JOINED UINT32_MAX
#define NO_RUNNER UINT32_MAX /* the rank of a runner-up, which is only a time */

/* The threads' own points have the first slots. */
static inline uint32_t point_own_slot(size_t stream)
{
    return (uint32_t)stream + 1;
}

enum wait_kind {
    WAIT_NONE,
    WAIT_SENDER,
    WAIT_RECEIVER,
    WAIT_COLLECTIVE,
    WAIT_WINDOW,
};

/* Whether an edge holds is for the model to say, where gross time alone cannot. */
enum edge_flags {
    EDGE_REQUIRED = 1 << 0,   /* by MPI's rules, the call cannot have ended without it */
    EDGE_RENDEZVOUS = 1 << 1, /* it holds only above the eager limit */
    EDGE_OPTIONAL = 1 << 2,   /* it holds unless such calls are ever left without it */
    EDGE_UNMET = 1 << 3,      /* this call was, so it has no cause, and is only evidence */
    EDGE_HELD = 1 << 4,       /* evidence too: a send ended just after its receive was posted */
    EDGE_SAME_DATA = 1 << 5,  /* it is for the message or collective of the edge before it */
    EDGE_BETWEEN_HOSTS = 1 << 6,
};

/* Something that a step's exit needs. */
struct edge {
    const struct point *cause;
    double gross_ns;      /* of the cause */
    struct caller caller; /* ... and who was last, if it joins several */
    enum wait_kind kind;
    uint32_t flags;
    uint32_t members; /* of a collective, or 0 */
    uint64_t bytes;

    /* If the cause joins all members, it is the runner-up wherever their own entry is the last. */
    const struct point *own, *runner_up;
    uint64_t call_site; /* of an optional edge, as one word */
};

#define BYTES_UNKNOWN UINT64_MAX

/* Sends, and receives and probes, are each numbered from 1 as they are entered. */
struct message {
    struct link link;
    struct map_key channel;
    struct point *sent, *posted; /* NULL while that side is missing */
    uint64_t bytes, send_number, receive_number;
    uint32_t receive_flags; /* OPERATION_ANY_SOURCE and OPERATION_ANY_TAG, or its probe's */
    bool contested;         /* its receiver has posted a receive from any source */

    /* The matcher's own. */
    bool queued, synchronous, probed;
    bool kept_abroad; /* by the receiver's worker, for a question */
    uint32_t holders, sender_resumes, probe_flags;
    struct point *collected;        /* the entry of the call that waits for it */
    uint64_t joined;                /* the moment when its receive joined the channel */
    uint64_t received_bytes, place; /* `place` counts up along its queue */
    struct message *next_paired, **paired_from;
};

static inline uint64_t message_scope(const struct message *message)
{
    return message->channel.a;
}

static inline int32_t message_tag(const struct message *message)
{
    return (int32_t)message->channel.c;
}

/* The polls that led up to a successful one. Times are without their probes. */
struct polling {
    /* Those that are one wait with it, merged by call site and laid end to end. May be none. */
    struct merged_polls {
        struct call call;
        struct operation operation;
    } * sites;
    size_t site_count;
    uint64_t polls;
    bool only_spins; /* there are some, and their site was never seen between pieces of work */
    double real_ns;
    double work_ns; /* of that, the gaps that were work; they count as coming before the entry */

    /* Work since `from_ns` that may be waiting, and waiting that may be work. */
    double from_ns, doubtful_work_ns, doubtful_wait_ns;
};

/* The work since a thread's last call, and its next: a call, or polls that were work. */
struct step {
    uint32_t stream, rank;
    const struct call *call; /* as recorded */
    double work_ns;          /* without its hooks */
    struct hooks hooks;
    struct point *own;             /* the thread's, for what an observer keeps of its last exit */
    struct point *entry;           /* that of the first poll, if it ends a wait */
    const struct polling *polling; /* or NULL */

    /* Known once it is left. */
    double shift_ns;    /* what clock repairs have added to the call's times */
    struct point *exit; /* the end of its probe; only where the rank has other threads */
    const struct edge *edges;
    struct message *const *messages; /* that it received */
    size_t edge_count, message_count;
    double overdue_ns; /* held past its exit, for a partner whose clock runs ahead */
};

static inline double step_leave_ns(const struct step *step)
{
    return step->call->leave_ns + step->shift_ns;
}

static inline bool call_polls_in_vain(const struct call *call)
{
    return (call->operations->flags & OPERATION_EMPTY) || call->count > 1;
}

#endif
