#include "monitor/strategies/count.h"

static void configure(struct layer *layer)
{
    layer->detail = DETAIL_COUNT;
    layer->sink = &tally_sink;
}

static void leave(struct lane *lane, const struct call *call)
{
    struct tallier *tallier = (struct tallier *)lane;
    tally_count(tallier, tally_function_row(tallier, call->operation.function), call);
}

const struct strategy count_strategy = {
    .state_bytes = sizeof(struct tallier),
    .hot_path = PATH_COUNT,
    .configure = configure,
    .leave = leave,
    .settle = tally_settle,
};
