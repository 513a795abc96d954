#include "tests/cases/programs/scenario.h"

SCENARIO(send_modes)
{
    static char space[MPI_BSEND_OVERHEAD + sizeof sent];
    MPI_Request request;
    if (rank == 0) {
        void *detached;
        int size;
        MPI_Send(sent, 1, MPI_INT, 1, 1, WORLD);
        MPI_Ssend(sent, 2, MPI_INT, 1, 2, WORLD);
        MPI_Buffer_attach(space, sizeof space);
        MPI_Bsend(sent, 3, MPI_INT, 1, 3, WORLD);
        MPI_Buffer_detach((void *)&detached, &size);
        MPI_Rsend(sent, 4, MPI_INT, 1, 4, WORLD);
    } else {
        MPI_Irecv(received + 8, 4, MPI_INT, 0, 4, WORLD, &request);
        for (int tag = 1; tag <= 3; tag++)
            MPI_Recv(received, 8, MPI_INT, 0, tag, WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(received[2] == 2 && received[11] == 3);
    }
    MPI_Sendrecv_replace(sent, 5, MPI_INT, other, 5, other, 5, WORLD, MPI_STATUS_IGNORE);
    CHECK(sent[4] == 100 * other + 4);
}

/* Three ranks. In round r, rank s sends r + s words with the tag 10 r + s. */
SCENARIO(wildcards)
{
    enum {
        ROUNDS = 3,
    };
    if (rank != 0) {
        for (int round = 0; round < ROUNDS; round++)
            MPI_Send(sent, round + rank, MPI_INT, 0, 10 * round + rank, WORLD);
        return;
    }
    /* Compilers take MPICH's MPI_STATUSES_IGNORE for an array that is too short. */
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    MPI_Request requests[4];
    int index, done;
    MPI_Recv(received, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(sent, 1, MPI_INT, MPI_PROC_NULL, 0, received, 8, MPI_INT, MPI_ANY_SOURCE,
                 MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
    for (int slot = 0; slot < 4; slot++)
        MPI_Irecv(received + 8 * slot, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                  &requests[slot]);
    MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
    MPI_Waitany(4, requests, &index, MPI_STATUS_IGNORE);
    int last = index == 3 ? 1 : 3;
    MPI_Waitsome(1, &requests[last], &done, &index, ignored);
    MPI_Waitall(4, requests, ignored);
    CHECK(done == 1 && index == 0);
}

SCENARIO(proc_null)
{
    MPI_Request requests[3];
    MPI_Status statuses[3], status;
    MPI_Message message;
    MPI_Send(sent, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(received, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
    MPI_Isend(sent, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(received, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Send_init(sent, 4, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[2]);
    MPI_Start(&requests[2]);
    MPI_Waitall(3, requests, statuses);
    MPI_Request_free(&requests[2]);
    MPI_Probe(MPI_PROC_NULL, 0, WORLD, &status);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(received, 4, MPI_INT, &message, &status);
    /* A shift along a line with two ends. */
    MPI_Sendrecv(sent, 3, MPI_INT, rank ? MPI_PROC_NULL : 1, 0, received, 3, MPI_INT,
                 rank ? 0 : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK(received[2] == (rank ? 2 : 0));
}

/* The messages are taken in one order and received in the other. */
SCENARIO(matched_probes)
{
    if (rank == 0) {
        MPI_Send(sent, 2, MPI_INT, 1, 7, WORLD);
        MPI_Send(sent + 10, 3, MPI_INT, 1, 7, WORLD);
        return;
    }
    MPI_Message first, second;
    MPI_Request request;
    int found;
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &first, MPI_STATUS_IGNORE);
    MPI_Probe(0, 7, WORLD, MPI_STATUS_IGNORE);
    MPI_Improbe(0, MPI_ANY_TAG, WORLD, &found, &second, MPI_STATUS_IGNORE);
    CHECK(found);
    MPI_Imrecv(received + 8, 8, MPI_INT, &second, &request);
    MPI_Mrecv(received, 8, MPI_INT, &first, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(received[1] == 1 && received[10] == 12);
}

static MPI_Datatype committed(MPI_Datatype *type)
{
    MPI_Type_commit(type);
    return *type;
}

/* Each type is freed as early as MPI allows, so that the next one gets its handle. */
SCENARIO(derived_types)
{
    MPI_Datatype type;
    MPI_Request request;
    if (rank == 0) {
        MPI_Type_vector(3, 2, 4, MPI_INT, &type);
        MPI_Send(sent, 2, committed(&type), 1, 1, WORLD);
        MPI_Type_free(&type);
        MPI_Type_vector(5, 1, 2, MPI_INT, &type);
        MPI_Send(sent, 2, committed(&type), 1, 1, WORLD);
        MPI_Type_free(&type);
        MPI_Type_contiguous(3, MPI_INT, &type);
        MPI_Send_init(sent, 1, committed(&type), 1, 2, WORLD, &request);
        MPI_Type_free(&type);
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
        MPI_Send(NULL, 0, MPI_INT, 1, 3, WORLD);
        return;
    }
    MPI_Recv(received, WORDS, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    CHECK(received[2] == 4 && received[6] == 10);
    MPI_Recv(received, WORDS, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    CHECK(received[4] == 8);
    /* Three words are one and a half of these. */
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Irecv(received, 4, committed(&type), 0, 2, WORLD, &request);
    MPI_Type_free(&type);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(received[2] == 2);
    MPI_Recv(received, WORDS, MPI_INT, 0, 3, WORLD, MPI_STATUS_IGNORE);
}

#if MPI_VERSION >= 4
SCENARIO(large_counts)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Send_c(sent, 3, MPI_INT, 1, 0, WORLD);
    else
        MPI_Recv_c(received, WORDS, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Isendrecv_c(sent, 4, MPI_INT, other, 1, received, 4, MPI_INT, other, 1, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(received[3] == 100 * other + 3);
    MPI_Alltoallv_c(sent, (MPI_Count[]){1, 2}, (MPI_Aint[]){0, 8}, MPI_INT, received,
                    (MPI_Count[]){rank + 1, rank + 1}, (MPI_Aint[]){0, 8}, MPI_INT, WORLD);
    CHECK(received[8] == 100 + 8 * rank);
    /* With nobody to send to, the buffer is never read. */
    MPI_Bcast_c(sent, 5000000000, MPI_BYTE, 0, MPI_COMM_SELF);
}
#endif

static int errors_handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    errors_handled++;
}

static int class_of(int code)
{
    int error_class;
    PMPI_Error_class(code, &error_class);
    return error_class;
}

/* A code may carry a serial number, so the classes are compared. */
#define CHECK_FAILS_ALIKE(name, ...)                                                               \
    do {                                                                                           \
        int expected = class_of(PMPI_##name(__VA_ARGS__));                                         \
        CHECK(expected != MPI_SUCCESS && class_of(MPI_##name(__VA_ARGS__)) == expected);           \
    } while (0)

SCENARIO(bad_calls)
{
    MPI_Request request;
    MPI_Errhandler handler;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_FAILS_ALIKE(Send, sent, 1, MPI_INT, 99, 0, WORLD);
    CHECK_FAILS_ALIKE(Send, sent, -1, MPI_INT, other, 0, WORLD);
    CHECK_FAILS_ALIKE(Send, sent, 1, MPI_INT, other, 0, MPI_COMM_NULL);
    CHECK_FAILS_ALIKE(Isend, sent, 1, MPI_INT, other, -7, WORLD, &request);
    CHECK_FAILS_ALIKE(Recv, received, 1, MPI_INT, 99, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_FAILS_ALIKE(Bcast, sent, 1, MPI_INT, 99, WORLD);
    CHECK_FAILS_ALIKE(Allreduce, sent, received, 1, MPI_INT, MPI_OP_NULL, WORLD);
    CHECK_FAILS_ALIKE(Wait, NULL, MPI_STATUS_IGNORE);

    /* A monitor that asks about the bad type would raise a second error. */
    PMPI_Comm_create_errhandler(count_error, &handler);
    PMPI_Comm_set_errhandler(WORLD, handler);
    PMPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    PMPI_Errhandler_free(&handler);
    MPI_Send(sent, 1, MPI_DATATYPE_NULL, other, 0, WORLD);
    CHECK(errors_handled == 1);
    scenario_bounce(WORLD, 1);
}

/* The receive fails, and yet it takes the message. */
SCENARIO(truncated)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank == 0)
        MPI_Send(sent, 4, MPI_INT, 1, 0, WORLD);
    else
        CHECK(class_of(MPI_Recv(received, 2, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE)) ==
              MPI_ERR_TRUNCATE);
    scenario_bounce(WORLD, 1);
}

/* Of the first five, only tag 5 fits its receive. */
SCENARIO(truncated_in_every_way)
{
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Status statuses[2];
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (rank == 0) {
        for (int tag = 1; tag <= 7; tag++)
            MPI_Send(sent, 4, MPI_INT, 1, tag < 7 ? tag : 6, WORLD);
        return;
    }
    CHECK(MPI_Sendrecv(sent, 1, MPI_INT, MPI_PROC_NULL, 0, received, 2, MPI_INT, MPI_ANY_SOURCE, 1,
                       WORLD, statuses));
    MPI_Mprobe(0, 2, WORLD, &message, statuses);
    CHECK(MPI_Mrecv(received, 2, MPI_INT, &message, statuses));
    MPI_Irecv(received, 2, MPI_INT, 0, 3, WORLD, &requests[0]);
    CHECK(MPI_Wait(&requests[0], MPI_STATUS_IGNORE));
    MPI_Irecv(received, 4, MPI_INT, 0, 5, WORLD, &requests[0]);
    MPI_Irecv(received + 4, 2, MPI_INT, 0, 4, WORLD, &requests[1]);
    for (int done = false; !done;)
        PMPI_Request_get_status(requests[0], &done, statuses);
    CHECK(MPI_Waitall(2, requests, statuses));
    /* The first of these fits too, and is the same call in all else. */
    for (volatile int count = 4; count > 0; count -= 2)
        MPI_Recv(received, count, MPI_INT, 0, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}
