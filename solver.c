/*
 * The tutorial's program: heat spreads along a rod that is cut among the ranks. It talks often, so
 * monitors slow it, and rank 0 alone works out the flame, so the others wait.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 1000,
    STEPS = 2000,
    STEPS_BETWEEN_SUMS = 10,
    FLAME_ROUNDS = 400,
};

static double flame(double heat)
{
    for (int round = 0; round < FLAME_ROUNDS; round++)
        heat = 0.999 * heat + 1;
    return heat;
}

static void spread(const double *rod, double *next)
{
    for (int cell = 1; cell <= CELLS; cell++)
        next[cell] = 0.25 * rod[cell - 1] + 0.5 * rod[cell] + 0.25 * rod[cell + 1];
}

int main(int argc, char **argv)
{
    static double rods[2][CELLS + 2];
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    int right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    for (int cell = 0; cell < CELLS + 2; cell++)
        rods[0][cell] = rods[1][cell] = 20;

    double sum = 0;
    for (int step = 0; step < STEPS; step++) {
        double *rod = rods[step % 2];
        if (rank == 0)
            rod[0] = flame(rod[1]);
        MPI_Sendrecv(&rod[CELLS], 1, MPI_DOUBLE, right, 0, &rod[0], 1, MPI_DOUBLE, left, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(&rod[1], 1, MPI_DOUBLE, left, 1, &rod[CELLS + 1], 1, MPI_DOUBLE, right, 1,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        spread(rod, rods[(step + 1) % 2]);
        if (step % STEPS_BETWEEN_SUMS == 0)
            MPI_Allreduce(&rod[CELLS / 2], &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%.3f degrees in the middle of a piece, on average\n", sum / ranks);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
