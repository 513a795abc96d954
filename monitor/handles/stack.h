/* The program's call stack at an MPI call. */
#ifndef MPITARE_MONITOR_HANDLES_STACK_H
#define MPITARE_MONITOR_HANDLES_STACK_H

#include "core/base/records.h"
#include "monitor/engine/thread.h"

struct known_stack {
    uintptr_t key; /* stands for all its frames */
    struct call_stack stack;
};

/*
 * Makes up to `depth` frames, from `site` outwards, the thread's `stack`. Returns its key, or after
 * a fault the site. A stack is walked once, and then known again by a few of its words.
 */
uintptr_t stack_find(struct thread *thread, uintptr_t site, unsigned depth);

INLINE bool stack_is_found(const struct thread *thread, uintptr_t site_or_key)
{
    return thread->stack && thread->stack->key == site_or_key;
}

INLINE const struct call_stack *stack_of(const struct thread *thread, uintptr_t site_or_key,
                                         struct call_stack *room)
{
    if (stack_is_found(thread, site_or_key))
        return &thread->stack->stack;
    room->frames[0] = site_or_key;
    room->depth = 1;
    return room;
}

/* The call's operation as a cache knows it: with its whole stack standing in for its site. */
INLINE const struct call_stack *stack_key_call(struct raw_operation *key, struct call_stack *room,
                                               const struct call *call, unsigned depth)
{
    operation_copy(key, &call->operation);
    if (depth > 1 && !stack_is_found(call->thread, key->site))
        key->site = stack_find(call->thread, key->site, depth);
    return stack_of(call->thread, key->site, room);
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
