#include "monitor/engine/deep_stack.h"

#include "monitor/engine/monitor.h"

#include <sys/mman.h>
#include <ucontext.h>

enum {
    ENOUGH_BYTES = 64 << 10, /* the deepest work seen took 14 KiB */
    OWN_BYTES = 256 << 10,
};

struct extent {
    uintptr_t low, high;
};

struct own_stack {
    char bytes[OWN_BYTES];
    ucontext_t caller, callee;
    void (*work)(void *);
    void *argument;
};

static THREAD_LOCAL struct extent thread_stack;
static THREAD_LOCAL struct own_stack *in_use;

static struct extent find_thread_stack(void)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size_bytes = 1;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size_bytes);
        pthread_attr_destroy(&attributes);
    }
    return (struct extent){(uintptr_t)low, (uintptr_t)low + size_bytes};
}

/* Outside the thread's stack, this is a coroutine's, whose size nobody tells. */
static bool has_room(void)
{
    if (!thread_stack.high)
        thread_stack = find_thread_stack();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return in_use || (here > thread_stack.low + ENOUGH_BYTES && here < thread_stack.high);
}

static void do_work(void)
{
    in_use->work(in_use->argument);
}

/* The program's signal handlers are not to find themselves on a stack that it does not know. */
static void switch_to(struct own_stack *stack)
{
    getcontext(&stack->callee);
    stack->callee.uc_stack = (stack_t){.ss_sp = stack->bytes, .ss_size = sizeof stack->bytes};
    stack->callee.uc_link = &stack->caller;
    sigfillset(&stack->callee.uc_sigmask);
    makecontext(&stack->callee, do_work, 0);
    swapcontext(&stack->caller, &stack->callee);
}

void deep_stack_call(void (*work)(void *), void *argument)
{
    struct own_stack *stack = has_room() ? MAP_FAILED
                                         : mmap(NULL, sizeof *stack, PROT_READ | PROT_WRITE,
                                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) {
        work(argument);
        return;
    }
    stack->work = work;
    stack->argument = argument;
    in_use = stack;
    switch_to(stack);
    in_use = NULL;
    munmap(stack, sizeof *stack);
}
