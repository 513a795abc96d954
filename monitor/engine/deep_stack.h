/* A program's thread may have as little as 16 KiB of stack, and PAPI or zstd alone needs more. */
#ifndef MPITARE_MONITOR_ENGINE_DEEP_STACK_H
#define MPITARE_MONITOR_ENGINE_DEEP_STACK_H

/* Calls `work` in this thread, on a stack of the monitor's own if the thread's is nearly used up.
 */
void deep_stack_call(void (*work)(void *), void *argument);

#endif
