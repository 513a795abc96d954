/* The program's call stack at an MPI call. */
#ifndef MPITARE_MONITOR_HANDLES_STACK_H
#define MPITARE_MONITOR_HANDLES_STACK_H

#include "core/base/records.h"
#include "monitor/engine/thread.h"

/* Up to `depth` frames, from `site` outwards. Returns a number that stands for them all. */
uintptr_t stack_capture(struct call_stack *stack, uintptr_t site, unsigned depth);

/* The call's operation as a cache knows it: with its whole stack standing in for its site. */
INLINE void stack_key_call(struct raw_operation *key, struct call_stack *stack,
                           const struct call *call, unsigned depth)
{
    operation_copy(key, &call->operation);
    key->site = stack_capture(stack, key->site, depth);
}

/* The same for one of its parts. */
INLINE void stack_key_part(struct raw_operation *key, const struct raw_operation *call_key,
                           const struct call *call, size_t index)
{
    operation_copy(key, (const struct raw_operation *)call->thread->parts.memory + index);
    key->site = call_key->site;
}

uint64_t stack_hash(const struct call_stack *stack);

/* Makes sure that the load map covers the frames. */
void stack_note_modules(const struct call_stack *stack);

#endif
