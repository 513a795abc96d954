/* What the counters strategy records. An event's counts are in its own unit. */
#ifndef MPITARE_CORE_BASE_COUNTS_H
#define MPITARE_CORE_BASE_COUNTS_H

#include <stdint.h>

#define EVENT_INSTRUCTIONS "PAPI_TOT_INS"
#define EVENT_CPU_NS "perf::TASK-CLOCK"

enum {
    COUNTERS_MAX_EVENTS = 8,
    SIZE_BINS = 40,
};

/* Counters are read on entering and leaving both the probe and the real call. */
enum share {
    SHARE_PROGRAM, /* from the last probe's end to this one's start */
    SHARE_MPI,
    SHARE_PROBE,
    SHARE_COUNT,
};

/* Updated in place. A message is a send, a put, or a contribution to a collective. */
struct event_counts {
    uint64_t calls, messages, bytes_sent;
    uint64_t counts[SHARE_COUNT][COUNTERS_MAX_EVENTS];
    uint64_t sizes[SIZE_BINS]; /* bin k: messages of k significant bits; the last takes the rest */
};

#endif
