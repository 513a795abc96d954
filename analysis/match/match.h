/*
 * The one matcher. It reads a trace, pairs what belongs together, and tells an observer each step
 * after all that it depends on, and in order within a rank. It knows nothing of net time.
 * docs/method.md gives the rules.
 *
 * The ranks take turns in the order of gross time, unless the recording lets them run freely. Each
 * then goes on until it must wait for another, here or at another worker, and the steps are the
 * same. Where they might not be, the run fails, and sets the recording's `needs_order`.
 */
#ifndef MPITARE_ANALYSIS_MATCH_MATCH_H
#define MPITARE_ANALYSIS_MATCH_MATCH_H

#include "analysis/match/step.h"
#include "analysis/workers/parcel.h"

/* Its thresholds. analysis/model/constants.h has their values, and the reasons for them. */
struct match_rules {
    double held_up_ns;
    uint64_t small_bytes, backlog_messages;
    double bare_gap_ns, work_gap_ns, sure_gap_ns;
    uint64_t polls_a_break;
    double least_patience_ns, straying_clock_ns, straying_share;

    /* Within a node, and between nodes. A quick send of no more gets no edge, to save time. */
    uint64_t eager_bytes[2];
};

/* Threads also wait for one another outside MPI, which no monitor of MPI can see. */
struct handover {
    enum {
        HANDOVER_JOINED,  /* the thread was idle until the point */
        HANDOVER_PERHAPS, /* it may have been */
        HANDOVER_AFTER,   /* it cannot go on before the point, and `lag_ns` more */
    } kind;
    const struct step *step; /* the thread's; its call is still to come */
    const struct point *point;
    double idle_ns; /* from the thread's last exit to the point; for AFTER, to its next probe */
    double lag_ns;
    struct hooks hooks; /* that fell in that time, and are not part of `idle_ns` */
};

/* `latest` comes to stand for the arrival too, and `runner_up`, if there is one, for the next. */
struct join {
    struct point *latest, *runner_up;
    const struct point *arrival;
    bool first;
};

/* What MPI itself orders, whatever the times: for those who follow requests and not waits. */
struct match_note {
    enum {
        NOTE_SEND,      /* `number` is the send's */
        NOTE_RECEIVE,   /* ... the receive's or the probe's */
        NOTE_PAIR,      /* ... and it found `send_number`; this has no step */
        NOTE_RECEIVED,  /* the step ends it, as the operation tells; it may have been cancelled */
        NOTE_DELIVERED, /* the step ends a synchronous send */
        NOTE_GIVES,     /* `number` is a collective's, and others need this member's data */
        NOTE_TAKES,     /* the step ends one in which it needs theirs */
    } kind;
    const struct step *step;
    const struct operation *operation;
    uint64_t number, send_number;
};

struct matched_rank {
    uint64_t calls;
    double probes_ns;    /* with the hooks, summed over its threads */
    double start_ns;     /* NaN if nothing is known of the rank */
    double end_ns;       /* its entry into MPI_Finalize, or the end of its last call */
    double last_work_ns; /* before that, without its hooks */
    struct hooks last_hooks;
    double lost_ns;      /* the time whose calls a ring overwrote */
    double unmatched_ns; /* in calls whose partner was not found */
};

/* Takes what an observer keeps at a point's slot along with it, to and from another worker. */
struct carrier {
    void *context;
    void (*pack)(void *context, const struct point *point, uint32_t worker, struct parcel *parcel);
    void (*unpack)(void *context, struct point *point, uint32_t worker, struct delivery *delivery);

    /* Optional: whatever else it has for that worker, which is emptied as it is sent. */
    struct parcel *(*letters)(void *context, uint32_t worker);
    void (*read)(void *context, struct delivery *letters);
};

/* What they are given lasts only until they return. Any may be NULL. */
struct match_observer {
    void *context;
    size_t kept_count;                                     /* of each point */
    void (*begin)(void *context, const struct step *step); /* of each thread */
    void (*handover)(void *context, const struct handover *handover);
    void (*enter)(void *context, const struct step *step);
    void (*join)(void *context, const struct join *join);
    void (*note)(void *context, const struct match_note *note); /* puts the turns in order */
    void (*leave)(void *context, const struct step *step);
    void (*end)(void *context, const struct step *step); /* of each rank's first thread */
    bool (*proceed)(void *context, double done);         /* now and then; false ends it */
    double until_ns; /* unless it is 0, no call is entered or left later */

    const struct carrier *carriers[2]; /* up to the first NULL */
};

struct match_counts {
    uint64_t messages, unmatched;
    uint64_t collectives, unmatched_collectives;
    uint64_t mismatched; /* pairs whose two sides disagree on the size, or on the collective */
    uint64_t guessed;    /* receives whose place in their channel the recording does not tell */
    uint64_t threaded_guesses; /* pairs of unequal sizes, made by threads in any order */
    uint64_t ungauged_calls, pauses;
    uint64_t overflows;        /* how often too much was in flight, and was given up */
    uint64_t unseen_handovers; /* a thread was idle while another of its rank made a call */
    uint64_t repairs, unexplained_repairs; /* the latter exceed the clocks' error bounds */
    double largest_repair_ns;
    bool calls_missing; /* to a filter, a pause, a ring or a lost file */
};

/* Messages, requests and collectives in flight; soon past this, all of them are given up. */
#define MATCH_MAX_IN_FLIGHT ((size_t)2 << 20)

/* `ranks` has room for every rank of the recording. They and the counts are those of all workers.
 */
int match_run(struct recording *recording, const struct match_rules *rules,
              const struct match_observer *observer, struct matched_rank *ranks,
              struct match_counts *counts, struct error *error);

/* For `until_ns`: by when about so many calls are made, and that share of the recording is read. */
int match_find_time(struct recording *recording, double calls, double share, double *until_ns,
                    struct error *error);

/* A bound on how far the two ranks' times disagree. */
static inline double clock_error_between(const struct recording *recording, uint32_t a, uint32_t b)
{
    const struct rank_info *one = &recording->ranks[a], *other = &recording->ranks[b];
    return one->clock == other->clock ? 0 : one->clock_error_ns + other->clock_error_ns;
}

static inline bool operation_takes_any_source(const struct operation *operation)
{
    return operation->flags & OPERATION_ANY_SOURCE || operation->peer == PEER_ANY;
}

#endif
