/*
 * Replays a trace without its probes, and tells an observer what happens. Events come roughly in
 * the order of gross time, and exactly so within a stream. docs/correcting.md gives the method.
 */
#ifndef MPITARE_ANALYSIS_REPLAY_REPLAY_H
#define MPITARE_ANALYSIS_REPLAY_REPLAY_H

#include "analysis/recording/recording.h"

struct replay;
struct replayed_rank;
struct table;

/* Net time is carried three times over: the estimate, and the ends of its interval. */
enum line {
    LINE_LOW,
    LINE_BEST,
    LINE_HIGH,
    LINE_COUNT,
};

/* An instant in a call. Its gross time includes any repair of the clock. */
struct moment {
    double gross_ns;
    double net_ns[LINE_COUNT];
    uint32_t rank, function, site;
    uint32_t mark; /* what the observer left on the last exit before it; 0 at first */
};

struct caller {
    uint32_t rank, function, site;
};

enum wait_kind {
    WAIT_NONE,
    WAIT_SENDER,
    WAIT_RECEIVER,
    WAIT_COLLECTIVE,
    WAIT_WINDOW,
};

/* All that a call needed, as one moment, which names the last to come in net time. */
struct awaited {
    struct moment moment;
    enum wait_kind net_kind;

    /* Of the last to come in gross time. */
    enum wait_kind kind;
    struct caller caller;
    uint64_t bytes;
};

struct replayed_call {
    size_t stream;
    const struct call *call; /* as recorded; the polls of one loop are merged by call site */
    double shift_ns;         /* what clock repairs have added to its gross times */
    double net_enter_ns, net_leave_ns, net_between_ns;
    enum wait_kind
        wait; /* in net time; for a polling loop, it is told with the poll that ends it */
    double net_wait_ns;
    const struct moment *cause; /* the entry that came late, or NULL */
    double gross_wait_ns;

    /* All three are NULL for polls that found nothing. A wait's entry is that of its first poll. */
    const struct moment *entry;
    struct moment *exit;           /* the observer may set its mark */
    const struct replay *replay;   /* for replay_visit_marks() */
    const struct awaited *awaited; /* NULL if it needed nothing; it may have come in time */
};

struct replayed_message {
    const struct moment *sent, *posted, *received; /* two entries, and an exit */
    uint64_t scope_identity, bytes;
    int32_t tag;
    uint32_t receive_flags; /* OPERATION_ANY_SOURCE and OPERATION_ANY_TAG */
};

/* Any may be NULL. What they are given lasts only until they return. */
struct replay_observer {
    void *context;
    void (*call)(void *context, const struct replayed_call *call);
    void (*message)(void *context, const struct replayed_message *message);
    void (*progress)(void *context, double done);
    void (*end)(void *context, const struct replayed_rank *ranks);
};

/* Tells every mark that a later call can still be given, some more than once, and counts them. */
size_t replay_visit_marks(const struct replay *replay, void (*visit)(void *context, uint32_t mark),
                          void *context);

struct replayed_rank {
    uint64_t calls;
    double probes_ns;  /* summed over its threads */
    double start_ns;   /* NaN if nothing is known of the rank */
    struct moment end; /* its entry into MPI_Finalize, or the end of its last call */
    double stalled_ns; /* in small calls, long after all that they needed had come */
    uint64_t stalls;
    double lost_ns; /* the time whose calls a ring overwrote */
};

/* From the first start to the last end; NaN if nothing is known of any rank. */
struct replayed_span {
    double start_ns, gross_end_ns, net_end_ns[LINE_COUNT];
};

struct replayed_span replay_span(const struct replayed_rank *ranks, size_t rank_count);

struct replay_counts {
    uint64_t messages, unmatched;
    uint64_t any_source_receives;
    uint64_t mismatched; /* pairs whose two sides disagree on the size, or on the collective */
    uint64_t unmatched_collectives;
    uint64_t unobserved_transfers, ungauged_calls, pauses;
    uint64_t overflows;        /* how often too much was in flight, and was given up */
    uint64_t unseen_handovers; /* a thread was idle while another of its rank made a call */
    uint64_t repairs, unexplained_repairs; /* the latter exceed the clocks' error bounds */
    double largest_repair_ns;
    bool calls_missing; /* to a filter, a pause, a ring or a lost file */
};

/* Messages, requests and collectives in flight; past this, all of them are given up. */
#define REPLAY_MAX_IN_FLIGHT ((size_t)2 << 20)

/* `table` may be NULL. `ranks` has room for every rank of the recording. */
int replay_run(struct recording *recording, const struct table *table,
               const struct replay_observer *observer, struct replayed_rank *ranks,
               struct replay_counts *counts, struct error *error);

enum excuse {
    EXCUSE_NONE,
    EXCUSE_WAIT, /* what the call needs is always there already */
    EXCUSE_CALL, /* ... and it takes no time */
};

/* Another program or machine than the recorded one. Pointers may be NULL, and numbers NaN. */
struct replay_change {
    enum excuse (*excuse)(void *context, uint32_t function, uint32_t site);
    void *context;
    const double *slowness; /* for each rank, what its computation is multiplied by */
    const uint32_t *hosts;  /* for each rank; the rest then hold only between hosts */
    uint32_t host_count;    /* that have a rank */
    double latency_ns, byte_ns;
    double overhead_ns; /* of the latency, what keeps the sender busy */
};

/* The same as replay_run(), but net time is that of the changed run. */
int replay_run_changed(struct recording *recording, const struct table *table,
                       const struct replay_change *change, const struct replay_observer *observer,
                       struct replayed_rank *ranks, struct replay_counts *counts,
                       struct error *error);

#endif
