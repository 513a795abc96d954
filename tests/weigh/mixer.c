/*
 * mixer all|ring|threads SECONDS: makes every kind of call that switching must keep together, for
 * that long, and checks each answer. `ring` calls no collective.
 */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size, left, right;
static double seconds;

static void require(int is_right, const char *what)
{
    if (is_right)
        return;
    fprintf(stderr, "mixer: wrong %s on rank %d\n", what, rank);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) int count_down(int depth)
{
    return depth ? count_down(depth - 1) + 1 : 0;
}

static void exchange(int step, MPI_Comm comm)
{
    int got = -1, is_done = 0;
    MPI_Request requests[2];
    MPI_Irecv(&got, 1, MPI_INT, left, 0, comm, &requests[0]);
    MPI_Isend(&step, 1, MPI_INT, right, 0, comm, &requests[1]);
    require(count_down(20) == 20, "depth");
    while (step % 2 && !is_done)
        MPI_Test(&requests[0], &is_done, MPI_STATUS_IGNORE);
    MPI_Status statuses[2];
    MPI_Waitall(2, requests, statuses);
    require(got == step, "message");
}

static void take_probed(int step)
{
    int got = -1;
    MPI_Request request;
    MPI_Message message;
    MPI_Isend(&step, 1, MPI_INT, right, 1, MPI_COMM_WORLD, &request);
    MPI_Mprobe(left, 1, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(&got, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    require(got == step, "probed message");
}

static int goes_on(double start_s, int step, MPI_Comm comm)
{
    int mine = MPI_Wtime() - start_s < seconds, all = 0, told = step + rank;
    MPI_Bcast(&told, 1, MPI_INT, step % size, comm);
    require(told == step + step % size, "broadcast");
    MPI_Allreduce(&mine, &all, 1, MPI_INT, MPI_MIN, comm);
    return all;
}

static void *mix(void *argument)
{
    MPI_Comm comm = *(MPI_Comm *)argument;
    double start_s = MPI_Wtime();
    for (int step = 0; goes_on(start_s, step, comm); step++) {
        exchange(step, comm);
        if (comm != MPI_COMM_WORLD)
            continue;
        take_probed(step);
        if (step % 200)
            continue;
        MPI_Comm copy;
        MPI_Comm_dup(comm, &copy);
        MPI_Barrier(copy);
        MPI_Comm_free(&copy);
    }
    return NULL;
}

static void pass_around(void)
{
    double start_s = MPI_Wtime();
    for (int goes = 1, step = 0; goes; step++) {
        exchange(step, MPI_COMM_WORLD);
        goes = MPI_Wtime() - start_s < seconds;
        if (rank)
            MPI_Recv(&goes, 1, MPI_INT, left, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (right)
            MPI_Send(&goes, 1, MPI_INT, right, 2, MPI_COMM_WORLD);
    }
}

static void mix_in_threads(void)
{
    MPI_Comm comms[2];
    pthread_t other;
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[0]);
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    require(!pthread_create(&other, NULL, mix, &comms[1]), "thread");
    mix(&comms[0]);
    pthread_join(other, NULL);
    MPI_Comm_free(&comms[0]);
    MPI_Comm_free(&comms[1]);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    int has_threads = !strcmp(argv[1], "threads"), provided;
    seconds = strtod(argv[2], NULL);
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    if (has_threads)
        mix_in_threads();
    else if (!strcmp(argv[1], "ring"))
        pass_around();
    else
        mix(&(MPI_Comm){MPI_COMM_WORLD});
    MPI_Finalize();
    return EXIT_SUCCESS;
}
