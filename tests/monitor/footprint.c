/*
 * footprint CALLS same|new|scattered|sizes: sends to nobody with one tag, with rising ones or with
 * scattered ones; or to itself, with ever other tags and sizes. Prints peak KiB and the largest
 * tag.
 */
#include "tests/monitor/footprint.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static void send_to_self(int size_bytes, int tag)
{
    static char sent[FOOTPRINT_SIZES], received[FOOTPRINT_SIZES];
    MPI_Sendrecv(sent, size_bytes, MPI_BYTE, 0, tag, received, size_bytes, MPI_BYTE, 0, MPI_ANY_TAG,
                 MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    MPI_Init(&argc, &argv);
    int *largest_tag, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest_tag, &found);
    int has_sizes = !strcmp(argv[2], "sizes"), rises = !strcmp(argv[2], "new");
    int tag_mask = strcmp(argv[2], "same") != 0 ? *largest_tag : 0;
    for (long call = 0, calls = strtol(argv[1], NULL, 10); call < calls; call++) {
        int tag = rises ? (int)call & tag_mask : scattered_tag(call, tag_mask);
        if (has_sizes)
            send_to_self((int)(call / 3 % FOOTPRINT_SIZES), tag);
        else
            MPI_Send(&found, 1, MPI_INT, MPI_PROC_NULL, tag, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld %d\n", usage.ru_maxrss, tag_mask);
    return 0;
}
