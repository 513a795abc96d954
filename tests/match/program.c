/* Programs that are hard to match. Each message has its own size, so a wrong pair shows. */
#include "tests/cases/programs/scenario.h"

#include <pthread.h>
#include <unistd.h>

enum {
    MESSAGES = 20,
    PIECES = 2000,
    TESTED = 8,
};

static void send_growing(int first_words)
{
    for (int index = 0; index < MESSAGES; index++)
        MPI_Send(sent, first_words + index, MPI_INT, other, 0, WORLD);
}

static void receive_growing(int first_words)
{
    for (int index = 0; index < MESSAGES; index++) {
        MPI_Status status;
        int words;
        MPI_Recv(received, WORDS, MPI_INT, other, 0, WORLD, &status);
        PMPI_Get_count(&status, MPI_INT, &words);
        CHECK(words == first_words + index);
    }
}

/* A freed receive takes the first message, and the rest follow. */
static void free_a_receive(int source)
{
    static int unseen;
    MPI_Request request;
    if (rank) {
        MPI_Send(sent, 1, MPI_INT, 0, 0, WORLD);
        send_growing(2);
        return;
    }
    MPI_Irecv(&unseen, 1, MPI_INT, source, 0, WORLD, &request);
    MPI_Request_free(&request);
    receive_growing(2);
}

SCENARIO(late_cancel)
{
    if (rank) {
        MPI_Send(sent, 1, MPI_INT, 0, 9, WORLD);
    } else {
        MPI_Request request;
        MPI_Probe(1, 9, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(received, 1, MPI_INT, 1, 9, WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    free_a_receive(1);
}

SCENARIO(freed_wildcard)
{
    free_a_receive(MPI_ANY_SOURCE);
}

/* The wildcard is posted first and ends last. */
SCENARIO(overtaken_wildcard)
{
    static int unseen;
    MPI_Request request;
    if (rank) {
        MPI_Send(sent, 1, MPI_INT, 0, 0, WORLD);
        send_growing(2);
        return;
    }
    MPI_Irecv(&unseen, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
    receive_growing(2);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

SCENARIO(truncated)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank) {
        MPI_Send(sent, 30, MPI_INT, 0, 0, WORLD);
        MPI_Send(sent, 31, MPI_INT, 0, 0, WORLD);
        send_growing(1);
        return;
    }
    CHECK(MPI_Recv(received, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI_Irecv(received, 1, MPI_INT, 1, 0, WORLD, &request);
    CHECK(MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    receive_growing(1);
}

#if MPI_VERSION >= 4
SCENARIO(persistent_order)
{
    MPI_Request requests[3];
    MPI_Allreduce_init(sent, received, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Bcast_init(received + 1, 1, MPI_INT, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Allreduce_init(sent, received + 2, 2, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &requests[2]);
    for (int round = 0; round < MESSAGES; round++) {
        for (int index = 0; index < 3; index++)
            MPI_Start(&requests[(index + rank) % 3]);
        for (int index = 0; index < 3; index++)
            MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
    }
    for (int index = 0; index < 3; index++)
        MPI_Request_free(&requests[index]);
}
#endif

/* The senders pause, so that both receivers are often waiting when a message comes. */
static void *share_a_tag(void *unused)
{
    for (int index = 0; index < 200; index++) {
        MPI_Request request;
        if (rank) {
            usleep(index % 2 ? 0 : 200);
            MPI_Send(NULL, 0, MPI_INT, 0, 0, WORLD);
        } else if (index % 3) {
            MPI_Recv(NULL, 0, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
        } else {
            MPI_Irecv(NULL, 0, MPI_INT, 1, 0, WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }
    return unused;
}

WHOLE_PROGRAM(shared_tag)
{
    int provided;
    pthread_t second = pthread_self();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    scenario_join(WORLD);
    CHECK(provided == MPI_THREAD_MULTIPLE && !pthread_create(&second, NULL, share_a_tag, NULL));
    share_a_tag(NULL);
    pthread_join(second, NULL);
    MPI_Finalize();
}

/* Rank 0 computes for at least 2 ms, in pieces of 1 us, while rank 1 makes one local call. */
SCENARIO(testing_between_work)
{
    MPI_Request requests[TESTED];
    int found;
    if (rank) {
        MPI_Comm_rank(WORLD, &found);
        for (int tag = 0; tag < TESTED; tag++)
            MPI_Send(sent, 1, MPI_INT, 0, tag, WORLD);
        return;
    }
    for (int tag = 0; tag < TESTED; tag++)
        MPI_Irecv(received + tag, 1, MPI_INT, 1, tag, WORLD, &requests[tag]);
    for (int piece = 0; piece < PIECES; piece++) {
        for (double start_s = PMPI_Wtime(); PMPI_Wtime() - start_s < 1e-6;)
            continue;
        for (int index = 0; index < 8 * TESTED; index++)
            if (requests[index % TESTED] != MPI_REQUEST_NULL)
                MPI_Test(&requests[index % TESTED], &found, MPI_STATUS_IGNORE);
    }
    for (int tag = 0; tag < TESTED; tag++)
        MPI_Wait(&requests[tag], MPI_STATUS_IGNORE);
}
