#include "monitor/handles/walk.h"

#include "monitor/engine/deep_stack.h"
#include "monitor/engine/monitor.h"

#include <dlfcn.h>
#include <unwind.h>

enum {
    OWN_FRAMES = 12,  /* the most that lie between here and the program */
    SAVED_WORDS = 24, /* at a frame's top, where it saves registers: a realigned one pads them */
    DRAP_WORDS = 6,   /* below its frame pointer, where such a frame keeps its caller's rsp */
    ANCHOR_WORDS = 5, /* below the anchor, where its function saves registers */
    POINTER_REGISTERS = 2,
};

/* By DWARF's numbers: rbp, and rbx, which Intel's compilers use in aligned frames. */
static const int pointer_registers[POINTER_REGISTERS] = {6, 3};

/* Opened on demand, as by libc's backtrace(), which does not tell where the frames are. */
static struct {
    __typeof__(_Unwind_Backtrace) *backtrace;
    __typeof__(_Unwind_GetIP) *get_address;
    __typeof__(_Unwind_GetCFA) *get_bottom;
    __typeof__(_Unwind_GetGR) *get_register;
} unwinder;

struct frame {
    const uintptr_t *bottom; /* its stack pointer, which is the top of the frame that it called */
    uintptr_t pointers[POINTER_REGISTERS];
};

struct walk {
    struct call_stack *stack;
    uintptr_t site;
    const uintptr_t *anchor;
    unsigned depth, own_frames;
    bool past_site, checkable;
    struct witness *witnesses;
    size_t witness_count, frame_count;
    struct frame frames[1 + OWN_FRAMES + STACK_MAX_FRAMES]; /* the first is the anchor's */
};

static void open_unwinder(void *unused)
{
    (void)unused;
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW);
    if (!library) {
        monitor_say("warning: call stacks keep only their first frame: %s", dlerror());
        return;
    }
    unwinder.backtrace = (__typeof__(unwinder.backtrace))dlsym(library, "_Unwind_Backtrace");
    unwinder.get_address = (__typeof__(unwinder.get_address))dlsym(library, "_Unwind_GetIP");
    unwinder.get_bottom = (__typeof__(unwinder.get_bottom))dlsym(library, "_Unwind_GetCFA");
    unwinder.get_register = (__typeof__(unwinder.get_register))dlsym(library, "_Unwind_GetGR");
}

static void open_unwinder_deeply(void)
{
    deep_stack_call(open_unwinder, NULL);
}

/* Makes a witness of each word that holds the value, and tells whether there was one. */
READS_ANY_FRAME static bool witness_copies(struct walk *walk, const uintptr_t *bottom,
                                           const uintptr_t *top, ptrdiff_t most_words,
                                           uintptr_t value)
{
    bool found = false;
    for (const uintptr_t *word = top - bottom > most_words ? top - most_words : bottom; word < top;
         word++) {
        if (*word != value)
            continue;
        found = true;
        if (walk->witness_count == WALK_MAX_WITNESSES)
            walk->checkable = false;
        else
            walk->witnesses[walk->witness_count++] = (struct witness){word, value};
    }
    return found;
}

/*
 * A frame with alloca() or an automatic array may start elsewhere the next time, and leave its old
 * return address lying in that array. Such a frame has a frame pointer, which one of the frames
 * that it called has saved: at the latest the first in which that register holds something else.
 */
READS_ANY_FRAME static void witness_frame_pointer(struct walk *walk, size_t which,
                                                  const uintptr_t *top, uintptr_t return_address)
{
    const struct frame *frame = &walk->frames[walk->frame_count - 1];
    uintptr_t value = frame->pointers[which];
    const uintptr_t *pointer = (const uintptr_t *)value;
    if (value % sizeof value || pointer < frame->bottom || pointer > top - 2 ||
        pointer[1] != return_address)
        return;
    bool saved = false;
    for (const struct frame *inner = frame; inner > walk->frames && inner->pointers[which] == value;
         inner--)
        saved |= witness_copies(walk, inner[-1].bottom, inner->bottom, SAVED_WORDS, value);
    walk->checkable &= saved;
    if (pointer != top - 2)
        walk->checkable &= witness_copies(walk, frame->bottom, pointer, DRAP_WORDS, (uintptr_t)top);
}

/* The frame before has ended at `top`. A signal's frame has no return address there. */
static void witness_return(struct walk *walk, struct _Unwind_Context *context, const uintptr_t *top,
                           uintptr_t address)
{
    walk->checkable &= top > walk->frames[walk->frame_count - 1].bottom;
    for (size_t which = 0; walk->checkable && which < POINTER_REGISTERS; which++)
        witness_frame_pointer(walk, which, top, address);
    if (!walk->checkable || !witness_copies(walk, top - 1, top, 1, address)) {
        walk->checkable = false;
        return;
    }
    struct frame *frame = &walk->frames[walk->frame_count++];
    frame->bottom = top;
    for (size_t which = 0; which < POINTER_REGISTERS; which++)
        frame->pointers[which] = unwinder.get_register(context, pointer_registers[which]);
}

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *argument)
{
    struct walk *walk = argument;
    uintptr_t address = unwinder.get_address(context);
    const uintptr_t *bottom = (const uintptr_t *)unwinder.get_bottom(context);
    if (!address)
        return _URC_END_OF_STACK;
    if (walk->past_site)
        walk->stack->frames[walk->stack->depth++] = address;
    else if (++walk->own_frames == OWN_FRAMES)
        return _URC_END_OF_STACK;
    walk->past_site |= address == walk->site;
    if (walk->checkable && (walk->frame_count > 1 || bottom > walk->anchor))
        witness_return(walk, context, bottom, address);
    return walk->stack->depth < walk->depth ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t walk_stack(struct call_stack *stack, uintptr_t site, unsigned depth, const void *anchor,
                  struct witness witnesses[WALK_MAX_WITNESSES])
{
    static pthread_once_t opened = PTHREAD_ONCE_INIT;
    pthread_once(&opened, open_unwinder_deeply);
    stack->frames[0] = site;
    stack->depth = 1;
    struct walk walk = {
        stack,           site, anchor, depth, .checkable = WALK_CAN_CHECK, .witnesses = witnesses,
        .frame_count = 1};
    walk.frames->bottom = walk.anchor - ANCHOR_WORDS;
    if (unwinder.backtrace)
        unwinder.backtrace(take_frame, &walk);
    return walk.checkable ? walk.witness_count : 0;
}
