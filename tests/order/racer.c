/*
 * racer STYLE SCRIPT PACE: ranks 1 and 2 send rank 0 as many messages as SCRIPT has of their digit.
 * Rank 0 takes them from any source, in the given style, and prints the order and its failed polls.
 *
 * PACE is "strict" (senders take turns as in SCRIPT, unseen by monitors), "loose" (they send at
 * once), "random" (after random naps) or "planted" (rank 2 after a nap).
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    WORK,
    TURN,
    UNUSED,
    MAX_MESSAGES = 256,
};

static const char *script, *pace;
static int count, words[MAX_MESSAGES];
static long misses;
static int turns_given;

static bool is_pace(const char *name)
{
    return !strcmp(pace, name);
}

static void give_turn(void)
{
    if (is_pace("strict") && turns_given < count)
        PMPI_Send(NULL, 0, MPI_INT, script[turns_given++] - '0', TURN, MPI_COMM_WORLD);
}

static void take(int word)
{
    printf("%d", word);
    give_turn();
}

static bool missed(int found)
{
    misses += !found;
    if (!found)
        usleep(100);
    return !found;
}

static void receive_probed(const MPI_Status *status)
{
    MPI_Recv(words, 1, MPI_INT, status->MPI_SOURCE, WORK, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void receive_one(const char *style)
{
    MPI_Status status;
    MPI_Message message;
    MPI_Request request;
    int found = 0;
    if (!strcmp(style, "recv")) {
        MPI_Recv(words, 1, MPI_INT, MPI_ANY_SOURCE, WORK, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (!strcmp(style, "sendrecv")) {
        MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, words, 1, MPI_INT, MPI_ANY_SOURCE, WORK,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (!strcmp(style, "iprobe")) {
        do
            MPI_Iprobe(MPI_ANY_SOURCE, WORK, MPI_COMM_WORLD, &found, &status);
        while (missed(found));
        receive_probed(&status);
    } else if (!strcmp(style, "mprobe")) {
        MPI_Mprobe(MPI_ANY_SOURCE, WORK, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(words, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    } else {
        MPI_Irecv(words, 1, MPI_INT, MPI_ANY_SOURCE, WORK, MPI_COMM_WORLD, &request);
        /* The sender's synchronous send must end before it can join the barrier. */
        if (!strcmp(style, "barrier"))
            MPI_Barrier(MPI_COMM_WORLD);
        if (strcmp(style, "test") != 0)
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        while (request != MPI_REQUEST_NULL &&
               MPI_Test(&request, &found, MPI_STATUS_IGNORE) == MPI_SUCCESS)
            missed(found);
    }
    take(words[0]);
}

/* All receives are posted first: with wildcards for waitany, and else by name. */
static void receive_all(const char *style)
{
    MPI_Request requests[MAX_MESSAGES], spare;
    int indices[MAX_MESSAGES], spare_word;
    bool is_wild = !strcmp(style, "waitany");
    MPI_Irecv(&spare_word, 1, MPI_INT, MPI_ANY_SOURCE, UNUSED, MPI_COMM_WORLD, &spare);
    for (int index = 0; index < count; index++)
        MPI_Irecv(&words[index], 1, MPI_INT,
                  is_wild ? MPI_ANY_SOURCE : script[count - 1 - index] - '0', WORK, MPI_COMM_WORLD,
                  &requests[index]);
    for (int left = count, done = 1; left; left -= done) {
        if (is_wild) {
            MPI_Waitany(count, requests, indices, MPI_STATUS_IGNORE);
        } else {
            MPI_Status statuses[MAX_MESSAGES];
            MPI_Testsome(count, requests, &done, indices, statuses);
            missed(done);
        }
        for (int index = 0; index < done; index++)
            take(words[indices[index]]);
    }
    MPI_Cancel(&spare);
    MPI_Wait(&spare, MPI_STATUS_IGNORE);
}

static void send_all(int rank, const char *style)
{
    unsigned seed = (unsigned)getpid();
    bool meets = !strcmp(style, "barrier");
    for (const char *turn = script; *turn; turn++) {
        if (*turn == '0' + rank) {
            if (is_pace("strict"))
                PMPI_Recv(NULL, 0, MPI_INT, 0, TURN, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            if (is_pace("random") || (is_pace("planted") && rank == 2))
                usleep(is_pace("random") ? (unsigned)rand_r(&seed) % 3000 : 100000);
            (meets ? MPI_Ssend : MPI_Send)(&rank, 1, MPI_INT, 0, WORK, MPI_COMM_WORLD);
        }
        if (meets)
            MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    int rank, level;
    MPI_Init(&argc, &argv);
    MPI_Query_thread(&level);
    if (argc != 4 || strlen(argv[2]) > MAX_MESSAGES || level == MPI_THREAD_MULTIPLE)
        return MPI_Abort(MPI_COMM_WORLD, 2);
    const char *style = argv[1];
    script = argv[2];
    pace = argv[3];
    count = (int)strlen(script);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
        give_turn();
        if (!strcmp(style, "waitany") || !strcmp(style, "testsome"))
            receive_all(style);
        else
            for (int index = 0; index < count; index++)
                receive_one(style);
        printf(" %ld\n", misses);
    } else {
        send_all(rank, style);
    }
    return MPI_Finalize();
}
