#include "monitor/engine/monitor.h"

struct delayer {
    struct lane lane;
    uint64_t spin_ticks, period, calls;
};

static void attach(struct lane *lane)
{
    struct delayer *delayer = (struct delayer *)lane;
    delayer->spin_ticks =
        (uint64_t)((double)spec_number(lane->layer->options, "ns") * monitor.ticks_per_ns);
    delayer->period = spec_number(lane->layer->options, "every");
}

static void enter(struct lane *lane, const struct call *call)
{
    struct delayer *delayer = (struct delayer *)lane;
    (void)call;
    if (++delayer->calls < delayer->period)
        return;
    delayer->calls = 0;
    for (uint64_t end = monitor_now() + delayer->spin_ticks; monitor_now() < end;)
        continue;
}

const struct strategy delay_strategy = {
    .state_bytes = sizeof(struct delayer), .attach = attach, .enter = enter};
