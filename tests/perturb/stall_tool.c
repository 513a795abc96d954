/*
 * A foreign PMPI tool that costs nothing, but for a stall of 3 ms once in 1,000 calls, before and
 * after the real call in turn. Ranks stall at the same call, or with STALL_APART set at different
 * ones. It shares no code with mpitare.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#pragma GCC visibility push(default)
#include <mpi.h>

enum {
    STALL_NS = 3000000,
    PERIOD_CALLS = 1000,
};

static long calls;

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void stall_if(bool due)
{
    if (due)
        for (long long end_ns = now_ns() + STALL_NS; now_ns() < end_ns;)
            continue;
}

int MPI_Init(int *argc, char ***argv)
{
    int result = PMPI_Init(argc, argv), rank, ranks;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
    calls = getenv("STALL_APART") ? (long)rank * PERIOD_CALLS / ranks : 0;
    return result;
}

#define WRAP(name, arguments, ...)                                                                 \
    int MPI_##name(__VA_ARGS__)                                                                    \
    {                                                                                              \
        calls = (calls + 1) % (2 * PERIOD_CALLS);                                                  \
        stall_if(calls == PERIOD_CALLS);                                                           \
        int result = PMPI_##name arguments;                                                        \
        stall_if(calls == 0);                                                                      \
        return result;                                                                             \
    }

#define MESSAGE buffer, count, type, peer, tag, comm
#define ENVELOPE int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm
#define ACCESS buffer, count, type, peer, offset, far_count, far_type, window
#define TARGET                                                                                     \
    int count, MPI_Datatype type, int peer, MPI_Aint offset, int far_count, MPI_Datatype far_type, \
        MPI_Win window

WRAP(Send, (MESSAGE), const void *buffer, ENVELOPE)
WRAP(Recv, (MESSAGE, status), void *buffer, ENVELOPE, MPI_Status *status)
WRAP(Isend, (MESSAGE, request), const void *buffer, ENVELOPE, MPI_Request *request)
WRAP(Irecv, (MESSAGE, request), void *buffer, ENVELOPE, MPI_Request *request)
WRAP(Sendrecv, (sent, sent_count, sent_type, destination, sent_tag, MESSAGE, status),
     const void *sent, int sent_count, MPI_Datatype sent_type, int destination, int sent_tag,
     void *buffer, ENVELOPE, MPI_Status *status)
WRAP(Startall, (count, requests), int count, MPI_Request requests[])
WRAP(Waitall, (count, requests, statuses), int count, MPI_Request requests[], MPI_Status statuses[])
WRAP(Barrier, (comm), MPI_Comm comm)
WRAP(Allreduce, (sent, received, count, type, op, comm), const void *sent, void *received,
     int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
WRAP(Put, (ACCESS), const void *buffer, TARGET)
WRAP(Get, (ACCESS), void *buffer, TARGET)
WRAP(Win_fence, (assertion, window), int assertion, MPI_Win window)
