/* What one launch of the driver knows about itself. Only rank 0's output is written. */
#ifndef MPITARE_BENCH_SESSION_H
#define MPITARE_BENCH_SESSION_H

#include "bench/api.h"
#include "bench/topology.h"
#include "core/files/document.h"
#include "core/timing/clock_sync.h"

struct session {
    const json_t *plan;
    const json_t *suite;
    json_t *output;
    int heartbeat; /* a file that grows while the launch makes progress, or -1 */
    uint64_t beat_ns;

    struct api arms[ARM_COUNT];
    MPI_Comm world; /* for the driver's own traffic, which goes through PMPI_* */
    int rank, size;
    uint64_t random; /* the same on all ranks */

    enum clock_source source;
    double ticks_per_ns;
    struct clock_offset first_offset, last_offset;
    double root_ticks_per_tick;

    hwloc_topology_t topology;
    hwloc_cpuset_t allowed;        /* as the launcher left it */
    int thread;                    /* the hardware thread that this rank is bound to, or -1 */
    int partners[PLACEMENT_COUNT]; /* the first rank placed so from rank 0; 0 for none */
    enum placement widest;
    bool oversubscribed;
    int threads_per_rank; /* hardware threads that each rank could have, at least */

    uint8_t *pool; /* message buffers */
    size_t pool_bytes;
    uint8_t *ballast; /* for emptying the caches */
    size_t ballast_bytes;
};

/* Binds this rank, and notes the conditions. Collective. */
void session_place(struct session *session);
void session_note_conditions(struct session *session);

void session_warn(struct session *session, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
_Noreturn void session_abort(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed, and never NULL. */
void *session_allocate(size_t count, size_t size);

/* Whether a setting of the suite is `word`. */
bool session_is(const struct session *session, const char *key, const char *word);

void session_beat(struct session *session);

/* A barrier in which idle ranks sleep, and leave their cores and caches to the others. */
void session_gather(const struct session *session);

static inline uint64_t session_ticks(const struct session *session)
{
    return clock_ticks(session->source);
}

/* Read only once all earlier instructions have finished, and before any later one starts. */
static inline uint64_t session_settled_ticks(const struct session *session)
{
    clock_settle();
    uint64_t ticks = session_ticks(session);
    clock_settle();
    return ticks;
}

static inline double session_ns_since(const struct session *session, uint64_t ticks)
{
    return (double)(session_ticks(session) - ticks) / session->ticks_per_ns;
}

void session_spin(const struct session *session, double duration_ns);

/* Those of this core, by a walk through twice their size. */
void session_empty_caches(struct session *session);

/* Tells time that the system took from this process, from time that a monitor took. */
struct cpu_usage {
    uint64_t wall_ns, processor_ns;
    long sleeps;
};

struct cpu_usage cpu_usage_now(void);

/* Time off the processor since `since`; 0 if the thread slept, as a monitor may make it. */
double cpu_usage_lost_ns(struct cpu_usage since, struct cpu_usage now);

/* Whether that was much of the time: a long stall is not excused by a short preemption. */
bool cpu_usage_preempted(struct cpu_usage since);

#endif
