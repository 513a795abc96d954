/* A foreign tool that replaces PMPI_Send too, so that no call is bare. */
#include <dlfcn.h>
#include <mpi.h>

__attribute__((visibility("default"))) int PMPI_Send(const void *data, int count, MPI_Datatype type,
                                                     int peer, int tag, MPI_Comm comm)
{
    __typeof__(PMPI_Send) *real = dlsym(RTLD_NEXT, "PMPI_Send");
    for (double end_s = PMPI_Wtime() + 5e-6; PMPI_Wtime() < end_s;)
        ;
    return real(data, count, type, peer, tag, comm);
}

__attribute__((visibility("default"))) int MPI_Send(const void *data, int count, MPI_Datatype type,
                                                    int peer, int tag, MPI_Comm comm)
{
    return PMPI_Send(data, count, type, peer, tag, comm);
}
