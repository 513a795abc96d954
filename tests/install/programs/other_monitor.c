/* Stands for the monitor of another build, and says if a call reaches it from the program. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int MPI_Comm_rank(const void *comm, int *rank)
{
    Dl_info caller;
    if (dladdr(__builtin_return_address(0), &caller))
        printf("the other monitor, called from %s\n", basename(caller.dli_fname));
    return ((int (*)(const void *, int *))dlsym(RTLD_NEXT, "PMPI_Comm_rank"))(comm, rank);
}
