/* A foreign PMPI tool that damages what MPI_Recv delivers. */
#pragma GCC visibility push(default)
#include <mpi.h>

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
             MPI_Status *status)
{
    int result = PMPI_Recv(buffer, count, type, peer, tag, comm, status);
    if (count > 0)
        *(unsigned char *)buffer ^= 1;
    return result;
}
