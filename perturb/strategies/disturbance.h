/* What the deliberate disturbances share: whom they strike, how often, and their random numbers. */
#ifndef MPITARE_PERTURB_STRATEGIES_DISTURBANCE_H
#define MPITARE_PERTURB_STRATEGIES_DISTURBANCE_H

#include "core/base/random.h"
#include "monitor/engine/monitor.h"

/* The first member of such a strategy's state. */
struct disturbance {
    struct lane lane;
    bool is_chosen; /* this rank */
    uint64_t period;
    uint64_t random;
};

/* Reads the options ranks, seed and every. */
static inline void disturbance_attach(struct disturbance *disturbance)
{
    const struct layer *layer = disturbance->lane.layer;
    disturbance->is_chosen = spec_has_rank(layer->options, "ranks", (uint64_t)monitor.rank);
    disturbance->period = spec_number(layer->options, "every");
    disturbance->lane.calls_to_skip = disturbance->is_chosen ? disturbance->period - 1 : UINT64_MAX;
    disturbance->random = random_mix(spec_number(layer->options, "seed") + layer->place) ^
                          random_mix((uint64_t)monitor.rank + 1);
}

static inline bool disturbance_is_due(struct disturbance *disturbance)
{
    if (lane_skips(&disturbance->lane))
        return false;
    disturbance->lane.calls_to_skip = disturbance->period - 1;
    return true;
}

static inline double disturbance_ticks(const struct lane *lane, const char *key)
{
    return (double)spec_number(lane->layer->options, key) * monitor.ticks_per_ns;
}

static inline void disturbance_spin(double ticks)
{
    for (uint64_t end = monitor_now() + (uint64_t)ticks; monitor_now() < end;)
        continue;
}

#endif
