/*
 * One thread's samples, which the kernel takes on a timer and leaves in shared memory
 * (perf_event_open). No signal is sent, so no system call is interrupted.
 */
#ifndef MPITARE_MONITOR_STRATEGIES_SAMPLE_BUFFER_H
#define MPITARE_MONITOR_STRATEGIES_SAMPLE_BUFFER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    SAMPLE_BUFFER_MS = 500, /* it has room for at least this long */
};

struct sample_buffer {
    int descriptor;
    struct perf_event_mmap_page *page;
    size_t mapped_bytes;
    uint64_t lost; /* samples that found no room, or that the kernel withheld */
};

struct kernel_sample {
    uint64_t address, time_ns; /* on the kernel's monotonic clock */
};

/* It opens stopped. Returns 0 or an errno. The period is of the thread's time on a core. */
int sample_buffer_open(struct sample_buffer *buffer, pid_t task, uint64_t period_ns);
void sample_buffer_close(struct sample_buffer *buffer);

/* The rest of a period is kept for the next start. */
void sample_buffer_run(const struct sample_buffer *buffer, bool running);

/* False if there is none. Time in the kernel gives no samples. */
bool sample_buffer_take(struct sample_buffer *buffer, struct kernel_sample *sample);

/* The thread's time on a core while the buffer ran, the kernel's included. */
uint64_t sample_buffer_watched_ns(const struct sample_buffer *buffer);

struct sample_cost {
    uint64_t ns, error_ns;   /* the median, and half the quartiles' distance; 0 if none was seen */
    int64_t clock_offset_ns; /* of this process's monotonic clock, as in a time namespace */
};

/* Times the gaps that samples leave in a loop of the calling thread. Returns 0 or an errno. */
int sample_cost_measure(struct sample_cost *cost);

#endif
