/*
 * A message to a rank with no monitor could match one of the program's own receives. So those who
 * wait leave a file each in the recording's folder, and whoever has left none is missing.
 */
#include "monitor/engine/roll_call.h"

#include "core/base/ranges.h"
#include "monitor/engine/monitor.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the start of the wait. Ranks return from MPI_Init well within 5 s of one another. */
enum {
    SLEEP_MS = 100,
    SIGN_MS = 15000,
    SPEAK_MS = 20000,
    TIDY_MS = 28000,
};

struct sign {
    char path[PATH_MAX + 48];
};

static struct sign sign_of(size_t rank)
{
    struct sign sign;
    snprintf(sign.path, sizeof sign.path, "%s/rank-%zu" RECORDING_SUFFIX WAITING_SUFFIX,
             monitor.folder, rank);
    return sign;
}

static bool is_missing(size_t rank, const void *unused)
{
    (void)unused;
    return rank != (size_t)monitor.rank && access(sign_of(rank).path, F_OK) < 0;
}

static void name_the_missing(void)
{
    for (size_t rank = (size_t)monitor.rank; rank--;)
        if (!is_missing(rank, NULL))
            return;
    char ranks[256];
    size_t count = ranges_spell((size_t)monitor.world_size, is_missing, NULL, ranks, sizeof ranks);
    if (count)
        monitor_say(
            "warning: no monitor has started on %s %s: rank %d has waited %d s, and finds no "
            "sign of one in %s. The run cannot go on like this: end it, and start every "
            "rank under 'mpitare record', with a monitor other than 'none'",
            count > 1 ? "ranks" : "rank", ranks, monitor.rank, SPEAK_MS / 1000, monitor.folder);
}

static bool ends_by(MPI_Request *request, uint64_t start_ns, uint64_t limit_ms)
{
    for (int is_done = false;;) {
        if (PMPI_Test(request, &is_done, MPI_STATUS_IGNORE) != MPI_SUCCESS || is_done)
            return true;
        uint64_t waited_ms = (clock_monotonic_ns() - start_ns) / 1000000;
        if (waited_ms >= limit_ms)
            return false;
        if (waited_ms >= SLEEP_MS)
            usleep(1000);
        else
            sched_yield();
    }
}

/* A non-blocking collective, so that it cannot match a blocking one of a rank with no monitor. */
void roll_call(MPI_Comm comm)
{
    MPI_Request request;
    uint64_t start_ns = clock_monotonic_ns();
    if (PMPI_Ibarrier(comm, &request) != MPI_SUCCESS || ends_by(&request, start_ns, SIGN_MS))
        return;
    struct sign own = sign_of((size_t)monitor.rank);
    mkdir(monitor.folder, 0777);
    int descriptor = open(own.path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        close(descriptor);
    if (!ends_by(&request, start_ns, SPEAK_MS))
        name_the_missing();
    ends_by(&request, start_ns, TIDY_MS);
    if (descriptor >= 0)
        unlink(own.path);
    ends_by(&request, start_ns, UINT64_MAX);
}
