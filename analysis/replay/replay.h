/*
 * Steps, costs and a frozen model go in, and net times come out: the replay learns nothing, and
 * knows no analysis. docs/method.md gives the method.
 */
#ifndef MPITARE_ANALYSIS_REPLAY_REPLAY_H
#define MPITARE_ANALYSIS_REPLAY_REPLAY_H

#include "analysis/model/model.h"

enum excuse {
    EXCUSE_NONE,
    EXCUSE_WAIT, /* what the call needs is always there already */
    EXCUSE_CALL, /* ... and it takes no time */
};

/* Another network than the recorded one. Numbers that stay as they were are NaN. */
struct network_change {
    const uint32_t *hosts; /* for each rank, or NULL; the rest then hold only between hosts */
    uint32_t host_count;   /* that have a rank */
    double latency_ns, byte_ns;
    double overhead_ns; /* of the latency, what keeps the sender busy */
};

/*
 * A set of costs, with three lines. All zero is the recorded run with its probes taken off, and its
 * lines are then the estimate and the interval. One pass carries any number.
 */
struct scenario {
    /* Puts other probes on each line, which then carry no interval of the recording's own. */
    void (*probes)(void *context, const struct step *step, double *before_ns, double *after_ns);
    enum excuse (*excuse)(void *context, const struct caller *caller); /* alike on all ranks */
    void *context;
    const double *slowness; /* for each rank, what its computation is multiplied by */
    const struct network_change *network;
    /* What a step's hooks cost on each line. Without it they cost nothing. */
    void (*hooks)(void *context, uint32_t rank, const struct hooks *hooks, double *lines_ns);
};

struct replayed_call {
    const struct step *step;
    const struct call *call; /* the step's, or polls that are part of its wait */
    double net_enter_ns, net_leave_ns, net_between_ns;

    /* The first scenario's lines, or NULL for polls. A wait's entry is that of its first poll. */
    const double *entry_ns, *exit_ns;

    /* NULL if it needed nothing. What it needed may have come in time. */
    const double *needed_ns;
    const struct caller *net_caller;            /* who was last in net time */
    const struct edge *gross_cause, *net_cause; /* the last to come, in each time */
    double gross_wait_ns, net_wait_ns;
};

/* Of the step's messages; its polls have none. */
static inline size_t replayed_message_count(const struct replayed_call *event)
{
    return event->entry_ns ? event->step->message_count : 0;
}

static inline double replayed_sent_ns(const struct message *message)
{
    return message->sent->kept[LINE_BEST];
}

/* Any may be NULL. What they are given lasts only until they return. */
struct replay_observer {
    void *context;
    void (*enter)(void *context, const struct step *step, const double *entry_ns);
    void (*call)(void *context, const struct replayed_call *call);
    /* From now on the longest path to the point is the one to `from`. */
    void (*follow)(void *context, const struct point *point, const struct point *from);
    void (*note)(void *context, const struct match_note *note);
    void (*progress)(void *context, double done);
    const struct carrier *carrier; /* at most one has it; callers then arrive in its own numbers */
    const struct replay_observer *next; /* is told all the same */
};

struct replayed {
    struct match_counts counts;
    size_t rank_count, scenario_count;
    struct matched_rank *ranks;
    double *net_ends_ns;

    /* Of the first scenario. */
    uint64_t unobserved_transfers; /* waited for in net time, but not in gross time */
    double doubtful_polls_ns;      /* what all ranks would gain by the other reading of polls */
};

/* `observer` may be NULL. With no `scenarios` there is one, which is all zero. */
struct replayed *replay_run(struct recording *recording, const struct model *model,
                            const struct scenario *scenarios, size_t scenario_count,
                            const struct replay_observer *observer, struct error *error);
void replayed_destroy(struct replayed *replayed);

/* A rank's end, on each line. */
static inline double *replayed_end_ns(const struct replayed *replayed, size_t scenario, size_t rank)
{
    return replayed->net_ends_ns + (rank * replayed->scenario_count + scenario) * LINE_COUNT;
}

/* From the first start to the last end; NaN if nothing is known of any rank. */
struct replayed_span {
    double start_ns, gross_end_ns, net_end_ns[LINE_COUNT];
};

struct replayed_span replayed_span(const struct replayed *replayed, size_t scenario);

#endif
