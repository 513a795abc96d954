/* A foreign tool that defines both names of a function and looks up the next, as Darshan does. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static long sends;

static void spin(void)
{
    for (double end_s = PMPI_Wtime() + 5e-6; PMPI_Wtime() < end_s;)
        ;
}

EXPORTED int PMPI_Send(const void *data, int count, MPI_Datatype type, int peer, int tag,
                       MPI_Comm comm)
{
    sends += comm == MPI_COMM_WORLD;
    spin();
    return NEXT(PMPI_Send)(data, count, type, peer, tag, comm);
}

EXPORTED int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[])
{
    spin();
    return PMPI_Waitall(count, requests, statuses);
}

EXPORTED int PMPI_Finalize(void)
{
    int code = NEXT(PMPI_Finalize)();
    fprintf(stderr, "the tool saw %ld sends\n", sends);
    return code;
}

EXPORTED __typeof__(PMPI_Send) MPI_Send __attribute__((alias("PMPI_Send")));
EXPORTED __typeof__(PMPI_Finalize) MPI_Finalize __attribute__((alias("PMPI_Finalize")));
