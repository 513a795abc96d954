/* The measurements behind a LogGP model, for each placement. */
#include "bench/passes.h"

enum {
    SMALL_BYTES = 8,
    LARGEST_BYTES = 2 << 20,
    DATA_TAG = 1,
    GO_TAG = 2,
};

static double bare_ns(struct session *session, enum catalogue_id id, int size_bytes, int partner,
                      double budget_ns)
{
    struct task task;
    task_open(&task, session, &catalogue[id], size_bytes, partner);
    double time_ns = task.operation ? blocks_bare_ns(&task, budget_ns) : NAN;
    task_close(&task);
    return time_ns;
}

/* Whether a send completes while its receiver is inside MPI, but has not posted the receive. */
static bool is_eager(struct task *task, int size_bytes, double patience_ns)
{
    int done = 0, other = task->rank ? 0 : 1;
    PMPI_Barrier(task->team);
    if (task->rank) {
        PMPI_Recv(&done, 1, MPI_INT, other, GO_TAG, task->team, MPI_STATUS_IGNORE);
        PMPI_Recv(task->receive, size_bytes, MPI_BYTE, other, DATA_TAG, task->team,
                  MPI_STATUS_IGNORE);
        return done;
    }
    MPI_Request request;
    PMPI_Isend(task->send, size_bytes, MPI_BYTE, other, DATA_TAG, task->team, &request);
    for (uint64_t start = session_ticks(task->session);
         !done && session_ns_since(task->session, start) < patience_ns + size_bytes;)
        PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
    PMPI_Send(&done, 1, MPI_INT, other, GO_TAG, task->team);
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
    return done;
}

/* A refusal may be a preempted receiver, so it is asked twice; a completion is proof. */
static int find_eager_limit(struct session *session, int partner, double patience_ns)
{
    struct task task;
    int eager = 0, waiting = LARGEST_BYTES + 1;
    task_open(&task, session, &catalogue[CATALOGUE_pingpong], LARGEST_BYTES, partner);
    while (task.operation && waiting - eager > 1) {
        int size_bytes = eager + (waiting - eager) / 2;
        if (size_bytes > 4 * eager + 1024)
            size_bytes = 4 * eager + 1024;
        if (is_eager(&task, size_bytes, patience_ns) ||
            is_eager(&task, size_bytes, 3 * patience_ns))
            eager = size_bytes;
        else
            waiting = size_bytes;
    }
    task_close(&task);
    PMPI_Bcast(&eager, 1, MPI_INT, 0, session->world);
    return eager;
}

static double empty_lap_ns(const struct session *session)
{
    enum {
        LAPS = 200,
    };
    uint64_t start = session_settled_ticks(session), end = start;
    for (int lap = 0; lap < LAPS; lap++)
        end = session_settled_ticks(session);
    return (double)(end - start) / LAPS / session->ticks_per_ns;
}

static void measure_overheads(struct session *session, int partner, double budget_ns, json_t *link)
{
    struct task task;
    task_open(&task, session, &catalogue[CATALOGUE_pingpong], SMALL_BYTES, partner);
    if (task.operation)
        json_object_set_new(
            link, "calls",
            calls_measure(&task, blocks_find_pace(&task, budget_ns), false, budget_ns));
    task_close(&task);
    document_set_number(link, "clock_ns", fmin(empty_lap_ns(session), empty_lap_ns(session)));
}

static json_t *measure_link(struct session *session, enum placement placement, double budget_ns)
{
    int partner = session->partners[placement];
    double step_ns = budget_ns / 16;
    json_t *link = json_pack("{ss}", "placement", placement_names[placement]);
    double small_ns = bare_ns(session, CATALOGUE_pingpong, SMALL_BYTES, partner, step_ns);
    int limit_bytes = find_eager_limit(session, partner, 50e3 + 10 * small_ns);
    document_set_count(link, "eager_limit_bytes", (size_t)limit_bytes);
    document_set_number(link, "gap_ns",
                        bare_ns(session, CATALOGUE_stream, SMALL_BYTES, partner, step_ns));
    measure_overheads(session, partner, step_ns, link);

    const int sizes[] = {SMALL_BYTES, 64,      512,         4 << 10,        32 << 10,
                         256 << 10,   1 << 20, limit_bytes, limit_bytes + 1};
    json_t *transfers = json_array();
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++) {
        json_t *transfer = json_pack("{si}", "bytes", sizes[index]);
        document_set_number(transfer, "time_ns",
                            bare_ns(session, CATALOGUE_pingpong, sizes[index], partner, step_ns));
        json_array_append_new(transfers, transfer);
    }
    json_object_set_new(link, "transfers", transfers);
    return link;
}

void network_measure(struct session *session, double budget_ns)
{
    json_t *links = json_array();
    for (enum placement placement = 0; placement < PLACEMENT_COUNT; placement++)
        if (session->partners[placement])
            json_array_append_new(links, measure_link(session, placement, budget_ns));
    json_object_set_new(session->output, "network", links);
}
