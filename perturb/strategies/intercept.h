/*
 * The calls whose outcomes chance decides, for order to note and replay to force. They are caught
 * beneath every probe, which therefore sees the program's own arguments; other calls cost nothing.
 */
#ifndef MPITARE_PERTURB_STRATEGIES_INTERCEPT_H
#define MPITARE_PERTURB_STRATEGIES_INTERCEPT_H

#include "monitor/engine/probe.h"

#pragma GCC visibility push(hidden)
extern routine intercept_next[FUNCTION_COUNT];

/* Before MPI starts. It may be called twice. */
void intercept_install(void);

/* Outcomes have one order only if one thread makes them. False in any other thread. */
bool intercept_owns(enum function function);

uint64_t intercept_wildcards_posted(void);

/* From completions.c. */
void intercept_install_completions(void);
int intercept_wait(enum function function, MPI_Request *request, MPI_Status *status);
#pragma GCC visibility pop

#define NEXT(name) ((__typeof__(&PMPI_##name))intercept_next[FUNCTION_##name])
#define INTERCEPT(name, ours)                                                                      \
    (dispatch_next[FUNCTION_##name] = (routine)(__typeof__(&PMPI_##name)){ours})

#endif
