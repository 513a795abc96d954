/*
 * three_ways LIBRARY: the tutorial's heat on 2 ranks, in rounds of three blocks: bare, straight
 * through that tool, and through whatever takes MPI's names. Prints the seconds that the first
 * takes, and that the others add.
 */
#include "core/base/clock.h"
#include "core/base/loaded.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 1000,
    FLAME_ROUNDS = 400,
    BLOCK_STEPS = 100,
    STEPS_BETWEEN_SUMS = 10,
    ROUNDS = 1000,
};

enum {
    BARE,
    ALONE,
    GAUGED,
    WAYS,
};

struct way {
    __typeof__(MPI_Sendrecv) *exchange;
    __typeof__(MPI_Allreduce) *reduce;
};

__attribute__((noinline)) static double time_block(const struct way *way, int rank)
{
    static double rods[2][CELLS + 2];
    int left = rank ? 0 : MPI_PROC_NULL, right = rank ? MPI_PROC_NULL : 1;
    uint64_t start_ns = clock_monotonic_ns();
    for (int step = 0; step < BLOCK_STEPS; step++) {
        double *rod = rods[step % 2], *next = rods[(step + 1) % 2], sum;
        if (rank == 0) {
            double heat = rod[1];
            for (int round = 0; round < FLAME_ROUNDS; round++)
                heat = 0.999 * heat + 1;
            rod[0] = heat;
        }
        way->exchange(&rod[CELLS], 1, MPI_DOUBLE, right, 0, &rod[0], 1, MPI_DOUBLE, left, 0,
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        way->exchange(&rod[1], 1, MPI_DOUBLE, left, 1, &rod[CELLS + 1], 1, MPI_DOUBLE, right, 1,
                      MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        /* The added heat keeps the numbers from becoming subnormal, and so slow. */
        for (int cell = 1; cell <= CELLS; cell++)
            next[cell] = 0.25 * rod[cell - 1] + 0.5 * rod[cell] + 0.25 * rod[cell + 1] + 1e-9;
        if (step % STEPS_BETWEEN_SUMS == STEPS_BETWEEN_SUMS - 1)
            way->reduce(&rod[CELLS / 2], &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    return (double)(clock_monotonic_ns() - start_ns) * 1e-9;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* As if every round had taken the mean of the middle half. */
static double total_s(double seconds[ROUNDS])
{
    qsort(seconds, ROUNDS, sizeof *seconds, compare);
    double sum_s = 0;
    for (int round = ROUNDS / 4; round < ROUNDS - ROUNDS / 4; round++)
        sum_s += seconds[round];
    return 2 * sum_s;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void *mpi = loaded_library((void *)PMPI_T_init_thread);
    void *tool = argc == 2 ? dlopen(argv[1], RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const struct way ways[WAYS] = {
        {loaded_symbol(mpi, "PMPI_Sendrecv", NULL), loaded_symbol(mpi, "PMPI_Allreduce", NULL)},
        {loaded_symbol(tool, "MPI_Sendrecv", NULL), loaded_symbol(tool, "MPI_Allreduce", NULL)},
        {MPI_Sendrecv, MPI_Allreduce},
    };
    if (!ways[ALONE].exchange || !ways[ALONE].reduce) {
        fputs("three_ways: name the loaded library that has the tool's MPI wrappers\n", stderr);
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }

    /* Six rounds take the six orders. */
    static double seconds[WAYS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < WAYS; turn++) {
            int way = (round / 2 + (round % 2 ? turn : WAYS - turn)) % WAYS;
            seconds[way][round] = time_block(&ways[way], rank);
        }
        seconds[ALONE][round] -= seconds[BARE][round];
        seconds[GAUGED][round] -= seconds[BARE][round];
    }
    if (rank == 0)
        printf("three ways: %g %g %g\n", total_s(seconds[BARE]), total_s(seconds[ALONE]),
               total_s(seconds[GAUGED]));
    MPI_Finalize();
    return EXIT_SUCCESS;
}
