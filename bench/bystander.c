/* A tool that wraps only a function that the driver never calls: the gauge then weighs itself. */
#include <mpi.h>

__attribute__((visibility("default"))) int MPI_Irsend(const void *buffer, int count,
                                                      MPI_Datatype type, int peer, int tag,
                                                      MPI_Comm comm, MPI_Request *request)
{
    return PMPI_Irsend(buffer, count, type, peer, tag, comm, request);
}
