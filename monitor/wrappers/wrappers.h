/* Everything that a generated wrapper calls. */
#ifndef MPITARE_MONITOR_WRAPPERS_WRAPPERS_H
#define MPITARE_MONITOR_WRAPPERS_WRAPPERS_H

#include "monitor/engine/lifecycle.h"
#include "monitor/wrappers/collectives.h"
#include "monitor/wrappers/keep.h"
#include "monitor/wrappers/messages.h"

INLINE bool call_describes(const struct call *call)
{
    return call->needs & NEEDS_ARGUMENTS && !call->failed;
}

INLINE void describe_control(struct call *call, int level)
{
    if (!monitor.gauged && (level == 0 || level == 1))
        call->operation.action = level ? ACTION_RESUME : ACTION_PAUSE;
}

#endif
