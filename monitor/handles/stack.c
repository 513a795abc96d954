#include "monitor/handles/stack.h"

#include "core/base/map.h"
#include "core/base/random.h"
#include "monitor/engine/process.h"
#include "monitor/handles/walk.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_WALKS = 4096, /* that a thread remembers; then it starts afresh */
    MOST_ALIKE = 32,   /* with one site and one stack pointer */
};

struct remembered_walk {
    struct remembered_walk *next; /* of those alike, the last used first */
    size_t witness_count;
    struct known_stack *known; /* after the witnesses */
    struct witness witnesses[];
};

struct stack_memory {
    struct map walks;
    size_t count;
    struct known_stack last;
    struct witness witnesses[WALK_MAX_WITNESSES];
};

uint64_t stack_hash(const struct call_stack *stack)
{
    uint64_t hash = stack->depth;
    for (size_t frame = 0; frame < stack->depth; frame++)
        hash = random_mix(hash + stack->frames[frame]);
    return hash;
}

static void forget(void *walks)
{
    for (struct remembered_walk *walk = walks, *next; walk; walk = next) {
        next = walk->next;
        free(walk);
    }
}

/* With no memory for it, the stack is walked again the next time. */
static void remember(struct stack_memory *memory, struct map_key key, size_t witness_count)
{
    if (memory->count++ == MOST_WALKS) {
        map_clear(&memory->walks, forget);
        memory->count = 1;
    }
    size_t witness_bytes = witness_count * sizeof(struct witness);
    struct map_entry *alike = map_place(&memory->walks, key);
    struct remembered_walk *walk =
        alike ? malloc(sizeof *walk + witness_bytes + sizeof *walk->known) : NULL;
    if (!walk)
        return;
    *walk = (struct remembered_walk){alike->value, witness_count,
                                     (struct known_stack *)(walk->witnesses + witness_count)};
    memcpy(walk->witnesses, memory->witnesses, witness_bytes);
    *walk->known = memory->last;
    map_fill(&memory->walks, alike, walk);
    for (size_t count = 1; walk->next && count < MOST_ALIKE; count++)
        walk = walk->next;
    forget(walk->next);
    walk->next = NULL;
}

static __attribute__((noinline)) uintptr_t walk_anew(struct thread *thread, uintptr_t site,
                                                     unsigned depth, const void *anchor)
{
    thread_stall(thread);
    if (!thread->stacks && !(thread->stacks = calloc(1, sizeof *thread->stacks))) {
        monitor_fault("out of memory for call stacks");
        return site;
    }
    struct stack_memory *memory = thread->stacks;
    size_t witness_count = walk_stack(&memory->last.stack, site, depth, anchor, memory->witnesses);
    memory->last.key = stack_hash(&memory->last.stack);
    if (witness_count)
        remember(memory, (struct map_key){site, (uintptr_t)anchor, depth}, witness_count);
    thread->stack = &memory->last;
    return memory->last.key;
}

READS_ANY_FRAME static inline bool still_holds(const struct remembered_walk *walk)
{
    const struct witness *witness = walk->witnesses, *end = witness + walk->witness_count;
    while (witness < end && *witness->address == witness->value)
        witness++;
    return witness == end;
}

READS_ANY_FRAME __attribute__((noinline)) uintptr_t stack_find(struct thread *thread,
                                                               uintptr_t site, unsigned depth)
{
    const void *anchor = __builtin_frame_address(0);
    WALK_SAVE_REGISTERS();
    struct map_entry *alike =
        thread->stacks
            ? map_find(&thread->stacks->walks, (struct map_key){site, (uintptr_t)anchor, depth})
            : NULL;
    struct remembered_walk *before = NULL;
    for (struct remembered_walk *walk = alike ? alike->value : NULL; walk; walk = walk->next) {
        if (!still_holds(walk)) {
            before = walk;
            continue;
        }
        if (before) {
            before->next = walk->next;
            walk->next = alike->value;
            alike->value = walk;
        }
        thread->stack = walk->known;
        return walk->known->key;
    }
    uintptr_t key = walk_anew(thread, site, depth, anchor);
    /* Not a jump, which would give up this frame. */
    WALK_SAVE_REGISTERS();
    return key;
}

void stack_note_modules(const struct call_stack *stack)
{
    for (size_t frame = 0; frame < stack->depth; frame++)
        process_note_address(stack->frames[frame]);
}
