/* With nothing to do, each call is one jump on its way to MPI. */
#include "monitor/strategy.h"

const struct strategy null_strategy = {.state_bytes = sizeof(struct lane)};
