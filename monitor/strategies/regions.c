/* It wraps no MPI call. Its place in the stack has every hook timed, in monitor/regions. */
#include "monitor/strategy.h"

static void configure(struct layer *layer)
{
    layer->needs = NEEDS_WEIGHING;
}

const struct strategy regions_strategy = {.state_bytes = sizeof(struct lane),
                                          .configure = configure};
