#include "perturb/strategies/disturbance.h"

struct delayer {
    struct disturbance disturbance;
    double mean_ticks;
    double (*draw)(uint64_t *random); /* NULL for a fixed delay */
};

static void attach(struct lane *lane)
{
    struct delayer *delayer = (struct delayer *)lane;
    const struct spec_layer *options = lane->layer->options;
    disturbance_attach(&delayer->disturbance);
    delayer->mean_ticks = disturbance_ticks(lane, "ns");
    delayer->draw = spec_has(options, "dist", "uniform")       ? random_uniform
                    : spec_has(options, "dist", "exponential") ? random_exponential
                    : spec_has(options, "dist", "pareto")      ? random_pareto
                                                               : NULL;
}

static void enter(struct lane *lane, const struct call *call)
{
    struct delayer *delayer = (struct delayer *)lane;
    (void)call;
    if (disturbance_is_due(&delayer->disturbance))
        disturbance_spin(delayer->mean_ticks *
                         (delayer->draw ? delayer->draw(&delayer->disturbance.random) : 1));
}

const struct strategy delay_strategy = {
    .state_bytes = sizeof(struct delayer), .hot_path = PATH_SKIP, .attach = attach, .enter = enter};
