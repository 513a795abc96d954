/* What the monitor keeps for each thread. A thread that ends passes it on to the next new one. */
#ifndef MPITARE_MONITOR_ENGINE_THREAD_H
#define MPITARE_MONITOR_ENGINE_THREAD_H

#include "monitor/engine/monitor.h"
#include "monitor/gauge/cost.h"

/* Room that grows to the largest need so far. */
struct scratch {
    void *memory;
    size_t size_bytes;
};

struct thread {
    uint64_t stalled_ticks; /* when this probe left its fast path, or 0 */
    struct scratch handles, statuses, parts;
    MPI_Status status;
    MPI_Fint fortran_error; /* for a call that leaves ierror out */
    enum function function; /* of the latest call on the general path */
    size_t lane_count;
    struct lane *lanes[SPEC_MAX_LAYERS];
    struct lane *marked; /* the one whose strategy has `mark`, or NULL */
    struct gauge_slot *gauge;
    struct gauge_cost gauge_cost;
    uint64_t weighed_ticks;   /* of its probes, less a gauged tool's part */
    uint64_t steered_ticks;   /* that replay waited, in this call, before a gauged tool got it */
    uint32_t number;          /* of its streams */
    _Atomic pid_t task;       /* the kernel's number for the thread that last took it */
    struct tracker *tracker;  /* of its regions, while it is in a call */
    struct step_record hooks; /* all so far, up to its latest call */
    double outside_ticks;     /* of a probe: the calibrated part outside its timestamps */
    struct stack_memory *stacks;
    const struct known_stack *stack; /* the last that was found, or NULL */
    bool is_rehearsal;
    struct thread *rehearsal; /* a twin that records into nothing, for calibration */
    _Atomic bool in_use;
    struct thread *older;
    _Alignas(256) unsigned char first_lane[]; /* in place, to spare the hot path a load */
};

struct current_thread {
    struct thread *idle; /* NULL inside an MPI call, and before the first */
    struct thread *self;
    uintptr_t passed_site;           /* from a hot wrapper that hands its call to the general one */
    struct fortran_routine *fortran; /* the latest hot one that was called, and from where */
    uintptr_t fortran_site;
    bool attached; /* or tried to */
};

extern __attribute__((visibility("hidden"))) THREAD_LOCAL struct current_thread current_thread;

/* Sets current_thread.self, which stays NULL after a fault. */
void thread_attach(void);

/* Tells this thread's marked lane that the run starts or ends. */
void thread_mark_run(bool is_start);

/* Adds the time since `since_ticks` to the probe of the call that has just been closed. */
void thread_charge(const struct call *call, uint64_t since_ticks);

/* All threads so far, newest first. The list only grows. */
struct thread *thread_newest(void);

/* Writes out and seals a thread's streams. */
void thread_finish(struct thread *thread);

bool scratch_grow(struct scratch *scratch, size_t size_bytes);

/* False after a fault. The contents are kept. */
INLINE bool scratch_reserve(struct scratch *scratch, size_t size_bytes)
{
    return LIKELY(size_bytes <= scratch->size_bytes) || scratch_grow(scratch, size_bytes);
}

/* Says that this probe is doing more than its calibration covers, and must be timed. */
INLINE void thread_stall(struct thread *thread)
{
    if (!thread->stalled_ticks)
        thread->stalled_ticks = monitor_now();
}

#endif
