/* A shared library with no debug information, and the symbols that C++ would give it. */
#include "tests/explain/mesh.h"

#include <mpi.h>

static volatile int calls; /* so that no call is a jump */

__attribute__((noinline)) void mesh_reduce(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    calls++;
}

void mesh_solve(void)
{
    mesh_reduce();
    calls++;
}
