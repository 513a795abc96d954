/* One walk of the stack by the compiler's unwinder, and how to tell that it would go the same. */
#ifndef MPITARE_MONITOR_HANDLES_WALK_H
#define MPITARE_MONITOR_HANDLES_WALK_H

#include "core/base/records.h"

#include <stdbool.h>

/* Only x86-64's frames are understood. Elsewhere each call is walked. */
#ifdef __x86_64__
#define WALK_CAN_CHECK true
#define WALK_SAVE_REGISTERS() __asm__ volatile("" ::: "rbx", "memory")
#else
#define WALK_CAN_CHECK false
#define WALK_SAVE_REGISTERS() ((void)0)
#endif

/* Other functions' frames have red zones under AddressSanitizer. */
#define READS_ANY_FRAME __attribute__((no_sanitize_address))

enum {
    WALK_MAX_WITNESSES = 6 * STACK_MAX_FRAMES,
};

/*
 * Words of the stack that decided the walk: return addresses, and the saved frame pointers of
 * frames whose size may vary. Innermost first: while those before it hold, each is in a live frame.
 */
struct witness {
    const uintptr_t *address;
    uintptr_t value;
};

/*
 * Gives up to `depth` frames, from `site` outwards. `anchor` is the frame address of a caller that
 * has used WALK_SAVE_REGISTERS. Returns the number of witnesses, or 0 if the walk cannot be checked
 * by any.
 */
size_t walk_stack(struct call_stack *stack, uintptr_t site, unsigned depth, const void *anchor,
                  struct witness witnesses[WALK_MAX_WITNESSES]);

#endif
