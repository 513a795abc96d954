/* Like mpi4py, it is loaded late, and calls a function only if the MPI at hand has it. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#pragma weak MPI_Ibsend

#if MPI_VERSION >= 4
#pragma weak MPI_Send_c
__attribute__((used)) static __typeof__(&MPI_Send_c) large_send = MPI_Send_c;
#endif

__attribute__((visibility("default"))) int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    __typeof__(&MPI_Ibsend) volatile bound = MPI_Ibsend;
    printf("%s, %s\n", bound ? "bound" : "unbound",
           dlsym(RTLD_DEFAULT, "MPI_Ibsend") ? "found" : "not found");
    fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
