/* The workers' exchanges, over MPI. */
#include "core/base/transport.h"

#include <mpi.h>
#include <stdlib.h>
#include <time.h>

enum {
    PIECE_BYTES = 1 << 30, /* MPI 3 counts in ints */
    NAP_NS = 20000,
};

#define LEAST_SPIN_S 20e-6
#define MOST_SPIN_S 1e-3
#define SPIN_SHARE 0.25

static int worker_count;
static MPI_Request *requests;
static double resumed_s, nap_from_s;

static void abort_all(int status)
{
    MPI_Abort(MPI_COMM_WORLD, status);
}

static void open_world(uint32_t *own, uint32_t *count)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &worker_count);
    if (!(requests = calloc(2 * (size_t)worker_count, sizeof(MPI_Request))))
        abort_all(EXIT_FAILURE);
    *own = (uint32_t)rank;
    *count = (uint32_t)worker_count;
}

/*
 * MPI would spin, on a core that the worker which it waits for may need. Yielding would give a
 * whole time slice to any other busy process, so it naps.
 */
static void await(int count)
{
    for (int index = 0, done; index < count; index++)
        while (MPI_Test(&requests[index], &done, MPI_STATUS_IGNORE), !done)
            if (MPI_Wtime() > nap_from_s)
                nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    resumed_s = MPI_Wtime();
}

static void swap(const void *outgoing, void *incoming, size_t item_bytes)
{
    /* A nap is long beside a short round, and spinning wastes at most a share of each. */
    double now_s = MPI_Wtime(), spin_s = LEAST_SPIN_S + SPIN_SHARE * (now_s - resumed_s);
    nap_from_s = now_s + (spin_s < MOST_SPIN_S ? spin_s : MOST_SPIN_S);
    MPI_Ialltoall(outgoing, (int)item_bytes, MPI_BYTE, incoming, (int)item_bytes, MPI_BYTE,
                  MPI_COMM_WORLD, requests);
    await(1);
    nap_from_s = resumed_s + LEAST_SPIN_S;
}

static int piece_bytes(const struct transport_buffer *buffer, size_t offset)
{
    size_t left = buffer->size_bytes > offset ? buffer->size_bytes - offset : 0;
    return left < PIECE_BYTES ? (int)left : PIECE_BYTES;
}

static void deliver(const struct transport_buffer *outgoing,
                    const struct transport_buffer *incoming)
{
    for (size_t offset = 0;; offset += PIECE_BYTES) {
        int count = 0;
        for (int worker = 0; worker < worker_count; worker++)
            if (piece_bytes(&incoming[worker], offset))
                MPI_Irecv(incoming[worker].bytes + offset, piece_bytes(&incoming[worker], offset),
                          MPI_BYTE, worker, 0, MPI_COMM_WORLD, &requests[count++]);
        for (int worker = 0; worker < worker_count; worker++)
            if (piece_bytes(&outgoing[worker], offset))
                MPI_Isend(outgoing[worker].bytes + offset, piece_bytes(&outgoing[worker], offset),
                          MPI_BYTE, worker, 0, MPI_COMM_WORLD, &requests[count++]);
        if (!count)
            return;
        await(count);
    }
}

static void close_world(void)
{
    free(requests);
    MPI_Finalize();
}

__attribute__((visibility("default")))
const struct transport mpitare_transport = {open_world, swap, deliver, close_world, abort_all};
