/* Starting each repetition on all ranks at once. Ranks leave a barrier at different times. */
#include "bench/passes.h"

void starts_synchronise(struct session *session)
{
    /* The drift is known from the first offset to the last, so trust it no further ahead. */
    const struct clock_offset *first = &session->first_offset, *last = &session->last_offset;
    double known_ns = (double)(last->local_ticks - first->local_ticks) / session->ticks_per_ns;
    int stale = session_ns_since(session, last->local_ticks) > fmin(4 * known_ns, 250e6);
    PMPI_Bcast(&stale, 1, MPI_INT, 0, session->world);
    if (!stale)
        return;
    clock_sync(session->world, session->source, &session->last_offset);
    session->root_ticks_per_tick = (double)(last->root_ticks - first->root_ticks) /
                                   (double)(last->local_ticks - first->local_ticks);
}

/* In rank 0's ticks. */
static uint64_t common_ticks(const struct session *session, double ahead_ns)
{
    const struct clock_offset *last = &session->last_offset;
    double ticks =
        (double)(session_ticks(session) - last->local_ticks) + ahead_ns * session->ticks_per_ns;
    return last->root_ticks + (uint64_t)(ticks * session->root_ticks_per_tick);
}

static uint64_t local_ticks_at(const struct session *session, uint64_t common)
{
    const struct clock_offset *last = &session->last_offset;
    return last->local_ticks +
           (uint64_t)((double)(common - last->root_ticks) / session->root_ticks_per_tick);
}

/* The first start of a series: far enough ahead for the news of it to reach every rank. */
static uint64_t agree_on_start(const struct task *task, double window_ns)
{
    const struct session *session = task->session;
    PMPI_Barrier(task->team);
    uint64_t before = session_ticks(session);
    PMPI_Barrier(task->team);
    double lead_ns = 3 * fmin(session_ns_since(session, before), 200e3) + fmin(window_ns, 5e3);
    uint64_t start = common_ticks(session, lead_ns);
    PMPI_Allreduce(MPI_IN_PLACE, &start, 1, MPI_UINT64_T, MPI_MAX, task->team);
    return local_ticks_at(session, start);
}

/* The slowest rank's time of each repetition, infinite if any rank was late. The first warms up. */
static void time_series(struct task *task, double window_ns, unsigned count, double *times_ns)
{
    const struct session *session = task->session;
    double tolerance_ns = fmax(150, window_ns / 50);
    uint64_t first = window_ns > 0 ? agree_on_start(task, window_ns) : 0;
    for (unsigned index = 0; index < count; index++) {
        uint64_t due = first + (uint64_t)(index * window_ns * session->ticks_per_ns), start;
        if (!first)
            PMPI_Barrier(task->team);
        do
            start = session_ticks(session);
        while (start < due && first);
        task_repeat(task, 1);
        times_ns[index] = session_ns_since(session, start);
        if (first && (double)(start - due) / session->ticks_per_ns > tolerance_ns)
            times_ns[index] = INFINITY;
    }
    PMPI_Allreduce(MPI_IN_PLACE, times_ns, (int)count, MPI_DOUBLE, MPI_MAX, task->team);
}

/*
 * Late starts are made up for, not averaged out: a stall makes the starts after it late, and
 * would weigh too much in a shortened block.
 */
double starts_time_ns(struct task *task, struct starts *starts, unsigned repetitions)
{
    enum {
        MOST_SERIES = 8,
    };
    double times_ns[STARTS_MAX_REPETITIONS + 1], sum_ns = 0, window_ns = starts->window_ns;
    for (int series = 0; repetitions && series < MOST_SERIES; series++) {
        unsigned count = repetitions + 1;
        time_series(task, window_ns, count, times_ns);
        for (unsigned index = 1; index < count; index++)
            if (isinf(times_ns[index])) {
                starts->late++;
            } else {
                sum_ns += times_ns[index];
                repetitions--;
            }
        window_ns *= 1.5;
    }
    return repetitions ? NAN : sum_ns;
}
