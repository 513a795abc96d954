#include "monitor/output/mover.h"

#include "monitor/engine/monitor.h"
#include "monitor/output/termination.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The beat doubles from the one to the other. Data waits for two beats at most. */
    FIRST_BEAT_MS = 25,
    LONGEST_BEAT_MS = 3000,
    /* How long SIGTERM waits for a file system that hangs. Slurm sends SIGKILL after 30 s. */
    PATIENCE_MS = 10000,
    /* A launcher kills all ranks when the first dies, so that one gives the others time. */
    LINGER_MS = 1000,
    GLANCE_MS = 1,
};

static void (*move_files)(void), (*publish_files)(void);
static int bell = -1;
static pid_t owner;
static _Atomic bool is_stopped, is_dying;
static _Atomic unsigned asked, served;

static uint64_t own_processor_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

/* In a signal handler, which may have interrupted anything: so the thread does the work. */
static void save(bool is_fatal)
{
    if (is_stopped || getpid() != owner)
        return;
    if (is_fatal)
        is_dying = true;
    unsigned request = ++asked;
    eventfd_write(bell, 1);
    for (uint64_t start_ns = clock_monotonic_ns();; poll(NULL, 0, GLANCE_MS)) {
        uint64_t waited_ms = (clock_monotonic_ns() - start_ns) / 1000000;
        bool is_done = is_stopped || served >= request;
        if (waited_ms >= PATIENCE_MS || (is_done && (!is_fatal || waited_ms >= LINGER_MS)))
            return;
    }
}

/* Returns how long the program's handler was held up. */
static uint64_t serve_signal(void)
{
    uint64_t start_ns = clock_monotonic_ns();
    eventfd_t rings;
    eventfd_read(bell, &rings);
    unsigned request = asked;
    (is_dying ? publish_files : move_files)();
    served = request;
    return clock_monotonic_ns() - start_ns;
}

static void *keep_moving(void *unused)
{
    for (int beat_ms = FIRST_BEAT_MS;;) {
        uint64_t start_ns = own_processor_ns(), held_ns = 0;
        bool is_asked = poll(&(struct pollfd){bell, POLLIN, 0}, 1, beat_ms) > 0;
        if (is_stopped)
            return unused;
        termination_watch(save);
        if (is_asked)
            held_ns = serve_signal();
        else if (monitor.has_errand)
            move_files();
        uint64_t cost_ns = is_asked ? held_ns : own_processor_ns() - start_ns;
        monitor_owe((uint64_t)((double)cost_ns * monitor.ticks_per_ns));
        beat_ms = 2 * beat_ms < LONGEST_BEAT_MS ? 2 * beat_ms : LONGEST_BEAT_MS;
    }
}

void mover_start(void (*move)(void), void (*publish)(void))
{
    pthread_t thread;
    move_files = move;
    publish_files = publish;
    owner = getpid();
    bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell < 0) {
        monitor_fault("cannot start moving staged data: %s", strerror(errno));
        return;
    }
    termination_watch(save);
    if (monitor_spawn(&thread, keep_moving, NULL))
        pthread_detach(thread);
    else
        mover_stop();
}

void mover_stop(void)
{
    if (bell < 0 || atomic_exchange(&is_stopped, true))
        return;
    eventfd_write(bell, 1);
    termination_unwatch();
}
