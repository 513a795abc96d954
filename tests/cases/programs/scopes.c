/* Communicators, windows and files. */
#include "tests/cases/programs/scenario.h"

#include <stdio.h>

static void send_down(MPI_Comm pair, int words, int from_world_rank)
{
    if (rank == from_world_rank)
        MPI_Send(sent, words, MPI_INT, 1, 1, pair);
    else
        MPI_Recv(received, WORDS, MPI_INT, MPI_ANY_SOURCE, 1, pair, MPI_STATUS_IGNORE);
    CHECK(rank == from_world_rank || received[0] == 100 * from_world_rank);
}

/* Four ranks. The groups are {2, 0} and {3, 1}, then {0, 1} and {2, 3} under the same handle. */
SCENARIO(split)
{
    MPI_Comm pair;
    MPI_Comm_split(WORLD, rank % 2, -rank, &pair);
    send_down(pair, 1, 2 + rank % 2);
    MPI_Comm_free(&pair);
    MPI_Comm_split(WORLD, rank / 2, rank, &pair);
    send_down(pair, 2, rank / 2 * 2);
    MPI_Comm_free(&pair);
    MPI_Comm_split(WORLD, rank == 1 ? MPI_UNDEFINED : 0, 0, &pair);
    if (pair != MPI_COMM_NULL) {
        MPI_Barrier(pair);
        MPI_Comm_free(&pair);
    }
}

/* Three ranks, in the groups {0, 1} and {2}. Rank 0 is the root, and rank 1 stands by. */
SCENARIO(intercommunicator)
{
    MPI_Comm side, across, merged;
    int root = rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0;
    MPI_Comm_split(WORLD, rank / 2, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 2 ? 0 : 2, 9, &across);
    if (rank != 0) {
        int remote = rank - 1;
        MPI_Sendrecv(sent, rank, MPI_INT, remote, 1, received, 8, MPI_INT, remote, 1, across,
                     MPI_STATUS_IGNORE);
        CHECK(received[0] == 100 * (3 - rank));
    }
    MPI_Bcast(rank == 2 ? received : sent, 5, MPI_INT, root, across);
    CHECK(rank != 2 || received[4] == 4);
    if (rank == 2)
        MPI_Gather(sent, 2, MPI_INT, NULL, JUNK, root, across);
    else
        MPI_Gather(NULL, JUNK, received, 2, MPI_INT, root, across);
    CHECK(rank != 0 || received[1] == 201);
    MPI_Alltoall(sent, 3, MPI_INT, received, 3, MPI_INT, across);
    MPI_Intercomm_merge(across, rank != 2, &merged);
    MPI_Barrier(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&across);
    MPI_Comm_free(&side);
}

/*
 * The messages differ only in their communicator. If they were mixed up, rank 1's blocking receive
 * would depend on a send that is made only after its answer.
 */
static void cross(MPI_Comm early, MPI_Comm late)
{
    MPI_Request request;
    if (rank == 0) {
        MPI_Send(sent, 1, MPI_INT, 1, 0, early);
        MPI_Recv(received, 1, MPI_INT, 1, 0, early, MPI_STATUS_IGNORE);
        MPI_Send(sent + 1, 1, MPI_INT, 1, 0, late);
    } else {
        MPI_Irecv(received + 1, 1, MPI_INT, 0, 0, late, &request);
        MPI_Recv(received, 1, MPI_INT, 0, 0, early, MPI_STATUS_IGNORE);
        MPI_Send(sent, 1, MPI_INT, 0, 0, early);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(received[0] == 0 && received[1] == 1);
    }
}

SCENARIO(lookalikes)
{
    MPI_Comm copy, line, later_copy;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){false}, false, &line);
    cross(copy, WORLD);
    cross(line, copy);
    MPI_Comm_free(&copy);
    MPI_Comm_idup(WORLD, &later_copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    cross(later_copy, line);
    MPI_Comm_free(&later_copy);
    MPI_Comm_free(&line);
}

/* More communicators than a recording has slots for, each with a message. */
SCENARIO(many_communicators)
{
    enum {
        COUNT = 300,
    };
    MPI_Comm copies[COUNT];
    MPI_Request requests[COUNT];
    for (int index = 0; index < COUNT; index++)
        MPI_Comm_dup(WORLD, &copies[index]);
    static int words[COUNT];
    for (int index = 0; index < COUNT; index++)
        MPI_Irecv(&words[index], 1, MPI_INT, other, 0, copies[index], &requests[index]);
    for (int index = COUNT - 1; index >= 0; index--)
        MPI_Send(&index, 1, MPI_INT, other, 0, copies[index]);
    for (int index = 0; index < COUNT; index++) {
        MPI_Wait(&requests[index], MPI_STATUS_IGNORE);
        CHECK(words[index] == index);
        MPI_Comm_free(&copies[index]);
    }
}

static void access_actively(MPI_Win window, const int *exposed)
{
    MPI_Group world, partner;
    MPI_Win_fence(0, window);
    MPI_Put(sent, 3, MPI_INT, other, 0, 3, MPI_INT, window);
    MPI_Put(sent, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Get(received, 2, MPI_INT, other, 1, 2, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    CHECK(exposed[2] == 100 * other + 2 && received[0] == 100 * rank + 1);

    PMPI_Comm_group(WORLD, &world);
    PMPI_Group_incl(world, 1, &other, &partner);
    if (rank == 0) {
        MPI_Win_start(partner, 0, window);
        MPI_Accumulate(sent, 5, MPI_INT, 1, 0, 5, MPI_INT, MPI_SUM, window);
        MPI_Win_complete(window);
    } else {
        MPI_Win_post(partner, 0, window);
        MPI_Win_wait(window);
        CHECK(exposed[2] == 4);
    }
    PMPI_Group_free(&partner);
    PMPI_Group_free(&world);
}

static void access_passively(MPI_Win window)
{
    MPI_Request request;
    int before[2];
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, other, 0, window);
    MPI_Rput(sent + 1, 2, MPI_INT, other, 8, 2, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock(other, window);
    MPI_Win_lock_all(0, window);
    MPI_Fetch_and_op(sent + 1, &before[0], MPI_INT, other, 8, MPI_SUM, window);
    MPI_Win_flush(other, window);
    MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, &before[1], 1, MPI_INT, other, 8, 1, MPI_INT,
                       MPI_NO_OP, window);
    MPI_Win_unlock_all(window);
    CHECK(before[0] == sent[1] && before[1] == 2 * sent[1]);
}

static MPI_Win open_window(int **exposed)
{
    MPI_Win window;
    MPI_Win_allocate(sizeof sent, sizeof(int), MPI_INFO_NULL, WORLD, (void *)exposed, &window);
    return window;
}

SCENARIO(epochs)
{
    int *exposed;
    MPI_Win window = open_window(&exposed);
    access_actively(window, exposed);
    MPI_Barrier(WORLD);
    access_passively(window);
    MPI_Win_free(&window);
}

/* Of three ranks, 0 puts to both others from one line, and gets from another. Prints the lines. */
SCENARIO(scattered_puts)
{
    int *exposed, put_line = 0, get_line = 0;
    MPI_Win window = open_window(&exposed);
    MPI_Win_fence(0, window);
    if (rank == 0) {
        put_line = __LINE__ + 2;
        for (int put = 0; put < 10; put++)
            MPI_Put(sent, 2, MPI_INT, put < 3 ? 1 : 2, 2 * put, 2, MPI_INT, window);
        get_line = __LINE__ + 1;
        MPI_Get(received, 5, MPI_INT, 2, 32, 5, MPI_INT, window);
    }
    MPI_Win_fence(0, window);
    CHECK(rank != 2 || exposed[19] == 1);
    MPI_Win_free(&window);
    if (rank == 0)
        printf("%d %d\n", put_line, get_line);
}

SCENARIO(files)
{
    MPI_File file;
    MPI_Request request;
    CHECK(MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) ==
          MPI_SUCCESS);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write_at_all(file, 4 * rank, sent, 4, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at(file, 8 + 2 * rank, sent, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 12 + 3 * rank, sent, 3, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_sync(file);
    MPI_File_read_at_all(file, 0, received, 18, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(received[7] == 103 && received[11] == 101 && received[17] == 102);
    MPI_File_close(&file);
}

static int releases;

static void add_words(void *in, void *in_out, int *count, MPI_Datatype *type)
{
    int size;
    MPI_Type_size(*type, &size);
    for (int index = 0; index < *count; index++)
        ((int *)in_out)[index] += ((int *)in)[index];
}

static int release_attribute(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    releases++;
    scenario_bounce(WORLD, 1);
    return MPI_Barrier(WORLD);
}

WHOLE_PROGRAM(callbacks)
{
    MPI_Op sum;
    MPI_Comm copy;
    int key;
    MPI_Init(NULL, NULL);
    scenario_join(WORLD);
    MPI_Op_create(add_words, true, &sum);
    MPI_Allreduce(sent, received, 2, MPI_INT, sum, WORLD);
    CHECK(received[1] == 102);
    MPI_Op_free(&sum);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release_attribute, &key, NULL);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_attr(copy, key, NULL);
    MPI_Comm_free(&copy);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Finalize();
    CHECK(releases == 2);
}
