/* footprint CALLS same|new: sends to nobody, with one tag or ever new ones; prints peak KiB. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    MPI_Init(&argc, &argv);
    int *largest_tag, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest_tag, &found);
    long tags = strcmp(argv[2], "new") != 0 ? 1 : *largest_tag;
    for (long call = strtol(argv[1], NULL, 10); call > 0; call--)
        MPI_Send(&found, 1, MPI_INT, MPI_PROC_NULL, (int)(call % tags), MPI_COMM_WORLD);
    MPI_Finalize();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    return 0;
}
