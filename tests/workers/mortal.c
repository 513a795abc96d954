/* Preloaded into workers, it kills the last at its first exchange after $MORTAL_FILES exist. */
#include <glob.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>

__attribute__((visibility("default"))) int MPI_Ialltoall(const void *sendbuf, int sendcount,
                                                         MPI_Datatype sendtype, void *recvbuf,
                                                         int recvcount, MPI_Datatype recvtype,
                                                         MPI_Comm comm, MPI_Request *request)
{
    int rank, size;
    glob_t found;
    const char *pattern = getenv("MORTAL_FILES");
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &size);
    if (rank == size - 1 && pattern && !glob(pattern, 0, NULL, &found))
        raise(SIGKILL);
    return PMPI_Ialltoall(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm,
                          request);
}
