/* The general probe: any function, binding, clock and stack of strategies. */
#ifndef MPITARE_MONITOR_ENGINE_PROBE_H
#define MPITARE_MONITOR_ENGINE_PROBE_H

#include "monitor/engine/thread.h"

/* A call with more parts than this costs enough more than its calibration to be timed. */
enum {
    PROBE_UNTIMED_PARTS = 2,
};

void probe_open(struct call *call, enum function function, enum binding binding, uintptr_t site,
                uintptr_t first_argument);

/* Whether the call is recorded. probe_open has asked, but resuming changes the answer. */
void probe_decide(struct call *call);

void probe_enter(struct call *call);
void probe_leave(struct call *call);
void probe_add_part(struct call *call, const struct raw_operation *part);
void probe_close(struct call *call);

/* Closes a call that a hot wrapper opened and could not finish on its fast path. */
void probe_close_hot(struct thread *thread, const struct raw_operation *operation,
                     size_t part_count, uint64_t enter_ticks, uint64_t leave_ticks);

/* The same from the operation's cached key, which may lack its count. Returns `code`. */
int probe_close_found(const struct raw_operation *key, int64_t count, int code,
                      uint64_t enter_ticks, uint64_t leave_ticks, struct thread *thread);

/* False for the errors after which data did move, such as a truncated receive. */
bool probe_is_failure(int code);

INLINE void probe_note_code(struct call *call, int code)
{
    call->code = code;
    if (UNLIKELY(code != MPI_SUCCESS) && probe_is_failure(code)) {
        call->failed = true;
        call->operation.flags |= OPERATION_FAILED;
    }
}

#endif
