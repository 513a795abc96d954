/* What a strategy implements: one file, named in core/base/strategies.def. */
#ifndef MPITARE_MONITOR_STRATEGY_H
#define MPITARE_MONITOR_STRATEGY_H

#include "monitor/engine/call.h"
#include "monitor/output/stream.h"

enum needs {
    NEEDS_TIMES = 1 << 0,
    NEEDS_ARGUMENTS = 1 << 1,
    NEEDS_COMPLETIONS = 1 << 2,
    NEEDS_WEIGHING = 1 << 3, /* its cost varies from call to call, so each probe must be timed */
};

/* One strategy in the stack. Its `configure` sets the second group of fields. */
struct layer {
    const struct strategy *strategy;
    const struct spec_layer *options;
    unsigned place;
    unsigned stack_depth;
    bool watches[FUNCTION_COUNT];

    unsigned needs;
    enum detail detail; /* 0 if it records nothing */
    unsigned begin_flags;
    const struct sink *sink;
};

/* Whether its stream is a view of the calls, from which their probes' cost is to be taken. */
static inline bool layer_times_calls(const struct layer *layer)
{
    return layer->detail && layer->detail <= DETAIL_TRACE;
}

/* One layer in one thread: the first member of the strategy's own state. */
struct lane {
    struct stream stream;
    const struct layer *layer;
    struct thread *thread;
    uint64_t calls_to_skip; /* for a strategy with PATH_SKIP or PATH_SAMPLE */
};

INLINE bool lane_skips(struct lane *lane)
{
    if (!lane->calls_to_skip)
        return false;
    lane->calls_to_skip--;
    return true;
}

enum probe_point {
    PROBE_OPENED,
    PROBE_ENTERING, /* the real call */
    PROBE_LEFT,
    PROBE_CLOSING,
};

/* Every operation is optional. Layers enter outermost first, and leave in reverse. */
struct strategy {
    /* For each thread: zeroed, and a struct lane at the least. With 0 it has only a background. */
    size_t state_bytes;
    enum path hot_path; /* the wrappers that have this probe inlined */
    void (*configure)(struct layer *layer);
    void (*run_background)(const struct layer *layer, bool running);
    void (*attach)(struct lane *lane);
    void (*detach)(struct lane *lane);
    void (*enter)(struct lane *lane, const struct call *call);
    void (*leave)(struct lane *lane, const struct call *call);
    /* Follows `leave` when the probe was timed, with the ticks that it took after the real call. */
    void (*settle)(struct lane *lane, uint64_t after_ticks);

    /* For the one layer that measures all the others, wherever it stands in the stack. */
    void (*adopt)(struct lane *lane); /* in each thread that takes the lane */
    void (*mark)(struct lane *lane, enum probe_point point, const struct call *call);
    void (*mark_run)(struct lane *lane, bool is_start);
};

#define STRATEGY(name, ...) extern const struct strategy name##_strategy;
#include "core/base/strategies.def"
#undef STRATEGY

#endif
