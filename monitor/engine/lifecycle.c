#include "monitor/engine/lifecycle.h"

#include "core/base/environment.h"
#include "monitor/engine/cores.h"
#include "monitor/engine/probe.h"
#include "monitor/engine/process.h"
#include "monitor/engine/world.h"
#include "monitor/gauge/outer.h"
#include "monitor/gauge/slot.h"
#include "monitor/output/output.h"
#include "monitor/regions/routes.h"
#include "monitor/regions/trackers.h"
#include "monitor/regions/unweighed.h"
#include "monitor/switch/switch.h"

#include <stdlib.h>
#include <string.h>

static struct spec *spec;
static struct error spec_error;
static _Atomic int users; /* the world model and sessions */
static struct clock_mark first_mark;

static bool has_used_world;  /* MPI_Init has been called, which is allowed once */
static bool awaits_farewell; /* MPI has yet to call say_farewell */
static bool has_ended;       /* the recording has, in good order */

/* The call that closed the last session. It ends the run, unless MPI is opened again. */
static struct lifecycle_record last_closing;
static bool is_closed;

/* The call that is starting or stopping the monitor. Fortran's makes another inside it. */
static struct {
    const struct call *call;
    uint64_t enter_ticks, real_enter_ticks;
    uint64_t farewell_ticks; /* the monitor's own, inside the real call */
} turn;

/* A child that was forked before MPI started may yet be the rank itself. */
static void leave_child_alone(void)
{
    if (monitor.phase != PHASE_RUNNING && !has_ended)
        return;
    monitor.phase = PHASE_OVER;
    dispatch_update();
}

/* Before main, which may change the folder or the environment. glibc passes main's arguments. */
__attribute__((constructor)) static void load(int argument_count, char **arguments)
{
    (void)argument_count;
    const char *text = getenv(ENVIRONMENT_MONITOR), *folder = getenv(ENVIRONMENT_OUTPUT);
    output_locate(folder && *folder ? folder : DEFAULT_OUTPUT, monitor.folder);
    spec = spec_create(text && *text ? text : DEFAULT_MONITOR, &spec_error);
    bool is_none = spec && !spec->layer_count && !spec->foreign;
    gauge_prepare(spec, arguments);
    switch_prepare(spec);
    routes_prepare(spec);
    if (is_none)
        monitor_set_phase(PHASE_OVER);
    dispatch_connect(0);
    pthread_atfork(NULL, NULL, leave_child_alone);
}

static void finish_regions(uint64_t end_ticks)
{
    if (current_thread.self)
        trackers_take_step(&current_thread.self->hooks, end_ticks);
    trackers_finish(end_ticks);
}

/* STOPPING is written now, since MPI_Finalize may hang. */
static void end_recording(struct text function, uint64_t enter_ticks)
{
    monitor_set_phase(PHASE_OVER);
    finish_regions(enter_ticks);
    for (struct thread *thread = thread_newest(); thread; thread = thread->older)
        thread_finish(thread);
    monitor.ticks_per_ns = clock_ticks_per_ns(monitor.clock, first_mark);
    process_write_rate();
    gauge_write_cost();
    if (monitor.rank == 0) {
        gauge_tell_of_misses();
        unweighed_record();
    }
    if (!monitor_faulted())
        process_write(
            &(struct record){RECORD_STOPPING, .lifecycle = {function, .enter_ticks = enter_ticks}});
    output_move();
}

static void close_recording(struct lifecycle_record stopped)
{
    if (!monitor_faulted())
        process_write(&(struct record){RECORD_STOPPED, .lifecycle = stopped});
    output_close(OUTPUT_FINISHED);
}

/* The process is ending with its recording open. Other threads may still be writing theirs. */
static void salvage(void)
{
    if (monitor.phase == PHASE_RUNNING && is_closed) {
        end_recording(last_closing.function, last_closing.enter_ticks);
        close_recording(last_closing);
    }
    if (monitor.phase != PHASE_RUNNING)
        return;
    monitor_set_phase(PHASE_OVER);
    finish_regions(monitor_now());
    for (struct thread *thread = thread_newest(); thread; thread = thread->older)
        if (thread == current_thread.self || !atomic_exchange(&thread->in_use, true))
            thread_finish(thread);
    cores_record_watch();
    gauge_write_cost();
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
        gauge_expect(gauge, call->operation.function, 0, 0, monitor.clock);
    turn.real_enter_ticks = monitor_now();
}

static struct lifecycle_record end_real_call(const struct call *call)
{
    uint64_t enter_ticks = turn.real_enter_ticks, leave_ticks = monitor_now();
    struct gauge_slot *gauge = gauge_slot();
    if (gauge)
        gauge_collect(gauge, &enter_ticks, &leave_ticks);
    turn.call = NULL;
    return (struct lifecycle_record){
        .function = text_of(function_name(call->operation.function)),
        .enter_ticks = turn.enter_ticks,
        .real_ticks = ticks_between(enter_ticks + turn.farewell_ticks, leave_ticks)};
}

/*
 * MPI_Finalize first deletes the attributes of MPI_COMM_SELF, and so ours, the oldest, last. Only
 * then may a rank wait for the others: one of them may need a message from the program's callback.
 */
static int say_farewell(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    uint64_t start_ticks = monitor_now();
    awaits_farewell = false;
    world_part();
    if (turn.call) {
        world_close();
        turn.farewell_ticks = monitor_now() - start_ticks;
    }
    return MPI_SUCCESS;
}

static int copy_nothing(MPI_Comm comm, int key, void *state, void *value, void *copy,
                        int *is_copied)
{
    (void)comm, (void)key, (void)state, (void)value, (void)copy;
    *is_copied = false;
    return MPI_SUCCESS;
}

static bool opens_world(const struct call *call)
{
    return call->operation.function == FUNCTION_Init ||
           call->operation.function == FUNCTION_Init_thread;
}

static int open_world(const struct call *call)
{
    bool has_world = opens_world(call);
    if (world_open(has_world) < 0)
        return -1;
    int key;
    has_used_world = has_world;
    if (has_world &&
        PMPI_Comm_create_keyval(copy_nothing, say_farewell, &key, NULL) == MPI_SUCCESS) {
        awaits_farewell = PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL) == MPI_SUCCESS;
        PMPI_Comm_free_keyval(&key);
    }
    return 0;
}

void lifecycle_starting(struct call *call)
{
    if (is_closed && call->thread) {
        monitor_set_closed(false);
        probe_decide(call);
    }
    if (monitor.phase != PHASE_WAITING || has_ended)
        return;
    monitor.bypasses_c = call->binding != BINDING_C;
    if (turn.call)
        return;
    if (!spec || monitor_configure(spec, &spec_error) < 0) {
        monitor_say("warning: nothing is recorded: %s", spec_error.text);
        monitor_set_phase(PHASE_OVER);
        return;
    }
    gauge_require_tool();
    monitor.calibrates_fortran = call->binding != BINDING_C;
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

/* In MPI_Init it takes the same collective steps as a rank that starts there. */
static void open_again(const struct call *call)
{
    if (call->failed) {
        monitor_set_closed(is_closed);
        return;
    }
    users++;
    if (!is_closed && !opens_world(call))
        return;
    uint64_t start_ticks = monitor_now();
    is_closed = false;
    monitor.epoch++;
    world_close();
    if (open_world(call) < 0)
        monitor_fault("MPI was opened again, and does not say which ranks there are");
    world_synchronise();
    world_is_first(false);
    thread_charge(call, start_ticks);
}

void lifecycle_started(struct call *call)
{
    if (has_ended && !call->failed)
        monitor_fault("%s opened MPI again after MPI_Finalize, and no later call is recorded",
                      function_name(call->operation.function));
    if (call->thread)
        open_again(call);
    if (call != turn.call)
        return;
    struct lifecycle_record started = end_real_call(call);
    if (call->code != MPI_SUCCESS || open_world(call) < 0 || world_terms().is_intruder) {
        world_close();
        monitor_set_phase(PHASE_OVER);
        return;
    }
    users = 1;
    monitor.is_threaded = !has_used_world || asks_for_threads();
    monitor.ticks_per_ns = clock_ticks_per_ns(monitor.clock, first_mark);
    output_open(world_terms().run_id && !monitor.is_mixed ? world_comm() : MPI_COMM_NULL);
    process_describe(world_terms().run_id);
    cores_describe();
    world_synchronise();
    monitor_set_phase(PHASE_RUNNING);
    thread_attach();
    output_keep_moving();
    monitor_release_warning(world_is_first(monitor_faulted()));
    if (monitor.rank == 0)
        gauge_tell_of_other_tools();
    cores_start_watch();
    trackers_start();
    started.leave_ticks = monitor_now();
    process_write(&(struct record){RECORD_STARTED, .lifecycle = started});
    thread_mark_run(true);
}

void lifecycle_meet(struct call *call, MPI_Comm comm)
{
    uint64_t start_ticks = monitor_now();
    if (has_used_world || !world_adopt(comm))
        return;
    world_synchronise();
    thread_charge(call, start_ticks);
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
    monitor.is_finalizing = has_used_world;
    if (has_used_world)
        end_recording(text_of(function_name(call->operation.function)), turn.enter_ticks);
    else
        monitor_set_closed(is_closed = true);
    if (!awaits_farewell) {
        world_part();
        world_close();
    }
    watch_real_call(call);
}

void lifecycle_stopped(struct call *call)
{
    if (call != turn.call)
        return;
    struct lifecycle_record stopped = end_real_call(call);
    stopped.leave_ticks = monitor_now();
    if (is_closed) {
        last_closing = stopped;
        return;
    }
    close_recording(stopped);
    has_ended = true;
    monitor_set_phase(PHASE_WAITING);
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
