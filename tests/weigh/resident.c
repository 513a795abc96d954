/* A program that needs its core's cache: between barriers it follows links through 768 KiB. */
#include "core/base/random.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LINES = 768 * 1024 / 64,
    STEPS = 2000,
};

static struct {
    _Alignas(64) uint32_t next;
} lines[LINES];

int main(int argc, char **argv)
{
    uint64_t random = 1;
    for (uint32_t line = 1; line < LINES; line++) {
        uint32_t other = (uint32_t)random_below(&random, line);
        lines[line].next = lines[other].next;
        lines[other].next = line;
    }
    MPI_Init(&argc, &argv);
    uint32_t at = 0;
    for (int step = 0; step < STEPS; step++) {
        for (int hop = 0; hop < LINES; hop++)
            at = lines[at].next;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return at ? EXIT_FAILURE : EXIT_SUCCESS;
}
