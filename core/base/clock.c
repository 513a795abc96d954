#include "core/base/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#if defined(__x86_64__)
#include <cpuid.h>

/* Linux withdraws the counter as a clock source when the cores' counters disagree. */
static bool kernel_trusts_counter(void)
{
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/available_clocksource", "re");
    if (!file)
        return true;
    char sources[256];
    bool listed = !fgets(sources, sizeof sources, file) || strstr(sources, "tsc");
    fclose(file);
    return listed;
}
#endif

enum clock_source clock_best_source(void)
{
#if defined(__x86_64__)
    enum {
        POWER_LEAF = 7,
        INVARIANT_TSC = 1 << 8,
    };
    unsigned eax, ebx, ecx, edx;
    if (__get_cpuid(0x80000000U + POWER_LEAF, &eax, &ebx, &ecx, &edx) && (edx & INVARIANT_TSC) &&
        kernel_trusts_counter())
        return CLOCK_SOURCE_COUNTER;
#elif defined(__aarch64__)
    return CLOCK_SOURCE_COUNTER;
#endif
    return CLOCK_SOURCE_MONOTONIC;
}

const char *clock_source_name(enum clock_source source)
{
    if (source == CLOCK_SOURCE_MONOTONIC)
        return "monotonic";
#if defined(__aarch64__)
    return "cntvct";
#else
    return "tsc";
#endif
}

uint64_t clock_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

struct clock_mark clock_mark_now(enum clock_source source)
{
    /* The tightest of several brackets, in case one is preempted. */
    struct clock_mark best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int attempt = 0; attempt < 8; attempt++) {
        uint64_t before = clock_ticks(source);
        uint64_t monotonic_ns = clock_monotonic_ns();
        uint64_t width = clock_ticks(source) - before;
        if (width < best_width) {
            best_width = width;
            best = (struct clock_mark){before + width / 2, monotonic_ns};
        }
    }
    return best;
}

double clock_ticks_per_ns(enum clock_source source, struct clock_mark since)
{
    if (source == CLOCK_SOURCE_MONOTONIC)
        return 1;
    struct clock_mark now;
    do
        now = clock_mark_now(source);
    while (now.monotonic_ns - since.monotonic_ns < 2000000);
    return (double)(now.ticks - since.ticks) / (double)(now.monotonic_ns - since.monotonic_ns);
}
