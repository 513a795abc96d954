/*
 * The steps of a wrapper with the probe of one strategy, HOT_PATH, inlined. The address of `call`
 * never escapes, so it dissolves into registers and constants.
 */
#ifndef MPITARE_MONITOR_WRAPPERS_HOT_STEPS_H
#define MPITARE_MONITOR_WRAPPERS_HOT_STEPS_H

#include "monitor/engine/probe.h"
#include "monitor/gauge/slot.h"
#include "monitor/handles/stack.h"
#include "monitor/strategies/count.h"
#include "monitor/strategies/profile.h"
#include "monitor/strategies/sample.h"
#include "monitor/strategies/trace.h"
#include "monitor/wrappers/fortran.h"

#define HOT_TRACES (HOT_PATH == PATH_TRACE || HOT_PATH == PATH_STACKS || HOT_PATH == PATH_GAUGED)

/* False if the call is one for the general path, as a thread's first is. */
INLINE bool call_open(struct call *call, enum function function, enum binding binding,
                      uintptr_t site, uintptr_t first_argument)
{
    struct thread *thread = current_thread.idle;
    if (UNLIKELY(!thread) ||
        (HOT_PATH == PATH_SKIP && !lane_skips((struct lane *)thread->first_lane)) ||
        (HOT_PATH == PATH_SAMPLE &&
         UNLIKELY(!sample_try_enter((struct sampler *)thread->first_lane, function))))
        return false;
    call_start(call, function, binding, site);
    call->thread = thread;
    call->first_argument = first_argument;
    call->needs = HOT_TRACES ? TRACE_NEEDS : HOT_PATH == PATH_PROFILE ? PROFILE_NEEDS : 0;
    return true;
}

/* Where the bindings differ, the routine says which it is. */
INLINE bool call_open_fortran(struct call *call, enum function function)
{
    call->fortran = current_thread.fortran;
    return call_open(call, function, BINDING_FORTRAN, current_thread.fortran_site, 0);
}

/* In mpi_f08, ierror is optional. */
INLINE void *call_error_place(const struct call *call, void *given)
{
    return given ? given : &call->thread->fortran_error;
}

INLINE struct cache_entry *call_find(const struct call *call)
{
    void *lane = call->thread->first_lane;
    return HOT_TRACES ? trace_find(lane, &call->operation) : profile_find(lane, &call->operation);
}

INLINE bool call_commit_gauged(const struct call *call, struct cache_entry *entry)
{
    struct thread *thread = call->thread;
    struct tracer *tracer = (struct tracer *)thread->first_lane;
    struct stream *stream = &tracer->lane.stream;
    uint64_t enter_ticks, leave_ticks;
    if (UNLIKELY(!gauge_collect(thread->gauge, &enter_ticks, &leave_ticks)))
        return false;
    uint64_t before_ticks = ticks_between(thread->gauge->begin_ticks, enter_ticks);
    uint64_t after_ticks = ticks_between(leave_ticks, call->leave_ticks);
    thread->gauge_cost.calls++;
    thread->gauge_cost.tool_ticks += before_ticks + after_ticks;
    stream->cursor = encode_number(stream->cursor, TAG_BEFORE, before_ticks);
    trace_commit(tracer, entry, enter_ticks, leave_ticks);
    stream->cursor = encode_number(stream->cursor, TAG_AFTER, after_ticks);
    return true;
}

INLINE bool call_commit(const struct call *call, struct cache_entry *entry)
{
    if (HOT_PATH == PATH_GAUGED)
        return call_commit_gauged(call, entry);
    if (HOT_PATH == PATH_PROFILE)
        return profile_commit((struct profiler *)call->thread->first_lane, entry, &call->operation,
                              call->leave_ticks - call->enter_ticks);
    trace_commit((struct tracer *)call->thread->first_lane, entry, call->enter_ticks,
                 call->leave_ticks);
    return true;
}

INLINE void call_enter(struct call *call)
{
    current_thread.idle = NULL;
    if (HOT_PATH == PATH_GAUGED) {
        struct gauge_slot *gauge = call->thread->gauge;
        gauge_expect(gauge, call->operation.function, call->first_argument,
                     call->binding == BINDING_C ? call->operation.site : 0, CLOCK_SOURCE_COUNTER);
        gauge->begin_ticks = clock_counter_ticks();
    } else if (call->needs & NEEDS_TIMES) {
        call->enter_ticks = clock_counter_ticks();
    }
}

INLINE void call_stop_clock(struct call *call)
{
    if (HOT_PATH == PATH_GAUGED)
        call->leave_ticks = gauge_end(call->thread->gauge, CLOCK_SOURCE_COUNTER);
    else
        call->leave_ticks = clock_counter_ticks();
}

INLINE void call_leave(struct call *call, int code)
{
    if (call->needs & NEEDS_TIMES) {
        call_stop_clock(call);
        probe_note_code(call, code);
    }
    if (HOT_PATH == PATH_STACKS)
        call->operation.site =
            stack_find(call->thread, call->operation.site, monitor.layers->stack_depth);
}

INLINE void call_add_part(struct call *call, const struct raw_operation *part)
{
    call->part_count++;
    if (HOT_TRACES)
        trace_part((struct tracer *)call->thread->first_lane, part, call->code);
    else
        profile_part((struct profiler *)call->thread->first_lane, part);
}

INLINE bool call_try_fast_path(const struct call *call)
{
    void *lane = call->thread->first_lane;
    if (call->part_count && (call->part_count > PROBE_UNTIMED_PARTS || call->thread->stalled_ticks))
        return false;
    if (HOT_PATH == PATH_STACKS && UNLIKELY(call->thread->stalled_ticks))
        return false;
    if (HOT_PATH == PATH_SAMPLE)
        sample_leave(lane);
    if (HOT_PATH == PATH_SKIP || HOT_PATH == PATH_SAMPLE)
        return true;
    if (HOT_PATH == PATH_COUNT)
        return count_try(lane, call->operation.function);
    struct cache_entry *entry = call_find(call);
    return LIKELY(entry) && call_commit(call, entry);
}

INLINE void call_close(struct call *call)
{
    if (LIKELY(!call->failed && call_try_fast_path(call))) {
        current_thread.idle = call->thread;
        return;
    }
    struct raw_operation copy;
    operation_copy(&copy, &call->operation);
    operation_note_truncation(&copy, call->code);
    probe_close_hot(call->thread, &copy, call->part_count, call->enter_ticks, call->leave_ticks);
}

/*
 * For a call that was described and found before it was made. Only the entry has to outlive the
 * real call, where otherwise every argument must be saved and restored.
 */
INLINE int call_close_found(struct call *call, struct cache_entry *entry, int code)
{
    call_stop_clock(call);
    if (UNLIKELY(code != MPI_SUCCESS) || !call_commit(call, entry))
        return probe_close_found(&entry->key, HOT_TRACES ? entry->key.count : call->operation.count,
                                 code, call->enter_ticks, call->leave_ticks, call->thread);
    current_thread.idle = call->thread;
    return MPI_SUCCESS;
}

#endif
