#include "tests/cases/programs/scenario.h"

#include <string.h>

static const int uneven_counts[] = {1, 2, 3}, uneven_places[] = {0, 1, 3};

static int *refilled(void)
{
    return memcpy(received, sent, sizeof sent);
}

static void reduce_in_place(void)
{
    MPI_Allreduce(MPI_IN_PLACE, refilled(), 3, MPI_INT, MPI_SUM, WORLD);
    CHECK(received[2] == 104);
    MPI_Reduce(rank ? sent : MPI_IN_PLACE, rank ? NULL : refilled(), 5, MPI_INT, MPI_SUM, 0, WORLD);
    CHECK(rank || received[4] == 108);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, refilled(), 2, MPI_INT, MPI_SUM, WORLD);
    CHECK(received[0] == 100 + 4 * rank);
    MPI_Reduce_scatter(MPI_IN_PLACE, refilled(), uneven_counts, MPI_INT, MPI_SUM, WORLD);
    CHECK(received[0] == 100 + 2 * rank);
    MPI_Scan(MPI_IN_PLACE, refilled(), 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(received[0] == 100 * rank);
}

static void exchange_in_place(void)
{
    MPI_Request request;
    MPI_Allgather(MPI_IN_PLACE, JUNK, refilled(), 3, MPI_INT, WORLD);
    CHECK(received[2] == 2 && received[3] == 103);
    MPI_Iallgather(MPI_IN_PLACE, JUNK, refilled(), 7, MPI_INT, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(received[6] == 6 && received[7] == 107);
    MPI_Allgatherv(MPI_IN_PLACE, JUNK, refilled(), uneven_counts, uneven_places, MPI_INT, WORLD);
    CHECK(received[0] == 0 && received[2] == 102);
    MPI_Alltoall(MPI_IN_PLACE, JUNK, refilled(), 2, MPI_INT, WORLD);
    CHECK(received[2 * other] == 100 * other + 2 * rank);

    int counts[] = {1 + rank, 2 + rank}, places[] = {0, 8}, offsets[] = {0, 8 * sizeof(int)};
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, refilled(), counts, places, MPI_INT,
                  WORLD);
    CHECK(received[8 * other] == 100 * other + 8 * rank);
    MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, refilled(), counts, offsets,
                  (MPI_Datatype[]){MPI_INT, MPI_INT}, WORLD);
    CHECK(received[8 * other] == 100 * other + 8 * rank);
}

SCENARIO(in_place)
{
    reduce_in_place();
    exchange_in_place();
    if (rank == 1) {
        MPI_Gather(MPI_IN_PLACE, JUNK, refilled(), 2, MPI_INT, 1, WORLD);
        MPI_Gatherv(MPI_IN_PLACE, JUNK, received + 8, uneven_counts, uneven_places, MPI_INT, 1,
                    WORLD);
        MPI_Scatter(sent, 2, MPI_INT, MPI_IN_PLACE, JUNK, 1, WORLD);
        MPI_Scatterv(sent, uneven_counts, uneven_places, MPI_INT, MPI_IN_PLACE, JUNK, 1, WORLD);
        CHECK(received[1] == 1 && received[2] == 102 && received[8] == 0 && received[9] == 109);
    } else {
        MPI_Gather(sent, 2, MPI_INT, NULL, JUNK, 1, WORLD);
        MPI_Gatherv(sent, 1, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 1, WORLD);
        MPI_Scatter(NULL, JUNK, received, 2, MPI_INT, 1, WORLD);
        MPI_Scatterv(NULL, NULL, NULL, MPI_DATATYPE_NULL, received + 2, 1, MPI_INT, 1, WORLD);
        CHECK(received[1] == 101 && received[2] == 100);
    }
}

/* Three ranks, with rank 2 the root. */
SCENARIO(root_only)
{
    bool root = rank == 2;
    const int *counts = root ? uneven_counts : NULL, *places = root ? uneven_places : NULL;
    int *gathered = root ? received : NULL, *scattered = root ? sent : NULL;
    int count = root ? 2 : -12345;
    MPI_Datatype type = root ? MPI_INT : MPI_DATATYPE_NULL;
    MPI_Request requests[2];
    MPI_Status statuses[2];

    MPI_Gather(sent, 2, MPI_INT, gathered, count, type, 2, WORLD);
    CHECK(!root || received[3] == 101);
    MPI_Gatherv(sent, rank + 1, MPI_INT, gathered, counts, places, type, 2, WORLD);
    CHECK(!root || received[5] == 202);
    MPI_Reduce(sent, gathered, 4, MPI_INT, MPI_SUM, 2, WORLD);
    CHECK(!root || received[3] == 309);
    MPI_Scatter(scattered, count, type, received, 2, MPI_INT, 2, WORLD);
    CHECK(received[0] == 200 + 2 * rank);
    MPI_Scatterv(scattered, counts, places, type, received, rank + 1, MPI_INT, 2, WORLD);
    CHECK(received[0] == 200 + uneven_places[rank]);
    MPI_Igatherv(sent, rank + 1, MPI_INT, gathered, counts, places, type, 2, WORLD, &requests[0]);
    MPI_Iscatterv(scattered, counts, places, type, received + 8, rank + 1, MPI_INT, 2, WORLD,
                  &requests[1]);
    MPI_Waitall(2, requests, statuses);
    CHECK(received[8] == 200 + uneven_places[rank] && (!root || received[2] == 101));
}

/* Three ranks. */
SCENARIO(collectives)
{
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Barrier(WORLD);
    MPI_Bcast(refilled(), 5, MPI_INT, 1, WORLD);
    CHECK(received[4] == 104);
    MPI_Allreduce(sent, received, 3, MPI_INT, MPI_MAX, WORLD);
    CHECK(received[2] == 202);
    MPI_Allgather(sent, 2, MPI_INT, received, 2, MPI_INT, WORLD);
    CHECK(received[5] == 201);
    MPI_Alltoall(sent, 2, MPI_INT, received, 2, MPI_INT, WORLD);
    CHECK(received[4] == 200 + 2 * rank);
    MPI_Alltoallv(sent, uneven_counts, uneven_places, MPI_INT, received,
                  (int[]){rank + 1, rank + 1, rank + 1}, (int[]){0, 4, 8}, MPI_INT, WORLD);
    CHECK(received[8] == 200 + uneven_places[rank]);
    MPI_Exscan(sent, received, 2, MPI_INT, MPI_SUM, WORLD);
    CHECK(rank != 2 || received[1] == 102);
    MPI_Ibcast(refilled(), 6, MPI_INT, 0, WORLD, &requests[0]);
    MPI_Iallreduce(sent, received + 8, 1, MPI_INT, MPI_SUM, WORLD, &requests[1]);
    MPI_Ibarrier(WORLD, &requests[2]);
    MPI_Waitall(3, requests, statuses);
    CHECK(received[5] == 5 && received[8] == 300);
}

/* Three ranks: a ring, and then a star in which rank 0 only sends. */
SCENARIO(neighbours)
{
    MPI_Comm ring, star;
    MPI_Request request;
    int left = (rank + 2) % 3, sources = rank != 0, destinations = rank ? 0 : 2;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){true}, false, &ring);
    MPI_Neighbor_allgather(sent, 3, MPI_INT, received, 3, MPI_INT, ring);
    CHECK(received[2] == 100 * left + 2);
    MPI_Ineighbor_alltoall(sent, 5, MPI_INT, received, 5, MPI_INT, ring, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(received[0] == 100 * left + 5);
    MPI_Comm_free(&ring);

    MPI_Dist_graph_create_adjacent(WORLD, sources, (int[]){0}, (int[]){1}, destinations,
                                   (int[]){1, 2}, (int[]){1, 1}, MPI_INFO_NULL, false, &star);
    MPI_Neighbor_alltoall(sent, 2, MPI_INT, received, 2, MPI_INT, star);
    CHECK(!rank || received[0] == 2 * (rank - 1));
    MPI_Neighbor_alltoallv(sent, uneven_counts, uneven_places, MPI_INT, received, &rank, (int[]){0},
                           MPI_INT, star);
    CHECK(!rank || received[0] == rank - 1);
    MPI_Comm_free(&star);
}

#ifdef HAVE_MOST_OF_MPI_4
SCENARIO(persistent_collective)
{
    MPI_Request request;
    MPI_Allreduce_init(sent, received, 3, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 4; round++) {
        sent[2] = round;
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(received[2] == 2 * round);
    }
    MPI_Request_free(&request);
}

SCENARIO(persistent_collectives_in_any_order)
{
    MPI_Request requests[2];
    for (int index = 0; index < 2; index++)
        MPI_Barrier_init(WORLD, MPI_INFO_NULL, &requests[index]);
    MPI_Start(&requests[rank]);
    MPI_Start(&requests[other]);
    for (int index = 0; index < 2; index++) {
        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
        MPI_Request_free(&requests[index]);
    }
}
#endif
