/* The clocks that probes and benchmarks read, in ticks. */
#ifndef MPITARE_CORE_BASE_CLOCK_H
#define MPITARE_CORE_BASE_CLOCK_H

#include <stdint.h>

enum clock_source {
    CLOCK_SOURCE_COUNTER,   /* the time-stamp counter, or Arm's virtual counter */
    CLOCK_SOURCE_MONOTONIC, /* clock_gettime; a tick is 1 ns */
};

/* The counter where it ticks at one rate on all cores, else the monotonic clock. */
enum clock_source clock_best_source(void);

/* "tsc", "cntvct" or "monotonic". */
const char *clock_source_name(enum clock_source source);

uint64_t clock_monotonic_ns(void);

static inline uint64_t clock_counter_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return clock_monotonic_ns();
#endif
}

static inline uint64_t clock_ticks(enum clock_source source)
{
    return source == CLOCK_SOURCE_COUNTER ? clock_counter_ticks() : clock_monotonic_ns();
}

/* Waits until all earlier instructions have finished, and starts no later one before. */
static inline void clock_settle(void)
{
#if defined(__x86_64__)
    __asm__ volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#else
    __asm__ volatile("" ::: "memory");
#endif
}

/* Throws away the instructions that the processor has fetched ahead. Not for a leaf function. */
static inline __attribute__((always_inline)) void clock_refetch(void)
{
#if defined(__x86_64__)
    /* By a return to somewhere unexpected, which a shadow stack would not allow. */
    __asm__ volatile("   xor %%eax, %%eax\n"
                     "   rdsspq %%rax\n"
                     "   test %%rax, %%rax\n"
                     "   jnz 3f\n"
                     "   call 2f\n"
                     "1: lfence\n"
                     "   jmp 1b\n"
                     "2: lea 3f(%%rip), %%rax\n"
                     "   mov %%rax, (%%rsp)\n"
                     "   ret\n"
                     "3:" ::
                         : "rax", "cc", "memory");
#else
    clock_settle();
#endif
}

/* Both clocks at one instant. Two marks give the tick rate. */
struct clock_mark {
    uint64_t ticks;
    uint64_t monotonic_ns;
};

struct clock_mark clock_mark_now(enum clock_source source);

/* The rate since `since`. Spins until 2 ms have passed, which makes it good to about 20 ppm. */
double clock_ticks_per_ns(enum clock_source source, struct clock_mark since);

#endif
