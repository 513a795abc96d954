/* A foreign tool with the habits of real ones: calls of its own, and both ways of going on. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))

static long sends;

EXPORTED int MPI_Send(const void *buffer, int count, MPI_Datatype type, int peer, int tag,
                      MPI_Comm comm)
{
    sends++;
    return ((__typeof__(&MPI_Send))dlsym(RTLD_NEXT, "MPI_Send"))(buffer, count, type, peer, tag,
                                                                 comm);
}

EXPORTED int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                           MPI_Comm comm)
{
    int rank, own = 1, sum;
    MPI_Comm_rank(comm, &rank);
    PMPI_Barrier(comm);
    int code = PMPI_Allreduce(in, out, count, type, op, comm);
    PMPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, comm);
    return code;
}

EXPORTED int MPI_Finalize(void)
{
    fprintf(stderr, "the tool saw %ld sends\n", sends);
    return PMPI_Finalize();
}
