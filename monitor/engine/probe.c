#include "monitor/engine/probe.h"

#include "monitor/gauge/slot.h"
#include "monitor/handles/scopes.h"
#include "monitor/output/output.h"
#include "monitor/regions/trackers.h"

INLINE void mark(const struct call *call, enum probe_point point)
{
    struct lane *lane = call->thread->marked;
    if (UNLIKELY(lane))
        lane->layer->strategy->mark(lane, point, call);
}

void probe_open(struct call *call, enum function function, enum binding binding, uintptr_t site,
                uintptr_t first_argument)
{
    struct thread *thread = current_thread.idle;
    call->begin_ticks = thread && monitor.weighed ? monitor_now() : 0;
    if (UNLIKELY(current_thread.passed_site)) {
        site = current_thread.passed_site;
        current_thread.passed_site = 0;
    }
    call_start(call, function, binding, site);
    call->thread = NULL;
    call->needs = 0;
    call->recorded = false;
    call->first_argument = first_argument;
    call->released = NULL;
    call->before_ticks = 0;
    if (monitor.phase != PHASE_RUNNING)
        return;
    if (!thread) {
        if (current_thread.attached)
            return;
        call->begin_ticks = monitor_now();
        thread_attach();
        call->before_ticks = monitor_now() - call->begin_ticks;
        if (!(thread = current_thread.idle))
            return;
    }
    current_thread.idle = NULL;
    thread->function = function;
    call->thread = thread;
    probe_decide(call);
}

void probe_decide(struct call *call)
{
    call->recorded = (monitor.recording || call->thread->is_rehearsal) &&
                     monitor.watches[call->operation.function];
    call->needs = call->recorded ? monitor.needs : 0;
    if (call->recorded)
        mark(call, PROBE_OPENED);
}

void probe_enter(struct call *call)
{
    struct thread *thread = call->thread;
    if (monitor.has_hooks && !thread->is_rehearsal)
        thread->tracker = trackers_open_call(&thread->hooks, call->begin_ticks,
                                             (uintptr_t)__builtin_frame_address(0));
    for (size_t index = 0; index < thread->lane_count; index++) {
        const struct layer *layer = &monitor.layers[index];
        if (layer->strategy->enter && layer->watches[call->operation.function])
            layer->strategy->enter(thread->lanes[index], call);
    }
    mark(call, PROBE_ENTERING);
    if (call->needs & NEEDS_TIMES)
        call->enter_ticks = monitor_now();
    if (!thread->gauge)
        return;
    gauge_expect(thread->gauge, call->operation.function, call->first_argument,
                 call->binding == BINDING_C ? call->operation.site : 0, monitor.clock);
    thread->gauge->begin_ticks = call->enter_ticks;
}

/* Narrows the call's times from the tool's wrapper to the real call, and keeps the tool's part. */
static void take_gauged_times(struct call *call)
{
    struct thread *thread = call->thread;
    struct gauge_slot *gauge = thread->gauge;
    if (gauge_collect(gauge, &call->enter_ticks, &call->leave_ticks)) {
        call->enter_ticks -= thread->steered_ticks;
    } else {
        call->enter_ticks = gauge->begin_ticks;
        call->leave_ticks = gauge->end_ticks;
        call->operation.flags |= OPERATION_UNGAUGED;
    }
    uint64_t tool_ticks = ticks_between(gauge->begin_ticks, call->enter_ticks) +
                          ticks_between(call->leave_ticks, gauge->end_ticks);
    thread->steered_ticks = 0;
    thread->gauge_cost.calls++;
    thread->gauge_cost.tool_ticks += tool_ticks;
    thread->weighed_ticks -= tool_ticks; /* settle adds the whole probe */
}

void probe_leave(struct call *call)
{
    if (call->thread->gauge) {
        gauge_end(call->thread->gauge, monitor.clock);
        take_gauged_times(call);
    } else {
        call->leave_ticks = call->needs & NEEDS_TIMES ? monitor_now() : 0;
    }
    mark(call, PROBE_LEFT);
}

bool probe_is_failure(int code)
{
    int error_class = MPI_ERR_OTHER;
    if (monitor.phase == PHASE_RUNNING)
        PMPI_Error_class(code, &error_class);
    /* A hot wrapper then misses its cache, and needs no test of its own for this. */
    if (error_class == MPI_ERR_TRUNCATE)
        monitor.epoch++;
    return error_class != MPI_ERR_TRUNCATE && error_class != MPI_ERR_IN_STATUS;
}

void probe_add_part(struct call *call, const struct raw_operation *part)
{
    struct scratch *parts = &call->thread->parts;
    if (scratch_reserve(parts, (call->part_count + 1) * sizeof *part))
        operation_copy((struct raw_operation *)parts->memory + call->part_count++, part);
}

static void settle(const struct call *call)
{
    struct thread *thread = call->thread;
    uint64_t since = call->needs & NEEDS_TIMES ? call->leave_ticks : thread->stalled_ticks;
    uint64_t after_ticks = ticks_between(since, monitor_now());
    if (thread->tracker)
        trackers_close_call(thread->tracker,
                            (double)ticks_between(call->begin_ticks, since + after_ticks) +
                                thread->outside_ticks);
    thread->tracker = NULL;
    thread->weighed_ticks += monitor.weighed ? call->before_ticks + after_ticks : 0;
    for (size_t index = 0; index < thread->lane_count; index++) {
        const struct layer *layer = &monitor.layers[index];
        if (layer->strategy->settle && layer->watches[call->operation.function])
            layer->strategy->settle(thread->lanes[index], after_ticks);
    }
}

static void record(struct call *call)
{
    struct thread *thread = call->thread;
    if (monitor.weighed)
        call->before_ticks = ticks_between(call->begin_ticks, call->enter_ticks);
    bool has_errand = UNLIKELY(monitor.has_errand) && !thread->is_rehearsal;
    if (has_errand) {
        thread_stall(thread);
        call->before_ticks += monitor_take_debt();
    }
    for (size_t index = thread->lane_count; index--;) {
        const struct layer *layer = &monitor.layers[index];
        if (layer->strategy->leave && layer->watches[call->operation.function])
            layer->strategy->leave(thread->lanes[index], call);
    }
    if (has_errand)
        output_move();
    mark(call, PROBE_CLOSING);
    if (monitor.weighed || thread->stalled_ticks || call->part_count > PROBE_UNTIMED_PARTS)
        settle(call);
}

void probe_close(struct call *call)
{
    if (call->recorded)
        record(call);
    if (call->released)
        scopes_finish_release(call->released, !call->failed);
    if (call->thread) {
        call->thread->stalled_ticks = 0;
        current_thread.idle = call->thread;
    }
}

void probe_close_hot(struct thread *thread, const struct raw_operation *operation,
                     size_t part_count, uint64_t enter_ticks, uint64_t leave_ticks)
{
    struct call call;
    operation_copy(&call.operation, operation);
    call.thread = thread;
    call.needs = monitor.needs;
    call.recorded = true;
    call.part_count = 0;
    call.released = NULL;
    call.begin_ticks = call.enter_ticks = enter_ticks;
    call.before_ticks = 0;
    call.leave_ticks = leave_ticks;
    if (thread->gauge) {
        call.begin_ticks = thread->gauge->begin_ticks;
        take_gauged_times(&call);
    }
    if (part_count > PROBE_UNTIMED_PARTS && !thread->stalled_ticks)
        thread->stalled_ticks = leave_ticks;
    probe_close(&call);
}

int probe_close_found(const struct raw_operation *key, int64_t count, int code,
                      uint64_t enter_ticks, uint64_t leave_ticks, struct thread *thread)
{
    struct raw_operation operation;
    operation_copy(&operation, key);
    operation.count = count;
    if (code != MPI_SUCCESS && probe_is_failure(code)) {
        operation_start(&operation, key->function, key->site);
        operation.flags = OPERATION_FAILED;
    }
    probe_close_hot(thread, &operation, 0, enter_ticks, leave_ticks);
    return code;
}
