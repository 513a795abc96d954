/* What a collective must leave behind, however it is done. The root is rank 0. */
#ifndef MPITARE_BENCH_OPERATIONS_COLLECTIVES_H
#define MPITARE_BENCH_OPERATIONS_COLLECTIVES_H

#include "bench/task.h"

bool collective_broadcast(struct task *task); /* in `send` */
bool collective_reduced(struct task *task);
bool collective_reduced_everywhere(struct task *task);
bool collective_gathered(struct task *task);
bool collective_transposed(struct task *task);

#endif
