#include "bench/session.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

void session_warn(struct session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(json_object_get(session->output, "warnings"),
                          json_vsprintf(format, arguments));
    va_end(arguments);
}

void session_abort(const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "mpitare-driver: %s\n", text);
    exit(EXIT_FAILURE);
}

void *session_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        session_abort("out of memory");
    return memory;
}

bool session_is(const struct session *session, const char *key, const char *word)
{
    return !strcmp(document_text(session->suite, key), word);
}

void session_beat(struct session *session)
{
    if (session->heartbeat < 0 || clock_monotonic_ns() - session->beat_ns < 250000000)
        return;
    session->beat_ns = clock_monotonic_ns();
    /* Closing a copy makes NFS send the byte. */
    if (write(session->heartbeat, ".", 1) == 1)
        close(dup(session->heartbeat));
}

void session_gather(const struct session *session)
{
    const double patience_ns = 200e3;
    MPI_Request request;
    uint64_t start = session_ticks(session);
    PMPI_Ibarrier(session->world, &request);
    for (int done = 0; !done;) {
        PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (!done && session_ns_since(session, start) > patience_ns)
            nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
}

void session_spin(const struct session *session, double duration_ns)
{
    uint64_t end = session_ticks(session) + (uint64_t)(duration_ns * session->ticks_per_ns);
    while (session_ticks(session) < end)
        ;
}

void session_empty_caches(struct session *session)
{
    const size_t line_bytes = 64;
    if (!session->ballast) {
        session->ballast_bytes =
            2 * topology_cache_bytes(session->topology, session->thread, 2, 1 << 20);
        session->ballast =
            memset(session_allocate(session->ballast_bytes, 1), 1, session->ballast_bytes);
    }
    const volatile uint8_t *ballast = session->ballast;
    for (size_t at = 0, end = session->ballast_bytes; at < end; at += line_bytes)
        (void)ballast[at];
}

struct cpu_usage cpu_usage_now(void)
{
    struct rusage usage;
    struct timespec spent;
    getrusage(RUSAGE_THREAD, &usage);
    /* The whole process: time given to a monitor's thread is not lost. */
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &spent);
    return (struct cpu_usage){clock_monotonic_ns(),
                              (uint64_t)spent.tv_sec * 1000000000U + (uint64_t)spent.tv_nsec,
                              usage.ru_nvcsw};
}

double cpu_usage_lost_ns(struct cpu_usage since, struct cpu_usage now)
{
    if (now.sleeps != since.sleeps)
        return 0;
    return fmax(0, (double)(now.wall_ns - since.wall_ns) -
                       (double)(now.processor_ns - since.processor_ns));
}

bool cpu_usage_preempted(struct cpu_usage since)
{
    struct cpu_usage now = cpu_usage_now();
    double lost_ns = cpu_usage_lost_ns(since, now);
    return lost_ns > 5e3 && lost_ns > 0.25 * (double)(now.wall_ns - since.wall_ns);
}
