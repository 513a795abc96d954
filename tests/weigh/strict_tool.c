/*
 * A tool that a careless switch would break. It synchronises before collectives, and aborts if a
 * receive, message or region that it saw begin ends behind its back. With STRICT_TOOL=piggyback it
 * also sends a message of its own after each of the program's.
 */
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEPTH = 64,
};

static _Atomic long collectives, receives, visits;
static _Thread_local MPI_Request open_receive;
static _Thread_local int has_receive, has_message, depth;
static _Thread_local void *open_regions[MOST_DEPTH];

static void require(int is_right, const char *what)
{
    if (is_right)
        return;
    fprintf(stderr, "strict tool: %s\n", what);
    abort();
}

static void synchronise(MPI_Comm comm)
{
    collectives++;
    PMPI_Barrier(comm);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    synchronise(comm);
    return PMPI_Allreduce(in, out, count, type, op, comm);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    synchronise(comm);
    return PMPI_Bcast(buffer, count, type, root, comm);
}

int MPI_Barrier(MPI_Comm comm)
{
    synchronise(comm);
    return PMPI_Barrier(comm);
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    const char *mode = getenv("STRICT_TOOL");
    int code = PMPI_Isend(buffer, count, type, to, tag, comm, request);
    MPI_Request own;
    if (mode && !strcmp(mode, "piggyback") && !PMPI_Isend(NULL, 0, MPI_INT, to, 99, comm, &own))
        PMPI_Request_free(&own);
    return code;
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    require(!has_receive, "a receive ended unseen");
    int code = PMPI_Irecv(buffer, count, type, from, tag, comm, request);
    receives++;
    has_receive = 1;
    open_receive = *request;
    return code;
}

int MPI_Test(MPI_Request *request, int *is_done, MPI_Status *status)
{
    require(has_receive && *request == open_receive, "a receive began unseen");
    int code = PMPI_Test(request, is_done, status);
    has_receive = !*is_done;
    return code;
}

int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    has_receive = 0;
    return PMPI_Waitall(count, requests, statuses);
}

int MPI_Mprobe(int from, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    require(!has_message++, "a message was received unseen");
    return PMPI_Mprobe(from, tag, comm, message, status);
}

int MPI_Mrecv(void *buffer, int count, MPI_Datatype type, MPI_Message *message, MPI_Status *status)
{
    require(has_message--, "a message was probed unseen");
    return PMPI_Mrecv(buffer, count, type, message, status);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);

void __cyg_profile_func_enter(void *function, void *site)
{
    (void)site;
    require(depth < MOST_DEPTH, "regions ended unseen");
    visits++;
    open_regions[depth++] = function;
}

void __cyg_profile_func_exit(void *function, void *site)
{
    (void)site;
    require(depth && open_regions[--depth] == function, "a region began unseen");
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int MPI_Finalize(void)
{
    printf("saw %ld %ld %ld\n", (long)collectives, (long)receives, (long)visits);
    return PMPI_Finalize();
}
