/* The program's call stack at an MPI call. */
#ifndef MPITARE_MONITOR_HANDLES_STACK_H
#define MPITARE_MONITOR_HANDLES_STACK_H

#include "core/base/records.h"

/* Up to `depth` frames, from `site` outwards. Returns a number that stands for them all. */
uintptr_t stack_capture(struct call_stack *stack, uintptr_t site, unsigned depth);

uint64_t stack_hash(const struct call_stack *stack);

/* Makes sure that the load map covers the frames. */
void stack_note_modules(const struct call_stack *stack);

#endif
