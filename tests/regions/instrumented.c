/* instrumented CASE [COUNT]: on a simulated clock, each function takes just the time that it
 * sleeps. */
#include "tests/regions/marks.h"

#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define UNSEEN __attribute__((no_instrument_function))

static long count;
static _Atomic long rounds;
static jmp_buf landing;

APART static void tiny(void)
{
    usleep(2);
}

APART static void heavy(void)
{
    usleep(1000);
}

APART static void reduce(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

APART static void step(void)
{
    usleep(100);
    for (int visit = 0; visit < 100; visit++)
        tiny();
    heavy();
    reduce();
}

static void planted(void)
{
    for (long index = 0; index < count; index++)
        step();
    heavy();
}

static void odd(long depth);

APART static void even(long depth)
{
    usleep(100);
    if (depth)
        odd(depth - 1);
}

APART static void odd(long depth)
{
    usleep(200);
    tiny();
    even(depth - 1);
}

static void recursion(void)
{
    even(2 * count);
}

APART static void thrower(void)
{
    usleep(100);
    if (count)
        longjmp(landing, 1);
}

APART static void middle(void)
{
    usleep(200);
    thrower();
}

APART static void large_frame(void)
{
    volatile char bytes[4096];
    bytes[count % 4096] = 0;
    usleep(300 + (useconds_t)bytes[count % 4096]);
}

static void jumps(void)
{
    for (volatile long index = 0; index < count; index++)
        if (!setjmp(landing))
            middle();
    large_frame();
}

static void *worker(void *unused)
{
    for (long index = 0; index < count; index++)
        heavy();
    return unused;
}

static void threads(void)
{
    for (int round = 0; round < 2; round++) {
        pthread_t team[2];
        for (size_t index = 0; index < 2; index++)
            pthread_create(&team[index], NULL, worker, NULL);
        for (size_t index = 0; index < 2; index++)
            pthread_join(team[index], NULL);
    }
    heavy();
}

static void *never_end(void *unused)
{
    for (; count; rounds++)
        tiny();
    return unused;
}

static void outliving(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, never_end, NULL);
    while (rounds < 1000)
        sched_yield();
    planted();
}

static void killed(void)
{
    planted();
    raise(SIGKILL);
}

APART static void fail(void)
{
    errno = EDOM;
}

static void errors(void)
{
    long kept = 0;
    for (long index = 0; index < count; index++) {
        errno = 0;
        fail();
        heavy();
        kept += errno == EDOM;
    }
    printf("%ld\n", kept);
}

APART static int poll_once(void)
{
    int found;
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    return found;
}

static void polls(void)
{
    for (long index = 0; index < count && !poll_once();)
        index++;
}

static void visits(void)
{
    for (long index = 0; index < count; index++)
        tiny();
}

#ifdef WITH_TOOL
UNSEEN static void mark_once(void)
{
    static void *begun, *named;
    static int64_t fortran;
    SCOREP_User_RegionBegin(&begun, NULL, NULL, "a <b>, \"c\"", 0, "marks.c", 11);
    usleep(100);
    heavy();
    SCOREP_User_RegionEnd(begun);
    SCOREP_User_RegionEnter(begun);
    usleep(100);
    SCOREP_User_RegionEnd(begun);
    SCOREP_User_RegionInit(&named, NULL, NULL, "named first", 0, "marks.c", 12);
    SCOREP_User_RegionEnter(named);
    SCOREP_User_RegionByNameBegin("by name", 0, "marks.c", 13);
    usleep(300);
    SCOREP_User_RegionByNameEnd("by name");
    usleep(400);
    SCOREP_User_RegionEnd(named);
    scorep_f_begin_(&fortran, "fortran_and_more", &(int32_t){0}, "marks.f90", &(int32_t){14}, 7, 9);
    usleep(500);
    scorep_f_regionend_(&fortran);
    scorep_plugin_enter_region(7);
    usleep(600);
    scorep_plugin_exit_region(7);
}

static void paths(void)
{
    for (uint32_t handle = 8; handle < 8 + count; handle++) {
        scorep_plugin_enter_region(handle);
        usleep(10);
        scorep_plugin_exit_region(handle);
    }
}

static void marks(void)
{
    for (long index = 0; index < count; index++)
        mark_once();
    POMP2_Parallel_begin();
}
#endif

int main(int argc, char **argv)
{
#define CASE(name) {#name, name},
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(planted) CASE(recursion) CASE(jumps) CASE(threads) CASE(outliving)
                     CASE(killed) CASE(errors) CASE(polls) CASE(visits)
#ifdef WITH_TOOL
                         CASE(marks) CASE(paths)
#endif
    };
    heavy();
    MPI_Init(&argc, &argv);
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    for (size_t index = 0; argc > 1 && index < sizeof cases / sizeof *cases; index++)
        if (!strcmp(argv[1], cases[index].name))
            cases[index].run();
    MPI_Finalize();
    return 0;
}
