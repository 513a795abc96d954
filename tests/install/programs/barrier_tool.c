/* A tool that names no MPI library either. */
#include <mpi.h>

__attribute__((visibility("default"))) int MPI_Barrier(MPI_Comm comm)
{
    return PMPI_Barrier(comm);
}
