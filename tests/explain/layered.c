/* Calls MPI through a library, and through a halo routine that two kernels call in many ways. */
#include "tests/explain/mesh.h"

#include <mpi.h>
#include <unistd.h>

#define ROUTINE static __attribute__((noinline)) void

static int rank;
static volatile int calls; /* so that no call is a jump */

ROUTINE exchange_the_halo_with_the_neighbouring_ranks(void)
{
    usleep(rank ? 0 : 1000);
    MPI_Sendrecv(NULL, 0, MPI_BYTE, !rank, 0, NULL, 0, MPI_BYTE, !rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    calls++;
}

ROUTINE smooth(void)
{
    exchange_the_halo_with_the_neighbouring_ranks();
    exchange_the_halo_with_the_neighbouring_ranks();
    calls++;
}

ROUTINE multiply_the_sparse_matrix_by_the_vector(void)
{
    exchange_the_halo_with_the_neighbouring_ranks();
    calls += 2;
}

ROUTINE cycle(void)
{
    smooth();
    multiply_the_sparse_matrix_by_the_vector();
    smooth();
    usleep(rank ? 0 : 3000);
    mesh_solve();
    calls++;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 10; round++) {
        cycle();
        multiply_the_sparse_matrix_by_the_vector();
        cycle();
    }
    return MPI_Finalize();
}
