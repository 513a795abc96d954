/*
 * Samples of where each thread's code is. It wraps no call: a thread of its own moves the samples
 * from the kernel's buffers to the recording, and looks for the program's new threads.
 */
#include "core/base/array.h"
#include "monitor/engine/deep_stack.h"
#include "monitor/engine/process.h"
#include "monitor/engine/thread.h"
#include "monitor/output/output.h"
#include "monitor/strategies/sample_buffer.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The beat doubles from the one to the other, since most threads are made early. */
    FIRST_BEAT_MS = 6,
    LONGEST_BEAT_MS = 96,
    /* A beat that moves samples costs twice as much. It waits for so many, but not for long. */
    MOVED_TOGETHER = 48,
    LONGEST_STAY_MS = SAMPLE_BUFFER_MS - 2 * LONGEST_BEAT_MS,
    CHUNK_BYTES = 16 << 10,
};

#define TASKS_FOLDER "/proc/self/task"

struct task {
    pid_t id;
    uint32_t thread;             /* that of its calls' stream, or OTHER_THREADS */
    struct sample_buffer buffer; /* with no page, if it is not sampled */
    bool is_alive;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static enum {
    NOT_STARTED,
    STOPPED,
    RUNNING,
    ENDED
} state;
static struct sampling_record sums;
static struct sample_cost cost;
static struct clock_mark last_mark;
static uint64_t process_ns; /* all threads' time on a core while it ran; whole once stopped */
static pid_t opener;
static struct task *tasks;
static size_t task_count, task_capacity;
static uint32_t *sequences; /* of the other threads' stream, and then by thread */
static size_t sequence_capacity;

static uint64_t processor_ns(clockid_t clock)
{
    struct timespec used = {0};
    clock_gettime(clock, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

static bool is_monitors(pid_t id)
{
    char path[64], name[32];
    snprintf(path, sizeof path, TASKS_FOLDER "/%d/comm", (int)id);
    return !strcmp(process_read_start(path, name, sizeof name), MONITOR_THREAD_NAME "\n");
}

static int add_task(pid_t id)
{
    if (!array_reserve(&tasks, &task_capacity, task_count, sizeof *tasks))
        return ENOMEM;
    struct task *task = &tasks[task_count++];
    *task = (struct task){id, OTHER_THREADS, .is_alive = true};
    int code = is_monitors(id) ? 0 : sample_buffer_open(&task->buffer, id, sums.period_ns);
    if (task->buffer.page && state == RUNNING)
        sample_buffer_run(&task->buffer, true);
    return code;
}

/* The kernel lists threads by age, as `tasks` has them. */
static void look_for_tasks(void)
{
    DIR *folder = opendir(TASKS_FOLDER);
    for (size_t index = 0; folder && index < task_count; index++)
        tasks[index].is_alive = false;
    size_t at = 0;
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        size_t left = id ? task_count : 0;
        for (; left && tasks[at %= task_count].id != id; left--)
            at++;
        if (left)
            tasks[at].is_alive = true;
        else if (id)
            add_task(id);
    }
    if (folder)
        closedir(folder);
}

/* Its sequence number stands at `thread` + 2, which is 0 for OTHER_THREADS. */
static void write_samples(struct task *task, struct clock_mark mark, double ticks_per_ns)
{
    static uint8_t records[CHUNK_BYTES + RECORD_MAX_BYTES];
    static struct record record;
    uint32_t place = task->thread + 2;
    if (!array_reserve(&sequences, &sequence_capacity, place, sizeof *sequences))
        monitor_fault("out of memory for a thread's samples");
    struct kernel_sample sample;
    while (!monitor_faulted() && sample_buffer_take(&task->buffer, &sample)) {
        uint8_t *end = records;
        if (!sequences[place]) {
            record = (struct record){RECORD_BEGIN, .begin.detail = DETAIL_HOTSPOTS};
            end = record_encode(end, &record);
        }
        record.type = RECORD_SAMPLE;
        do {
            int64_t since_ns = (int64_t)(sample.time_ns - mark.monotonic_ns) + cost.clock_offset_ns;
            record.sample.ticks = mark.ticks + (uint64_t)(int64_t)((double)since_ns * ticks_per_ns);
            record.sample.address = sample.address;
            process_note_address(sample.address);
            end = record_encode(end, &record);
        } while (end - records < CHUNK_BYTES && sample_buffer_take(&task->buffer, &sample));
        struct chunk_header header = {CHUNK_MAGIC, (uint32_t)monitor.rank, task->thread,
                                      SAMPLES_LAYER, .sequence = sequences[place]++};
        output_append(&header, records, (size_t)(end - records), (size_t)(end - records));
    }
}

static void close_task(struct task *task)
{
    uint64_t watched_ns = sample_buffer_watched_ns(&task->buffer);
    sums.watched_ns += watched_ns;
    sums.opener_ns += task->id == opener ? watched_ns : 0;
    sums.lost += task->buffer.lost;
    sample_buffer_close(&task->buffer);
}

/* The clock's rate is that since the last time, in case the kernel's is being slewed. */
static void drain(void)
{
    struct clock_mark mark = clock_mark_now(monitor.clock);
    uint64_t span_ns = mark.monotonic_ns - last_mark.monotonic_ns;
    double ticks_per_ns = span_ns < 1000000
                              ? monitor.ticks_per_ns
                              : (double)(mark.ticks - last_mark.ticks) / (double)span_ns;
    last_mark = mark;
    size_t kept = 0;
    for (struct task *task = tasks; task < tasks + task_count; task++) {
        for (const struct thread *thread = thread_newest(); thread && task->thread == OTHER_THREADS;
             thread = thread->older)
            task->thread = thread->task == task->id ? thread->number : OTHER_THREADS;
        if (task->buffer.page)
            write_samples(task, mark, ticks_per_ns);
        if (task->is_alive && state != ENDED)
            tasks[kept++] = *task;
        else if (task->buffer.page)
            close_task(task);
    }
    task_count = kept;
}

static void run_tasks(bool running)
{
    if (state != (running ? STOPPED : RUNNING))
        return;
    state = running ? RUNNING : STOPPED;
    for (const struct task *task = tasks; task < tasks + task_count; task++)
        if (task->buffer.page)
            sample_buffer_run(&task->buffer, running);
    uint64_t now_ns = processor_ns(CLOCK_PROCESS_CPUTIME_ID);
    process_ns += running ? -now_ns : now_ns;
}

static void write_sums(void)
{
    static struct record record = {.type = RECORD_SAMPLING};
    record.sampling = sums;
    process_write(&record);
}

static void end(void *unused)
{
    (void)unused;
    run_tasks(false);
    state = ENDED;
    drain();
    uint64_t known_ns = sums.watched_ns + sums.moving_ns;
    sums.unwatched_ns = process_ns > known_ns ? process_ns - known_ns : 0;
    if (!monitor_faulted())
        write_sums();
}

/* The folder has two links more than there are threads. */
static bool threads_have_changed(void)
{
    struct stat status;
    return stat(TASKS_FOLDER, &status) == 0 && status.st_nlink != task_count + 2;
}

static void *keep_draining(void *unused)
{
    uint64_t stay_ms = MOVED_TOGETHER * sums.period_ns / 1000000, stayed_ms = 0;
    for (int beat_ms = FIRST_BEAT_MS, going = true; going;) {
        poll(NULL, 0, beat_ms);
        stayed_ms += (uint64_t)beat_ms;
        beat_ms = 2 * beat_ms < LONGEST_BEAT_MS ? 2 * beat_ms : LONGEST_BEAT_MS;
        pthread_mutex_lock(&lock);
        if (state != ENDED && monitor_faulted())
            end(NULL);
        going = state != ENDED;
        if (going &&
            (stayed_ms >= stay_ms || stayed_ms >= LONGEST_STAY_MS || threads_have_changed())) {
            look_for_tasks();
            drain();
            stayed_ms = 0;
        }
        sums.moving_ns = processor_ns(CLOCK_THREAD_CPUTIME_ID);
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

/* Beside other layers it is no fault, since their recording is whole. */
static void give_up(int code)
{
    static char why[200];
    char level[16];
    process_read_start("/proc/sys/kernel/perf_event_paranoid", level, sizeof level);
    long paranoia = strtol(level, NULL, 10);
    if ((code == EACCES || code == EPERM) && paranoia > 2)
        snprintf(why, sizeof why, "kernel.perf_event_paranoid is %ld, and must be 2 or less",
                 paranoia);
    else
        snprintf(why, sizeof why, "perf_event_open: %s%s", strerror(code),
                 code == ENOMEM   ? " (see ulimit -l)"
                 : code == EMFILE ? " (see ulimit -n)"
                                  : " (a container or the kernel may forbid it)");
    state = ENDED;
    sums.refusal = text_of(why);
    write_sums();
    if (!monitor.layer_count)
        monitor_fault("hotspots can take no samples: %s", why);
    else if (monitor.rank == 0)
        monitor_say("warning: hotspots can take no samples: %s; the rest is recorded", why);
}

static void start(void *unused)
{
    (void)unused;
    pthread_t thread;
    opener = (pid_t)syscall(SYS_gettid);
    int code = sample_cost_measure(&cost);
    if (code || (code = add_task(opener))) {
        give_up(code);
        return;
    }
    sums.cost_ns = cost.ns;
    sums.cost_error_ns = cost.error_ns;
    write_sums();
    look_for_tasks();
    last_mark = clock_mark_now(monitor.clock);
    state = STOPPED;
    if (monitor_spawn(&thread, keep_draining, NULL))
        pthread_detach(thread);
}

static void run_background(const struct layer *layer, bool running)
{
    int program_errno = errno;
    pthread_mutex_lock(&lock);
    if (state == NOT_STARTED && running) {
        sums.period_ns = 1000000000 / spec_number(layer->options, "hz");
        deep_stack_call(start, NULL);
    }
    run_tasks(running);
    if (state == STOPPED && monitor.phase != PHASE_RUNNING)
        deep_stack_call(end, NULL);
    pthread_mutex_unlock(&lock);
    errno = program_errno;
}

const struct strategy hotspots_strategy = {.run_background = run_background};
