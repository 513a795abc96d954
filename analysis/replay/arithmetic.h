/* What the parts of the replay share. */
#ifndef MPITARE_ANALYSIS_REPLAY_ARITHMETIC_H
#define MPITARE_ANALYSIS_REPLAY_ARITHMETIC_H

#include "analysis/recording/call_sites.h"
#include "analysis/replay/replay.h"

enum {
    REMEMBERED_SITES = 256,
};

struct replay {
    const struct model *model;
    const struct scenario *scenarios;
    size_t scenario_count;
    const struct replay_observer *observer;
    const struct replay_observer *entry_observer; /* the first that wants entries */
    struct replayed *result;
    struct caller *net_callers; /* by slot, of joined points: the last in net time */
    size_t caller_capacity;
    double *needed_ns;
    struct remembered_excuses {
        uint64_t keys[REMEMBERED_SITES];
        uint8_t by_scenario[]; /* for each key */
    } * excuses;
    double *after_ns;        /* by stream, scenario and line: the probe of the call under way */
    double *link_free_ns;    /* by rank, scenario and line: a changed network's last arrival */
    double *forced_wait_ns;  /* by stream and scenario: in polls since its last other call */
    double *owed_slowing_ns; /* by stream: not yet taken off its work */
    struct call_sites sites; /* its recording is NULL unless callers are translated */
    bool has_forced_waits, out_of_memory;
};

/* The hot steps are compiled twice: for this one scenario, and for any. */
#define SPECIALIZED static inline __attribute__((always_inline))
static const struct scenario plain_scenario;

/* A point keeps the lines of every scenario. */
#define POINT_LINES(point, scenario) ((point)->kept + (scenario)*LINE_COUNT)

static inline const struct caller *replay_net_caller(const struct replay *replay,
                                                     const struct point *point)
{
    return point->stream == JOINED ? &replay->net_callers[point->slot] : &point->caller;
}

static inline double scenario_slowness(const struct scenario *scenario, uint32_t rank)
{
    return scenario->slowness ? scenario->slowness[rank] : 1;
}

/* Raises each line to that of the edge's cause. */
static inline void edge_raise(const struct edge *edge, size_t scenario, double *lines_ns)
{
    const double *cause_ns = POINT_LINES(edge->cause, scenario);
    if (!edge->runner_up) {
        FOR_EACH_LINE (line)
            lines_ns[line] = later(lines_ns[line], cause_ns[line]);
        return;
    }
    const double *own_ns = POINT_LINES(edge->own, scenario);
    const double *second_ns = POINT_LINES(edge->runner_up, scenario);
    FOR_EACH_LINE (line)
        lines_ns[line] = later(lines_ns[line],
                               own_ns[line] == cause_ns[line] ? second_ns[line] : cause_ns[line]);
}

/* exits.c: sets the step's thread to its net exit, in every scenario, and tells the observers. */
void replay_leave(void *replay, const struct step *step);
void replay_leave_plainly(void *replay, const struct step *step);

/* network.c: a call's large messages, out and in, and what they take on the changed network. */
struct payload {
    double bytes, changed_bytes, latency_ns;
    double changed_ns[2][LINE_COUNT];
};

void network_delay(const struct replay *replay, const struct step *step, size_t scenario,
                   double *needed_ns, struct payload *payload);
void network_finish(const struct replay *replay, const struct step *step, size_t scenario,
                    const double *needed_ns, const struct payload *payload);

#endif
