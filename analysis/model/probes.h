/* What a probe costs beyond its timestamps, and how that grows as the caches go cold. */
#ifndef MPITARE_ANALYSIS_MODEL_PROBES_H
#define MPITARE_ANALYSIS_MODEL_PROBES_H

#include "analysis/match/step.h"
#include "analysis/model/constants.h"
#include "core/base/estimate.h"

/* A time is carried three times over: the estimate, and the ends of its interval. */
enum line {
    LINE_LOW,
    LINE_BEST,
    LINE_HIGH,
    LINE_COUNT,
};

/* At -O2 compilers keep such short loops, and the replay is mostly made of them. */
#define FOR_EACH_LINE(each)                                                                        \
    _Pragma("GCC unroll 3") for (enum line(each) = LINE_LOW; (each) < LINE_COUNT; (each)++)

/* From 0 to 1: how far a probe has gone from its warm cost to its cold one, after such a gap. */
static inline double coldness_after(double gap_ns, enum line line)
{
    double cooling_ns = line == LINE_HIGH ? FASTEST_COOLING_NS : USUAL_COOLING_NS;
    return line == LINE_LOW ? 0 : earlier(later(gap_ns, 0) * (1 / cooling_ns), 1);
}

static inline double cooled_ns(double warm_ns, double cold_ns, double coldness)
{
    return warm_ns + coldness * (cold_ns - warm_ns);
}

/* What a monitor costs beyond what its probes time or calibrate. */
struct slowing {
    struct estimate share;   /* of the probes and hooks; the replay takes its value off the work */
    double call_ns, cold_ns; /* at most so much more: in any call, and where the probe is cold */
};

/* What the interval's ends add to the net time for a call's probes. */
static inline void probes_allowance(const struct call *call, double work_ns,
                                    const struct slowing *slowing, double *lines_ns)
{
    const struct estimate *share = &slowing->share;
    double probes_ns = call_before_ns(call) + call_after_ns(call);
    double more_ns = call->error_ns + (share->high - share->value) * probes_ns +
                     earlier(slowing->call_ns * (double)call->count, probes_ns);
    if (probes_ns > 0 && !call_polls_in_vain(call))
        more_ns += coldness_after(work_ns, LINE_BEST) * slowing->cold_ns;
    lines_ns[LINE_LOW] = -more_ns;
    lines_ns[LINE_BEST] = 0;
    lines_ns[LINE_HIGH] =
        earlier(call->error_ns + (share->value - share->low) * probes_ns, probes_ns);
}

/* The same for a step's hooks. */
static inline void hooks_allowance(const struct hooks *hooks, const struct rank_info *rank,
                                   struct estimate slowing, double *lines_ns)
{
    lines_ns[LINE_LOW] = -(rank->hooks_error_share + slowing.high - slowing.value) * hooks->tare_ns;
    lines_ns[LINE_BEST] = 0;
    lines_ns[LINE_HIGH] =
        earlier(rank->hooks_error_share + slowing.value - slowing.low, 1) * hooks->tare_ns;
}

#endif
