/* The state of the monitor in this process. */
#ifndef MPITARE_MONITOR_ENGINE_MONITOR_H
#define MPITARE_MONITOR_ENGINE_MONITOR_H

#include "core/base/clock.h"
#include "monitor/strategy.h"

#include <pthread.h>
#include <signal.h>

enum phase {
    PHASE_WAITING, /* for MPI to start */
    PHASE_RUNNING,
    PHASE_OVER,
};

struct monitor {
    _Atomic uint32_t epoch; /* moves on whenever a handle may have changed its meaning */
    _Atomic(enum phase) phase;
    _Atomic bool recording; /* running, and neither paused nor faulted */
    bool weighed;           /* every probe is timed, where a calibration could not tell its cost */
    bool gauged;
    _Atomic bool has_errand;  /* for the next recorded call: see monitor_owe */
    _Atomic bool has_hooks;   /* some thread tracks its regions */
    _Atomic bool has_fortran; /* a Fortran routine has been called */
    bool is_mixed;            /* some rank has another monitor, so sinks may not act together */
    bool has_probes;          /* some layer acts on entry or exit */
    bool is_threaded;         /* the program may call MPI from several threads at once */
    bool bypasses_c;          /* its Fortran binding started MPI without calling the C function */
    bool calibrates_fortran; /* the program started MPI from there, so it mostly calls from there */
    bool is_finalizing;      /* the end is an orderly one, so MPI may still be called */
    unsigned needs;          /* of all layers */
    enum path path;
    enum clock_source clock;
    double ticks_per_ns;
    uint64_t start_ticks;
    int rank, world_size;
    const struct spec *spec;
    char folder[PATH_MAX]; /* of the recording */
    const char *stage;     /* folder, or NULL */
    size_t layer_count;
    struct layer layers[SPEC_MAX_LAYERS];
    bool watches[FUNCTION_COUNT]; /* by any layer */
    struct layer laneless;        /* it stands in no call's way, so the others' probes stay lone */
};

extern __attribute__((visibility("hidden"))) struct monitor monitor;

/* Sets up the layers that a spec asks for. */
int monitor_configure(const struct spec *spec, struct error *error);

/* Each of these starts or stops the layers' background work to match. */
void monitor_set_phase(enum phase phase);
void monitor_set_paused(bool paused);
void monitor_set_closed(bool closed); /* the program's sessions are, and it may open MPI again */

/*
 * Counts as tare what the monitor took from the program outside any probe. The next recorded call
 * takes the general path, adds the debt to the time before it, and moves any staged data.
 */
void monitor_owe(uint64_t ticks);
uint64_t monitor_take_debt(void);

/* From now on calls take the general path, the only one that tells a tracker of them. */
void monitor_expect_hooks(void);

void monitor_expect_fortran(void);

/* Stops recording for good, marks the run incomplete, and warns the first time. */
void monitor_fault(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool monitor_faulted(void);

/* While MPI starts, a warning is held back, so that one rank can speak for all. */
void monitor_release_warning(bool print);

void monitor_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory, or NULL after a fault. */
void *monitor_allocate(size_t size_bytes);

/*
 * A program's handler may call exit, MPI_Abort or MPI_Finalize, which close the recording. So its
 * signals wait while this thread holds a file's lock, or has a stream between two chunks.
 */
void monitor_hold_signals(sigset_t *former);
void monitor_release_signals(const sigset_t *former);

/* A thread of this name that takes none of the program's signals. False after a fault. */
#define MONITOR_THREAD_NAME "mpitare-monitor"
bool monitor_spawn(pthread_t *thread, void *(*work)(void *), void *argument);

INLINE uint64_t monitor_now(void)
{
    return clock_ticks(monitor.clock);
}

INLINE uint64_t ticks_between(uint64_t earlier, uint64_t later)
{
    return later > earlier ? later - earlier : 0;
}

INLINE uint32_t monitor_epoch(void)
{
    return atomic_load_explicit(&monitor.epoch, memory_order_relaxed);
}

#endif
