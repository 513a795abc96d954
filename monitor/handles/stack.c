#include "monitor/handles/stack.h"

#include "core/base/random.h"
#include "monitor/engine/process.h"

#include <execinfo.h>

enum {
    OWN_FRAMES = 7, /* the most that lie between here and the program */
};

uint64_t stack_hash(const struct call_stack *stack)
{
    uint64_t hash = stack->depth;
    for (size_t frame = 0; frame < stack->depth; frame++)
        hash = random_mix(hash + stack->frames[frame]);
    return hash;
}

uintptr_t stack_capture(struct call_stack *stack, uintptr_t site, unsigned depth)
{
    stack->frames[0] = site;
    stack->depth = 1;
    if (depth <= 1)
        return site;
    void *frames[OWN_FRAMES + STACK_MAX_FRAMES];
    int count = backtrace(frames, OWN_FRAMES + (int)depth), at = 0;
    while (at < count && (uintptr_t)frames[at] != site)
        at++;
    while (++at < count && stack->depth < depth)
        stack->frames[stack->depth++] = (uintptr_t)frames[at];
    return stack_hash(stack);
}

void stack_note_modules(const struct call_stack *stack)
{
    for (size_t frame = 0; frame < stack->depth; frame++)
        process_note_address(stack->frames[frame]);
}
