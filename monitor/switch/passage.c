#include "monitor/switch/passage.h"

#include "core/base/loaded.h"
#include "monitor/engine/loader.h"
#include "monitor/engine/monitor.h"
#include "monitor/switch/hooks.h"

#include <stdlib.h>

enum {
    CALIBRATION_CALLS = 200,
};

THREAD_LOCAL struct open_call open_call;
THREAD_LOCAL unsigned visits_to_next_step;

void passage_open(struct passage *passage, enum function function, uintptr_t site,
                  const void *frame, bool may_be_polling)
{
    *passage = (struct passage){open_call, (uintptr_t)frame, PASSAGE_STEP, function, ARM_MONITORED};
    /* An error handler may have jumped out of the last call. Stacks grow downwards. */
    if (UNLIKELY(passage->frame < passage->outer.frame)) {
        passage->kind = function == passage->outer.function ? PASSAGE_BINDING : PASSAGE_INNER;
        passage->arm = passage->outer.arm;
        return;
    }
    passage->outer.frame = 0;
    if (UNLIKELY(!atomic_load_explicit(&switching.is_running, memory_order_relaxed))) {
        passage->kind = PASSAGE_UNTIMED;
        return;
    }
    if (may_be_polling && stepper.is_polling) {
        passage->kind = PASSAGE_INNER;
    } else {
        /* The depth of the stack tells apart the callers of a routine that holds the site. */
        uint64_t place = site ^ passage->frame << 24 ^ (uint64_t)stepper.size_class << 16;
        steps_mark(place, place, function);
        visits_to_next_step = 0;
    }
    passage->arm = steps_arm();
}

routine passage_go(struct passage *passage)
{
    open_call = (struct open_call){passage->frame, passage->function, passage->arm};
    if (LIKELY(passage->kind == PASSAGE_STEP && stepper.log)) {
        stepper.log->totals.calls++;
        if (UNLIKELY(passage->arm != steps_arm()))
            stepper.kind = STEP_STRAY;
    }
    return atomic_load_explicit(&switching.routes[passage->function][passage->arm],
                                memory_order_relaxed);
}

static uint64_t time_calls(routine call)
{
    __typeof__(&PMPI_Calibration) volatile send = (__typeof__(&PMPI_Calibration))call;
    uint64_t least_ticks = UINT64_MAX;
    for (int round = 0; round < PASSAGE_CALIBRATION_ROUNDS; round++) {
        uint64_t start_ticks = clock_ticks(switching.clock);
        for (int index = 0; index < CALIBRATION_CALLS; index++)
            send(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF);
        uint64_t ticks = clock_ticks(switching.clock) - start_ticks;
        least_ticks = ticks < least_ticks ? ticks : least_ticks;
    }
    return least_ticks;
}

/* In a window that never ends, and a log that is thrown away. */
void passage_calibrate(struct switch_header *header)
{
    struct open_call outer = open_call;
    open_call.frame = 0;
    stepper = (struct stepper){
        .edge_ticks = UINT64_MAX, .is_bare = true, .log = calloc(1, sizeof *stepper.log)};
    switching.routes[FUNCTION_Calibration][ARM_BARE] = (routine)PMPI_Calibration;
    switching.is_running = true;
    uint64_t ticks = time_calls(switch_wrappers[FUNCTION_Calibration]);
    switching.is_running = false;
    header->visit_ns = switch_hooks_calibrate_ticks() / header->ticks_per_ns;
    free(stepper.log);
    stepper = (struct stepper){0};
    open_call = outer;
    header->layer_ns = (double)ticks_between(time_calls((routine)PMPI_Calibration), ticks) /
                       CALIBRATION_CALLS / header->ticks_per_ns;
}

/* MPI's own routine, from the library that has its profiling names. */
static routine find_past_tools(const struct fortran_entry *entry)
{
    static const char *const landmarks[] = {"pmpi_init_", "pmpi_init_f08_", "pmpir_init_f08_"};
    void *found = NULL;
    for (size_t index = 0; !found && index < sizeof landmarks / sizeof *landmarks; index++)
        found = loaded_symbol(loaded_library(loader_find(landmarks[index], entry->site)),
                              entry->routine->symbol, NULL);
    return (routine)found;
}

int passage_go_fortran(struct passage *passage, const struct fortran_entry *entry,
                       fortran_body *body)
{
    struct fortran_routine *named = entry->routine;
    if (UNLIKELY(!atomic_load_explicit(&named->bare, memory_order_acquire))) {
        fortran_find_routine(entry);
        routine own = switching.is_foreign ? find_past_tools(entry) : NULL;
        named->bare = own ? own : named->next;
    }
    passage_go(passage);
    if (passage->arm == ARM_BARE)
        return fortran_call(entry, atomic_load_explicit(&named->bare, memory_order_relaxed));
    /* With no strategy of ours, the monitor's wrapper would only add to another tool's cost. */
    return monitor.phase == PHASE_OVER ? fortran_forward(entry) : body(entry);
}
