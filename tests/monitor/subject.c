/*
 * subject ROUNDS [child|tags|wild|pause|poll|slow|nap|kill|abort|alarm]: two ranks bounce a word
 * ROUNDS times, with an allreduce after every hundred, and rank 0 prints a sum of all that it saw.
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank, source;
static unsigned word = 1;

__attribute__((noinline)) static void pass_word(int tag)
{
    word = word * 31 + (unsigned)rank;
    if (MPI_Send(&word, 1, MPI_UNSIGNED, !rank, tag, MPI_COMM_WORLD) != MPI_SUCCESS)
        abort();
}

__attribute__((noinline)) static void serve(int tag)
{
    pass_word(tag);
    MPI_Recv(&word, 1, MPI_UNSIGNED, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

__attribute__((noinline)) static void answer(int tag)
{
    MPI_Recv(&word, 1, MPI_UNSIGNED, source, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    pass_word(tag);
    word++;
}

static void play(long rounds, int new_tags)
{
    for (long round = 0; round < rounds; round++) {
        (rank == round % 2 ? serve : answer)(new_tags ? (int)(round % 30000) : 0);
        if (round % 100 == 99)
            MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the type
static void reduce_slowly(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    usleep(400000);
}

static void make_slow_call(void)
{
    MPI_Op slow;
    PMPI_Op_create(reduce_slowly, 1, &slow);
    MPI_Reduce_local(&rank, &source, 1, MPI_INT, slow);
    PMPI_Op_free(&slow);
}

static void leave_at_once(int signal_number)
{
    (void)signal_number;
    exit(0); // NOLINT(bugprone-signal-handler,cert-sig30-c): as programs do at a job's time limit
}

static void call_until_alarm(void)
{
    signal(SIGALRM, leave_at_once);
    ualarm(20000, 0);
    for (;;)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

int main(int argc, char **argv)
{
    int status;
    if (argc > 2 && !strcmp(argv[2], "child") && fork() > 0)
        return wait(&status) < 0 || status != 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    const char *mode = argc > 2 ? argv[2] : "";
    source = strcmp(mode, "wild") != 0 ? !rank : MPI_ANY_SOURCE;
    play(rounds, !strcmp(mode, "tags"));
    if (!strcmp(mode, "pause")) {
        MPI_Pcontrol(0);
        play(3 * rounds, 0);
        MPI_Pcontrol(1);
        play(rounds, 0);
    }
    for (long round = 0; !strcmp(mode, "poll") && round < rounds; round++)
        MPI_Iprobe(!rank, 1, MPI_COMM_WORLD, &status, MPI_STATUS_IGNORE);
    if (!strcmp(mode, "slow"))
        make_slow_call();
    if (!strcmp(mode, "nap")) {
        MPI_Pcontrol(0);
        usleep(400000);
        MPI_Pcontrol(1);
    }
    if (rank == 0 && !strcmp(mode, "kill"))
        raise(SIGKILL);
    if (rank == 0 && !strcmp(mode, "abort"))
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (rank == 0 && !strcmp(mode, "alarm"))
        call_until_alarm();
    if (rank == 0)
        printf("%u\n", word);
    return MPI_Finalize();
}
