#include "monitor/gauge/cost.h"

#include "monitor/engine/process.h"
#include "monitor/engine/thread.h"

void gauge_write_cost(void)
{
    struct gauge_record sums = {0};
    for (const struct thread *thread = thread_newest(); thread; thread = thread->older) {
        const struct gauge_cost *cost = &thread->gauge_cost;
        if (!cost->calls || !cost->calibrations)
            continue;
        sums.calls += cost->calls;
        /* A process that ends inside a probe has the tool's part taken off, and not yet added. */
        uint64_t own_ticks = (int64_t)thread->weighed_ticks > 0 ? thread->weighed_ticks : 0;
        sums.timed_ticks +=
            own_ticks + cost->empty_milliticks / cost->calibrations * cost->calls / 1000;
        sums.calibrated_ticks += cost->untimed_milliticks / cost->calibrations * cost->calls / 1000;
    }
    if (monitor.gauged)
        process_write(&(struct record){RECORD_GAUGE, .gauge = sums});
}
