/* The steps of a wrapper that serves any monitor: each is a call to the general probe. */
#ifndef MPITARE_MONITOR_WRAPPERS_GENERAL_STEPS_H
#define MPITARE_MONITOR_WRAPPERS_GENERAL_STEPS_H

#include "monitor/engine/probe.h"

INLINE void call_enter(struct call *call)
{
    if (call->recorded)
        probe_enter(call);
}

INLINE void call_leave(struct call *call, int code)
{
    if (call->recorded)
        probe_leave(call);
    probe_note_code(call, code);
}

INLINE bool call_releases(const struct call *call)
{
    (void)call;
    return monitor.phase == PHASE_RUNNING && monitor.needs & NEEDS_ARGUMENTS;
}

INLINE bool call_keeps(const struct call *call)
{
    return call_releases(call) && call->thread && !call->failed;
}

INLINE void call_add_part(struct call *call, struct raw_operation *part)
{
    operation_note_truncation(part, call->code);
    probe_add_part(call, part);
}

INLINE void call_close(struct call *call)
{
    operation_note_truncation(&call->operation, call->code);
    probe_close(call);
}

#endif
