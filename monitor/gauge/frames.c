/*
 * A tool that walks the stack would find the monitor's wrapper where it looks for the program. So
 * the inner library stands in front of the unwinders too, and leaves the monitor's frames out.
 */
#include "monitor/gauge/inner.h"

#include "core/base/loaded.h"

#include <execinfo.h>
#include <unwind.h>

#define CALLER __builtin_return_address(0)

enum {
    MOST_OWN_FRAMES = 4,     /* ours, and those of a Fortran wrapper */
    MOST_ASKED_FRAMES = 256, /* a deeper walk loses as many of its last frames as were left out */
};

typedef int backtrace_function(void **frames, int size);

/* libunwind learns the layout of each frame by its own steps, which must not be touched. */
static THREAD_LOCAL bool is_in_backtrace;

static backtrace_function *next_backtrace;
static bool backtrace_is_libcs;

/* Not at first use, which may be in a signal handler. Only libc has the second name. */
__attribute__((constructor)) static void find_backtrace(void)
{
    next_backtrace = (backtrace_function *)loaded_next("backtrace");
    backtrace_is_libcs = (void *)next_backtrace == loaded_next("__backtrace");
}

static bool hides(uintptr_t address)
{
    if (address < inner.monitor_start || address >= inner.monitor_end)
        return false;
    if (inner_slot.expected)
        atomic_store_explicit(&inner.hid_frames, true, memory_order_relaxed);
    return true;
}

struct walk {
    void **frames;
    int count, size; /* the count starts at -1, for our own frame */
    uintptr_t last_address, last_frame;
};

/* The monitor's frame costs the tool a step more, unless it stands for the last one wanted. */
static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    uintptr_t address = _Unwind_GetIP(context), frame = _Unwind_GetCFA(context);
    if (!address || (address == walk->last_address && frame == walk->last_frame))
        return _URC_END_OF_STACK;
    walk->last_address = address;
    walk->last_frame = frame;
    if (hides(address)) {
        if (walk->count + 1 < walk->size || !inner_slot.expected || !inner_slot.site)
            return _URC_NO_REASON;
        address = inner_slot.site;
    }
    if (walk->count >= 0)
        walk->frames[walk->count] = (void *)address;
    return ++walk->count < walk->size ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Inlined, so that exactly one frame of ours lies under the caller's. */
INLINE int filter_backtrace(backtrace_function *next, void **frames, int size)
{
    if (!next || size <= 0)
        return 0;
    void *spare[MOST_ASKED_FRAMES + MOST_OWN_FRAMES];
    void **all = size <= MOST_ASKED_FRAMES ? spare : frames;
    is_in_backtrace = true;
    int found = next(all, all == spare ? size + MOST_OWN_FRAMES : size), count = 0;
    is_in_backtrace = false;
    for (int index = 1; index < found && count < size; index++)
        if (!hides((uintptr_t)all[index]))
            frames[count++] = all[index];
    return count;
}

/* libc's is the compiler's unwinder, which we call in its place, so that the tool pays the same. */
EXPORTED int backtrace(void **frames, int size)
{
    if (!next_backtrace)
        find_backtrace();
    if (!backtrace_is_libcs)
        return filter_backtrace(next_backtrace, frames, size);
    struct walk walk = {frames, .count = -1, .size = size};
    if (size > 0)
        _Unwind_Backtrace(take_frame, &walk);
    return walk.count > 0 ? walk.count : 0;
}

static routine find_once(_Atomic(routine) *known, const char *name, const void *caller)
{
    if (!*known)
        *known = (routine)inner_find_hidden(name, caller);
    return *known;
}

EXPORTED int unw_backtrace(void **frames, int size)
{
    static _Atomic(routine) next;
    return filter_backtrace((backtrace_function *)find_once(&next, __func__, CALLER), frames, size);
}

#ifdef __x86_64__
/* libunwind has each function under two names: for this process only, and for any. */
struct stepper {
    const char *step_name, *get_register_name;
    _Atomic(routine) step, get_register;
};

static int step_past_monitor(struct stepper *stepper, void *cursor, const void *caller)
{
    const int instruction_pointer = 16, unspecified_error = -1;
    int (*step)(void *) = (int (*)(void *))find_once(&stepper->step, stepper->step_name, caller);
    int (*get_register)(void *, int, uintptr_t *) = (int (*)(void *, int, uintptr_t *))find_once(
        &stepper->get_register, stepper->get_register_name, caller);
    if (!step || !get_register)
        return unspecified_error;
    uintptr_t address;
    int result;
    do
        result = step(cursor);
    while (result > 0 && !is_in_backtrace &&
           get_register(cursor, instruction_pointer, &address) == 0 && hides(address));
    return result;
}

EXPORTED int step_locally(void *cursor) __asm__("_ULx86_64_step");
EXPORTED int step_locally(void *cursor)
{
    static struct stepper stepper = {.step_name = "_ULx86_64_step",
                                     .get_register_name = "_ULx86_64_get_reg"};
    return step_past_monitor(&stepper, cursor, CALLER);
}

EXPORTED int step_anywhere(void *cursor) __asm__("_Ux86_64_step");
EXPORTED int step_anywhere(void *cursor)
{
    static struct stepper stepper = {.step_name = "_Ux86_64_step",
                                     .get_register_name = "_Ux86_64_get_reg"};
    return step_past_monitor(&stepper, cursor, CALLER);
}
#endif
