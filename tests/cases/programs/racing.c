#include "tests/cases/programs/scenario.h"

#include <stdio.h>
#include <unistd.h>

/*
 * Three ranks, numbered backwards. World rank 1 wins by 80 ms, unless a delay in MPI_Comm_size
 * holds it up. Prints the line of the receive.
 */
SCENARIO(racing)
{
    MPI_Comm backwards;
    int size, line = __LINE__ + 5;
    MPI_Comm_split(WORLD, 0, -rank, &backwards);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        for (int turn = 0; turn < 2; turn++)
            MPI_Recv(received, 1, MPI_INT, MPI_ANY_SOURCE, 0, backwards, MPI_STATUS_IGNORE);
        printf("%d\n", line);
    } else {
        if (rank == 1)
            MPI_Comm_size(WORLD, &size);
        else
            usleep(80000);
        MPI_Send(sent, 1, MPI_INT, 2, 0, backwards);
    }
    MPI_Comm_free(&backwards);
}

/* Three ranks. Every receive is a wildcard, and yet each has only one message that it can take. */
SCENARIO(taking_turns)
{
    MPI_Request request;
    for (int turn = 1; turn <= 2; turn++) {
        if (rank == 0) {
            MPI_Irecv(received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else if (rank == turn) {
            MPI_Send(sent, 1, MPI_INT, 0, turn, WORLD);
        }
        MPI_Barrier(WORLD);
    }
}
