#include "monitor/engine/thread.h"

#include "monitor/engine/calibrate.h"
#include "monitor/engine/deep_stack.h"
#include "monitor/gauge/outer.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

THREAD_LOCAL struct current_thread current_thread;

static _Atomic(struct thread *) newest;
static _Atomic uint32_t thread_count;
static pthread_key_t exit_key;
static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;

static size_t lane_bytes(const struct layer *layer)
{
    const size_t alignment = _Alignof(struct thread);
    return (layer->strategy->state_bytes + alignment - 1) / alignment * alignment;
}

static void open_lane(struct lane *lane, uint32_t thread_number)
{
    const struct layer *layer = lane->layer;
    if (layer->detail) {
        const struct sink *sink = lane->thread->is_rehearsal ? &discard_sink : layer->sink;
        struct begin_record begin = {layer->detail, layer->begin_flags, monitor.start_ticks};
        if (monitor.weighed)
            begin.flags |= BEGIN_WEIGHED;
        stream_open(&lane->stream, sink, layer->options, thread_number, layer->place, begin);
    }
    if (layer->strategy->attach)
        layer->strategy->attach(lane);
}

/* Mapped, so that only the touched parts of the signature caches take memory. */
static struct thread *create(size_t lane_count, bool is_rehearsal)
{
    size_t size_bytes = sizeof(struct thread);
    for (size_t index = 0; index < lane_count; index++)
        size_bytes += lane_bytes(&monitor.layers[index]);
    struct thread *thread =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thread == MAP_FAILED) {
        monitor_fault("out of memory for a thread's state");
        return NULL;
    }
    madvise(thread, size_bytes, MADV_NOHUGEPAGE);
#ifdef __SANITIZE_ADDRESS__
    __lsan_register_root_region(thread, size_bytes);
#endif
    thread->is_rehearsal = is_rehearsal;
    thread->in_use = true;
    thread->lane_count = lane_count;
    thread->number = is_rehearsal ? 0 : thread_count++;
    unsigned char *place = thread->first_lane;
    for (size_t index = 0; index < lane_count; index++) {
        struct lane *lane = thread->lanes[index] = (struct lane *)place;
        lane->layer = &monitor.layers[index];
        lane->thread = thread;
        if (lane->layer->strategy->mark)
            thread->marked = lane;
        open_lane(lane, thread->number);
        place += lane_bytes(lane->layer);
    }
    return thread;
}

static struct thread *create_calibrated(void)
{
    struct thread *thread = create(monitor.layer_count, false);
    if (!thread)
        return NULL;
    for (size_t index = 0; index < thread->lane_count; index++) {
        if (!layer_times_calls(&monitor.layers[index]))
            continue;
        /* Weighed layers are timed as they work, so only the wrapper around them is rehearsed. */
        if (!thread->rehearsal)
            thread->rehearsal =
                create(monitor.weighed && monitor.path == PATH_ANY ? 0 : monitor.layer_count, true);
        calibrate(thread->lanes[index], CALIBRATE_THOROUGHLY);
    }
    thread->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &thread->older, thread))
        continue;
    return thread;
}

static void pass_on(void *thread)
{
    current_thread = (struct current_thread){0};
    ((struct thread *)thread)->in_use = false;
}

static void create_exit_key(void)
{
    if (pthread_key_create(&exit_key, pass_on) != 0)
        monitor_fault("no thread-specific key is left");
}

static void attach(void *unused)
{
    (void)unused;
    current_thread.attached = true;
    pthread_once(&exit_key_once, create_exit_key);
    struct thread *thread = newest;
    while (thread && atomic_exchange(&thread->in_use, true))
        thread = thread->older;
    if (!thread && !(thread = create_calibrated()))
        return;
    if (thread->marked)
        thread->marked->layer->strategy->adopt(thread->marked);
    thread->task = (pid_t)syscall(SYS_gettid);
    thread->gauge = gauge_slot();
    thread->stalled_ticks = 0;
    if (!monitor_faulted())
        pthread_setspecific(exit_key, thread);
    current_thread.self = current_thread.idle = thread;
}

void thread_attach(void)
{
    deep_stack_call(attach, NULL);
}

void thread_mark_run(bool is_start)
{
    struct lane *lane = current_thread.self ? current_thread.self->marked : NULL;
    if (lane)
        lane->layer->strategy->mark_run(lane, is_start);
}

void thread_charge(const struct call *call, uint64_t since_ticks)
{
    uint64_t ticks = ticks_between(since_ticks, monitor_now());
    for (size_t index = 0; call->recorded && index < call->thread->lane_count; index++) {
        const struct layer *layer = &monitor.layers[index];
        if (layer->strategy->settle && layer->watches[call->operation.function])
            layer->strategy->settle(call->thread->lanes[index], ticks);
    }
}

struct thread *thread_newest(void)
{
    return newest;
}

void thread_finish(struct thread *thread)
{
    for (size_t index = thread->lane_count; index--;) {
        const struct layer *layer = &monitor.layers[index];
        if (layer->strategy->detach)
            layer->strategy->detach(thread->lanes[index]);
        if (layer->detail)
            stream_close(&thread->lanes[index]->stream);
    }
}

bool scratch_grow(struct scratch *scratch, size_t size_bytes)
{
    void *memory = realloc(scratch->memory, 2 * size_bytes);
    if (!memory) {
        monitor_fault("out of memory for a call's arguments");
        return false;
    }
    *scratch = (struct scratch){memory, 2 * size_bytes};
    return true;
}
