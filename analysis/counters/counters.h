/* A recording's event counts, with the probes' own taken off. See docs/recording.md. */
#ifndef MPITARE_ANALYSIS_COUNTERS_COUNTERS_H
#define MPITARE_ANALYSIS_COUNTERS_COUNTERS_H

#include "analysis/recording/recording.h"
#include "core/base/counts.h"
#include "core/base/estimate.h"

#include <stdbool.h>
#include <stddef.h>

/* Summed over ranks and threads. */
struct counted_event {
    char name[132];
    bool is_counted;                             /* by every thread; else the rest means nothing */
    double gross[SHARE_COUNT];                   /* as read */
    struct estimate net[SHARE_COUNT];            /* the probe's share gains what the others lose */
    struct estimate probe_per_call[SHARE_COUNT]; /* as calibrated, in each share */
};

struct counters {
    size_t event_count; /* 0 if the recording has no counters */
    struct counted_event events[COUNTERS_MAX_EVENTS];
    uint64_t calls, messages, bytes_sent;
    uint64_t sizes[SIZE_BINS];
};

/* Reads them from the same folder as a recording that is open. */
int counters_read(const struct recording *opened, struct counters *counters, struct error *error);

/* All shares together; NaN unless it was counted. */
double counters_gross(const struct counted_event *event);

/* What a program asks of a network, whatever machine it ran on. */
struct character {
    bool in_instructions; /* else work is CPU nanoseconds on the recording's machine */
    struct estimate work_per_message, work_per_byte;
    struct estimate latency_ns, bandwidth_bytes_per_s;
};

/*
 * The network that keeps communication to `share` (0 to 1) of the run, with half of that each for
 * latency and bandwidth and none of it overlapped. The processor does `instructions_per_s`, or for
 * CPU time is `speedup` times as fast as the recording's. False with no such event, or no message.
 */
bool counters_characterise(const struct counters *counters, double instructions_per_s,
                           double speedup, double share, struct character *character);

#endif
