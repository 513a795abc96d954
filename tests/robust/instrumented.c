/* One rank's short run, with regions, samples and call sites whose source lines can be found. */
#include <mpi.h>

static __attribute__((noinline)) void work(void)
{
    for (volatile int round = 0; round < 1000000; round++)
        continue;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int step = 0; step < 3; step++) {
        work();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
