/* Finding the message sizes at which a time jumps, as where MPI switches protocol. No MPI. */
#ifndef MPITARE_BENCH_JUMPS_H
#define MPITARE_BENCH_JUMPS_H

#include <stdbool.h>

typedef double jumps_timer(int size_bytes, void *context);

/*
 * Bisects between two sizes, always into the half that strays more from the other. If it ends at a
 * step of at least 15% that shows again on three more tries, `below` and `above` close around it.
 */
bool jumps_find(int *below_bytes, int *above_bytes, jumps_timer *time_ns, void *context);

#endif
