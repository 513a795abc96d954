#include "monitor/engine/cores.h"

#include "core/base/clock.h"
#include "core/base/ranges.h"
#include "monitor/engine/process.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static pid_t watched;
static uint64_t start_ns, start_waited_ns;

/* The second field of schedstat. The third counts time slices, and is 0 if none is kept. */
static bool read_waited_ns(uint64_t *waited_ns)
{
    char path[64], text[96], *at = text;
    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", (int)watched);
    process_read_start(path, text, sizeof text);
    strtoull(at, &at, 10);
    *waited_ns = strtoull(at, &at, 10);
    return strtoull(at, &at, 10) > 0;
}

static bool is_allowed(size_t core, const void *set)
{
    return CPU_ISSET_S(core, CORES_MAX / 8, (const cpu_set_t *)set);
}

static void write_record(uint64_t watched_ns, uint64_t waited_ns)
{
    static char affinity[AFFINITY_MAX_BYTES];
    cpu_set_t set[CORES_MAX / CPU_SETSIZE];
    /* If the thread has ended, the first record stands. */
    if (sched_getaffinity(watched, sizeof set, set) < 0)
        return;
    ranges_spell(CORES_MAX, is_allowed, set, affinity, sizeof affinity);
    process_write(
        &(struct record){RECORD_CORES, .cores = {text_of(affinity), watched_ns, waited_ns}});
}

void cores_describe(void)
{
    watched = (pid_t)syscall(SYS_gettid);
    write_record(0, 0);
}

void cores_start_watch(void)
{
    watched = (pid_t)syscall(SYS_gettid);
    start_ns = clock_monotonic_ns();
    read_waited_ns(&start_waited_ns);
}

double cores_waited_ns(void)
{
    uint64_t waited_ns;
    return read_waited_ns(&waited_ns) ? (double)(waited_ns - start_waited_ns) : NAN;
}

void cores_record_watch(void)
{
    double waited_ns = cores_waited_ns();
    if (isnan(waited_ns))
        write_record(0, 0);
    else
        write_record(clock_monotonic_ns() - start_ns, (uint64_t)waited_ns);
}
