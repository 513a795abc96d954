#include "core/timing/clock_sync.h"

#include <sched.h>
#include <stdbool.h>

enum {
    TAG = 0x7a7e,
    LEAST_TRIPS = 3,
    MOST_TRIPS = 200,
    BUDGET_NS = 20000000, /* for one burst, should ranks share a core */
    SPIN_NS = 100000,
};

/* Each rank's view of rank 0's clock, as a line through its best round trip. */
struct view {
    enum clock_source source;
    struct clock_offset offset;
    double ticks_per_ns;
    double root_ticks_per_ns;
};

struct answer {
    uint64_t root_ticks;
    uint64_t error_ticks;
    double root_ticks_per_ns;
};

static int receive(void *data, int size, int from, MPI_Comm comm)
{
    MPI_Request request;
    int done = 0, code = PMPI_Irecv(data, size, MPI_BYTE, from, TAG, comm, &request);
    uint64_t start_ns = clock_monotonic_ns();
    for (unsigned polls = 1; code == MPI_SUCCESS && !done; polls++) {
        code = PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
        if (!done && polls % 64 == 0 && clock_monotonic_ns() - start_ns > SPIN_NS)
            sched_yield();
    }
    return code;
}

static struct answer answer_now(const struct view *view, bool is_root)
{
    /* The two rates come from different crystals, so the line strays with time. */
    const double worst_drift = 200e-6;
    uint64_t now = clock_ticks(view->source);
    if (is_root)
        return (struct answer){now, 0, view->ticks_per_ns};
    double elapsed =
        (double)(now - view->offset.local_ticks) / view->ticks_per_ns * view->root_ticks_per_ns;
    return (struct answer){view->offset.root_ticks + (uint64_t)elapsed,
                           view->offset.error_ticks + (uint64_t)(elapsed * worst_drift),
                           view->root_ticks_per_ns};
}

/* Question and answer have one size, so that both directions take the same time. */
static int serve(const struct view *view, bool is_root, int child, MPI_Comm comm)
{
    for (;;) {
        struct answer question;
        int code = receive(&question, sizeof question, child, comm);
        if (code != MPI_SUCCESS || !question.root_ticks)
            return code;
        struct answer answer = answer_now(view, is_root);
        code = PMPI_Send(&answer, sizeof answer, MPI_BYTE, child, TAG, comm);
        if (code != MPI_SUCCESS)
            return code;
    }
}

static int ask(struct view *view, int parent, MPI_Comm comm)
{
    struct answer question = {.root_ticks = 1}, answer = {0};
    uint64_t fastest = UINT64_MAX, deadline_ns = UINT64_MAX;
    for (int trip = 0; trip < MOST_TRIPS; trip++) {
        uint64_t sent = clock_ticks(view->source);
        int code = PMPI_Send(&question, sizeof question, MPI_BYTE, parent, TAG, comm);
        if (code == MPI_SUCCESS)
            code = receive(&answer, sizeof answer, parent, comm);
        if (code != MPI_SUCCESS)
            return code;
        uint64_t round_trip = clock_ticks(view->source) - sent;
        if (round_trip < fastest) {
            fastest = round_trip;
            view->root_ticks_per_ns = answer.root_ticks_per_ns;
            double half = (double)round_trip / 2 / view->ticks_per_ns * answer.root_ticks_per_ns;
            view->offset = (struct clock_offset){sent + round_trip / 2, answer.root_ticks,
                                                 answer.error_ticks + (uint64_t)half + 1};
        }
        /* The first trip includes the wait for the parent's turn. */
        if (trip == 0)
            deadline_ns = clock_monotonic_ns() + BUDGET_NS;
        if (trip >= LEAST_TRIPS && clock_monotonic_ns() > deadline_ns)
            break;
    }
    question.root_ticks = 0;
    return PMPI_Send(&question, sizeof question, MPI_BYTE, parent, TAG, comm);
}

int clock_sync(MPI_Comm comm, enum clock_source source, struct clock_offset *offset)
{
    int rank = 0, size = 1, code = MPI_SUCCESS;
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    struct clock_mark start = clock_mark_now(source);
    struct view view = {.source = source, .ticks_per_ns = clock_ticks_per_ns(source, start)};
    view.offset.local_ticks = view.offset.root_ticks = clock_ticks(source);

    /* Far partners first, so that the last rounds tend to stay within a node. */
    int stride = 1;
    while (stride < size - stride)
        stride *= 2;
    for (; stride && code == MPI_SUCCESS; stride /= 2) {
        if (rank % stride != 0)
            continue;
        if (rank / stride % 2)
            code = ask(&view, rank - stride, comm);
        else if (stride < size - rank)
            code = serve(&view, rank == 0, rank + stride, comm);
    }
    *offset = view.offset;
    return code;
}
