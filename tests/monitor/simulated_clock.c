/*
 * Linked into a program, this gives each thread a monotonic clock that moves only when the thread
 * reads it or sleeps. Times under clock=monotonic are then the same on any machine, at any load.
 */
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default"), no_instrument_function))

enum {
    READ_NS = 1000,
};

static _Thread_local uint64_t now_ns = 1000000000;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
EXPORT int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, time);
    now_ns += READ_NS;
    *time = (struct timespec){(time_t)(now_ns / 1000000000), (long)(now_ns % 1000000000)};
    return 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
EXPORT int usleep(useconds_t duration_us)
{
    now_ns += (uint64_t)duration_us * 1000;
    return 0;
}
