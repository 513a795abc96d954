/* Ways to start, to end, and to use the system in between. */
#include "tests/cases/programs/scenario.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    THREADS = 4,
    THREAD_MESSAGES = 25,
    THREAD_QUERIES = 20000,
};

static void query(long times)
{
    int size;
    for (long time = 0; time < times; time++)
        MPI_Comm_size(WORLD, &size);
}

struct worker {
    pthread_t thread;
    int tag, words[THREAD_MESSAGES];
    MPI_Request receives[THREAD_MESSAGES];
};

static void *post(void *argument)
{
    struct worker *worker = argument;
    for (int index = 0; index < THREAD_MESSAGES; index++) {
        MPI_Irecv(&worker->words[index], 1, MPI_INT, other, worker->tag, WORLD,
                  &worker->receives[index]);
        query(THREAD_QUERIES / THREAD_MESSAGES);
    }
    return NULL;
}

static void *complete(void *argument)
{
    struct worker *worker = argument;
    for (int index = 0; index < THREAD_MESSAGES; index++)
        MPI_Send(&index, 1, MPI_INT, other, worker->tag, WORLD);
    for (int index = 0; index < THREAD_MESSAGES; index++) {
        MPI_Wait(&worker->receives[index], MPI_STATUS_IGNORE);
        CHECK(worker->words[index] == index);
    }
    return NULL;
}

static void run_threads(struct worker *workers, void *(*job)(void *))
{
    for (int index = 0; index < THREADS; index++) {
        workers[index].tag = index;
        CHECK(pthread_create(&workers[index].thread, NULL, job, &workers[index]) == 0);
    }
    for (int index = 0; index < THREADS; index++)
        pthread_join(workers[index].thread, NULL);
}

/* One set of threads posts receives and ends, and another completes them. */
WHOLE_PROGRAM(threads)
{
    struct worker workers[THREADS];
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    scenario_join(WORLD);
    run_threads(workers, post);
    run_threads(workers, complete);
    MPI_Finalize();
}

SCENARIO(children)
{
    int status;
    scenario_bounce(WORLD, 2);
    pid_t child = fork();
    if (child == 0) {
        query(10);
        exit(EXIT_SUCCESS);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    scenario_bounce(WORLD, 2);
    CHECK(system("true") == 0);
    FILE *pipe = popen("echo x", "r");
    CHECK(pipe && fgetc(pipe) == 'x' && pclose(pipe) == 0);
    scenario_bounce(WORLD, 2);
}

SCENARIO(plain)
{
    scenario_bounce(WORLD, 3);
}

WHOLE_PROGRAM(unwrapped)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int flag, number, length;
    MPI_Initialized(&flag);
    MPI_Get_version(&number, &length);
    MPI_Init(NULL, NULL);
    scenario_join(WORLD);
    MPI_Get_library_version(version, &length);
    CHECK(MPI_Wtime() >= 0 && MPI_Wtick() > 0 && MPI_Comm_f2c(MPI_Comm_c2f(WORLD)) == WORLD);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
    MPI_T_cvar_get_num(&number);
    MPI_T_finalize();
    scenario_bounce(WORLD, 3);
    MPI_Finalize();
    MPI_Finalized(&flag);
    CHECK(flag);
}

static void finish(void)
{
    scenario_bounce(WORLD, 1);
    MPI_Finalize();
}

/* The handler is older than any that a monitor adds in MPI_Init, and so runs after those. */
WHOLE_PROGRAM(finalize_at_exit)
{
    atexit(finish);
    MPI_Init(NULL, NULL);
    scenario_join(WORLD);
    scenario_bounce(WORLD, 2);
}

WHOLE_PROGRAM(init_thread)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    CHECK(provided >= MPI_THREAD_FUNNELED);
    scenario_join(WORLD);
    scenario_bounce(WORLD, 3);
    MPI_Finalize();
}

#ifdef HAVE_MOST_OF_MPI_4
WHOLE_PROGRAM(session)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    scenario_join(comm);
    scenario_bounce(comm, 3);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}
#endif

/* A handled signal interrupts both of these, whatever SA_RESTART says. */
static void nap(void)
{
    CHECK(nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL) == 0);
    CHECK(poll(NULL, 0, 1) == 0);
}

static atomic_bool finished;

static void *nap_until_finished(void *unused)
{
    while (!finished)
        nap();
    return unused;
}

WHOLE_PROGRAM(sleepers)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, nap_until_finished, NULL) == 0);
    MPI_Init(NULL, NULL);
    scenario_join(WORLD);
    for (int round = 0; round < 20; round++) {
        query(50000);
        nap();
    }
    MPI_Finalize();
    finished = true;
    pthread_join(thread, NULL);
}

/* Rank 0 comes back once both ranks have finished 100 round trips. Rank 1 never does. */
static void work_and_linger(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    scenario_bounce(WORLD, 100);
    PMPI_Barrier(WORLD);
    if (rank != 0)
        PMPI_Recv(received, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

SCENARIO(aborts)
{
    work_and_linger();
    MPI_Abort(WORLD, 7);
}

SCENARIO(crashes)
{
    work_and_linger();
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

SCENARIO(is_killed)
{
    work_and_linger();
    raise(SIGKILL);
}

SCENARIO(hangs)
{
    work_and_linger();
    FILE *sign = fopen("hanging", "w");
    CHECK(sign && fclose(sign) == 0);
    sleep(60);
}

/* The last rank's trace takes at least 24 MB. */
SCENARIO(floods)
{
    query(rank == ranks - 1 ? 6000000 : 1);
    MPI_Barrier(WORLD);
    if (rank == 0)
        puts("finished");
}
