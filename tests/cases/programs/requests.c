#include "tests/cases/programs/scenario.h"

#include <stdio.h>
#include <stdlib.h>

/* MPICH gives all sends that are already complete one handle. */
SCENARIO(shared_handles)
{
    enum {
        COUNT = 8,
    };
    MPI_Request sends[COUNT], receives[COUNT];
    MPI_Status statuses[COUNT];
    for (int index = 0; index < COUNT; index++)
        MPI_Isend(&sent[index], 1, MPI_INT, other, index % 2, WORLD, &sends[index]);
    for (int index = 0; index < COUNT; index++)
        MPI_Irecv(&received[index], 1, MPI_INT, other, index % 2, WORLD, &receives[index]);
    for (int index = COUNT - 1; index >= COUNT / 2; index--)
        MPI_Wait(&sends[index], MPI_STATUS_IGNORE);
    MPI_Waitall(COUNT, receives, statuses);
    MPI_Waitall(COUNT / 2, sends, statuses);
    CHECK(received[COUNT - 1] == 100 * other + COUNT - 1);
}

static void complete_nothing(MPI_Request requests[2])
{
    MPI_Status statuses[2];
    int flag, index, count, indices[2];
    for (int each = 0; each < 2; each++) {
        MPI_Wait(&requests[each], statuses);
        CHECK(statuses->MPI_SOURCE == MPI_ANY_SOURCE && statuses->MPI_TAG == MPI_ANY_TAG);
        MPI_Test(&requests[each], &flag, MPI_STATUS_IGNORE);
        CHECK(flag);
    }
    MPI_Request_get_status(requests[0], &flag, statuses);
    CHECK(flag);
    MPI_Waitall(2, requests, statuses);
    MPI_Testall(2, requests, &flag, statuses);
    CHECK(flag);
    MPI_Waitany(2, requests, &index, statuses);
    CHECK(index == MPI_UNDEFINED);
    MPI_Testany(2, requests, &index, &flag, statuses);
    CHECK(flag && index == MPI_UNDEFINED);
    MPI_Waitsome(2, requests, &count, indices, statuses);
    CHECK(count == MPI_UNDEFINED);
    MPI_Testsome(2, requests, &count, indices, statuses);
    CHECK(count == MPI_UNDEFINED);
}

/* The persistent request is inactive both before its one message and after it. */
SCENARIO(idle_requests)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    if (rank == 0)
        MPI_Send_init(sent, 2, MPI_INT, 1, 0, WORLD, &requests[1]);
    else
        MPI_Recv_init(received, 2, MPI_INT, 0, 0, WORLD, &requests[1]);
    complete_nothing(requests);
    MPI_Start(&requests[1]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    complete_nothing(requests);
    MPI_Request_free(&requests[1]);
    CHECK(received[1] == rank);
}

SCENARIO(cancelled_receive)
{
    MPI_Request requests[2];
    MPI_Status status;
    int cancelled;
    for (int index = 0; index < 2; index++) {
        MPI_Irecv(received, 1, MPI_INT, index ? MPI_ANY_SOURCE : other, 0, WORLD, &requests[index]);
        MPI_Cancel(&requests[index]);
    }
    MPI_Wait(&requests[0], &status);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    PMPI_Test_cancelled(&status, &cancelled);
    CHECK(cancelled);
    MPI_Barrier(WORLD);
    scenario_bounce(WORLD, 1);
}

/* Messages do not overtake, so the ping-pong shows that the freed ones have arrived. */
SCENARIO(freed_requests)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Isend(sent + 1, 2, MPI_INT, 1, 0, WORLD, &request);
        MPI_Request_free(&request);
        MPI_Send(sent + 5, 3, MPI_INT, 1, 0, WORLD);
    } else {
        MPI_Recv(received + 8, 2, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(received + 16, 3, MPI_INT, 0, 0, WORLD, &request);
        MPI_Request_free(&request);
    }
    scenario_bounce(WORLD, 1);
    CHECK(!rank || (received[8] == 1 && received[16] == 5));
}

SCENARIO(persistent)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Recv_init(received, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Send_init(sent, 3, MPI_INT, other, 1, WORLD, &requests[1]);
    for (int round = 0; round < 3; round++) {
        sent[2] = round;
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        CHECK(received[2] == round);
    }
    /* The new request may get the old one's handle. */
    MPI_Request_free(&requests[1]);
    MPI_Ssend_init(sent, 5, MPI_INT, other, 2, WORLD, &requests[1]);
    MPI_Start(&requests[0]);
    MPI_Start(&requests[1]);
    MPI_Waitall(2, requests, statuses);
    CHECK(statuses[0].MPI_TAG == 2 && received[4] == 100 * other + 4);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

#ifdef HAVE_MOST_OF_MPI_4
SCENARIO(partitioned)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(sent, 4, 2, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(received, 4, 2, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        sent[7] = round + 1;
        MPI_Start(&request);
        if (rank == 0) {
            MPI_Pready(3, request);
            MPI_Pready_range(0, 2, request);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(!rank || received[7] == round + 1);
    }
    MPI_Request_free(&request);
}
#endif

static void dawdle(void)
{
    int size;
    for (int call = 0; call < 50; call++)
        MPI_Comm_size(WORLD, &size);
}

/* Rank 1 polls while a delay in MPI_Comm_size holds rank 0 up, and prints how often. */
SCENARIO(spinning)
{
    if (rank == 0) {
        for (int tag = 0; tag < 2; tag++) {
            dawdle();
            MPI_Send(sent, 1, MPI_INT, 1, tag, WORLD);
        }
        return;
    }
    MPI_Request request;
    long tests = 0, probes = 0;
    MPI_Irecv(received, 1, MPI_INT, 0, 0, WORLD, &request);
    for (int done = false; !done; tests++)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    for (int found = false; !found; probes++)
        MPI_Iprobe(0, 1, WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(received, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    printf("%ld %ld\n", tests, probes);
}

SCENARIO(millions_of_requests)
{
    enum {
        COUNT = (1 << 22) + 1,
    };
    MPI_Request *requests = calloc(COUNT, sizeof(MPI_Request));
    MPI_Status *statuses = calloc(COUNT, sizeof(MPI_Status));
    CHECK(requests && statuses);
    for (int index = 0; index < COUNT; index++)
        PMPI_Isend(sent, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[index]);
    MPI_Waitall(COUNT, requests, statuses);
    free(requests);
    free(statuses);
}
