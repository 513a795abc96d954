#include "monitor/engine/lifecycle.h"

#include "core/base/environment.h"
#include "monitor/engine/cores.h"
#include "monitor/engine/probe.h"
#include "monitor/engine/process.h"
#include "monitor/engine/world.h"
#include "monitor/gauge/outer.h"
#include "monitor/gauge/slot.h"
#include "monitor/output/output.h"

#include <stdlib.h>
#include <string.h>

static struct spec *spec;
static struct error spec_error;
static char output_folder[PATH_MAX];
static _Atomic int users; /* the world model and sessions */
static struct clock_mark first_mark;

/* The call that is starting or stopping the monitor. Fortran's makes another inside it. */
static struct {
    const struct call *call;
    uint64_t enter_ticks, real_enter_ticks;
} turn;

/* A child that was forked before MPI started may yet be the rank itself. */
static void leave_child_alone(void)
{
    if (monitor.phase != PHASE_RUNNING)
        return;
    monitor.phase = PHASE_OVER;
    dispatch_update();
}

/* Before main, which may change the folder or the environment. */
__attribute__((constructor)) static void load(void)
{
    const char *text = getenv(ENVIRONMENT_MONITOR), *folder = getenv(ENVIRONMENT_OUTPUT);
    output_locate(folder && *folder ? folder : DEFAULT_OUTPUT, output_folder);
    spec = spec_create(text && *text ? text : DEFAULT_MONITOR, &spec_error);
    bool is_none = spec && !spec->layer_count && !spec->foreign;
    if (is_none)
        monitor_set_phase(PHASE_OVER);
    dispatch_connect(0);
    pthread_atfork(NULL, NULL, leave_child_alone);
}

/* The run is ending without MPI_Finalize. Other threads may still be writing theirs. */
static void salvage(void)
{
    if (monitor.phase != PHASE_RUNNING)
        return;
    monitor_set_phase(PHASE_OVER);
    for (struct thread *thread = thread_newest(); thread; thread = thread->older)
        if (thread == current_thread.self || !atomic_exchange(&thread->in_use, true))
            thread_finish(thread);
    cores_record_watch();
    output_close(OUTPUT_ABANDONED);
}

__attribute__((destructor)) static void unload(void)
{
    salvage();
}

void lifecycle_aborting(struct call *call)
{
    call->recorded = false;
    salvage();
}

static void watch_real_call(const struct call *call)
{
    struct gauge_slot *gauge = gauge_slot();
    if (gauge)
        gauge_expect(gauge, call->operation.function, 0, monitor.clock);
    turn.real_enter_ticks = monitor_now();
}

static struct lifecycle_record end_real_call(const struct call *call)
{
    uint64_t enter_ticks = turn.real_enter_ticks, leave_ticks = monitor_now();
    struct gauge_slot *gauge = gauge_slot();
    if (gauge)
        gauge_collect(gauge, &enter_ticks, &leave_ticks);
    turn.call = NULL;
    return (struct lifecycle_record){.function = text_of(function_name(call->operation.function)),
                                     .enter_ticks = turn.enter_ticks,
                                     .real_ticks = leave_ticks - enter_ticks};
}

void lifecycle_starting(struct call *call)
{
    if (monitor.phase != PHASE_WAITING)
        return;
    monitor.bypasses_c = call->binding != BINDING_C;
    if (turn.call)
        return;
    if (!spec || monitor_configure(spec, &spec_error) < 0) {
        monitor_say("warning: nothing is recorded: %s", spec_error.text);
        monitor_set_phase(PHASE_OVER);
        return;
    }
    /* Fortran takes the general path, so that is the one to calibrate. */
    if (call->binding != BINDING_C)
        monitor.path = PATH_ANY;
    /* An MPI program that this one starts must not write into its recording. */
    if (getenv(ENVIRONMENT_MONITOR))
        setenv(ENVIRONMENT_MONITOR, "none", 1);
    first_mark = clock_mark_now(monitor.clock);
    turn.call = call;
    turn.enter_ticks = monitor.start_ticks = monitor_now();
    watch_real_call(call);
}

static bool asks_for_threads(void)
{
    int level = MPI_THREAD_MULTIPLE;
    PMPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

void lifecycle_started(struct call *call)
{
    if (call->thread && !call->failed)
        users++;
    if (call != turn.call)
        return;
    struct lifecycle_record started = end_real_call(call);
    bool has_world = call->operation.function == FUNCTION_Init ||
                     call->operation.function == FUNCTION_Init_thread;
    if (call->code != MPI_SUCCESS || world_open(has_world) < 0) {
        monitor_set_phase(PHASE_OVER);
        return;
    }
    users = 1;
    monitor.is_threaded = !has_world || asks_for_threads();
    monitor.ticks_per_ns = clock_ticks_per_ns(monitor.clock, first_mark);
    output_open(output_folder, world_comm());
    process_describe(world_run_id());
    cores_describe();
    world_synchronise();
    monitor_set_phase(PHASE_RUNNING);
    thread_attach();
    monitor_release_warning(world_is_first(monitor_faulted()));
    cores_start_watch();
    started.leave_ticks = monitor_now();
    process_write(&(struct record){RECORD_STARTED, .lifecycle = started});
    thread_mark_run(true);
}

void lifecycle_meet(struct call *call, MPI_Comm comm)
{
    (void)call;
    if (world_adopt(comm))
        world_synchronise();
}

void lifecycle_stopping(struct call *call)
{
    if (monitor.phase != PHASE_RUNNING)
        return;
    const struct thread *self = current_thread.self;
    if (!call->thread && self && self->function == call->operation.function)
        return;
    if (--users > 0)
        return;
    turn.call = call;
    turn.enter_ticks = monitor_now();
    if (!call->thread && self)
        monitor_fault("%s never returned, so later calls were missed",
                      function_name(self->function));
    if (monitor.recording)
        thread_mark_run(false);
    call->recorded = false;
    cores_record_watch();
    monitor.is_finalizing = true;
    monitor_set_phase(PHASE_OVER);
    for (struct thread *thread = thread_newest(); thread; thread = thread->older)
        thread_finish(thread);
    world_synchronise();
    world_close();
    monitor.ticks_per_ns = clock_ticks_per_ns(monitor.clock, first_mark);
    process_write_rate();

    /* Now, since MPI_Finalize may hang. */
    struct lifecycle_record stopping = {text_of(function_name(call->operation.function)),
                                        .enter_ticks = turn.enter_ticks};
    if (!monitor_faulted())
        process_write(&(struct record){RECORD_STOPPING, .lifecycle = stopping});
    watch_real_call(call);
}

void lifecycle_stopped(struct call *call)
{
    if (call != turn.call)
        return;
    struct lifecycle_record stopped = end_real_call(call);
    stopped.leave_ticks = monitor_now();
    if (!monitor_faulted())
        process_write(&(struct record){RECORD_STOPPED, .lifecycle = stopped});
    output_close(OUTPUT_FINISHED);
}

/* Under the gauge, MPI_Pcontrol is the tool's business, and its cost is still to be weighed. */
void lifecycle_resume(struct call *call, int level)
{
    if (!call->thread || level != 1 || monitor.gauged || call->recorded)
        return;
    monitor_set_paused(false);
    thread_mark_run(true);
    probe_decide(call);
}

void lifecycle_pause(struct call *call, int level)
{
    if (call->thread && level == 0 && !monitor.gauged)
        monitor_set_paused(true);
}
