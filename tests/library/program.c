/* 1,000 round trips of 8 bytes, and 10 reductions of 512, for the example profiler to watch. */
#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;
    double values[64] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int turn = 0; turn < 2000; turn++)
        if (turn % 2 == rank)
            MPI_Send(values, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
        else
            MPI_Recv(values, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int turn = 0; turn < 10; turn++)
        MPI_Allreduce(MPI_IN_PLACE, values, 64, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return MPI_Finalize();
}
