/*
 * climber DEPTH ROUNDS: calls MPI at the ends of random chains of functions, and gives each call
 * the tag that climber.h makes of libc's own walk of that stack. The chains often have one length
 * in bytes, and their arrays keep the return addresses of earlier chains.
 */
#include "tests/monitor/climber.h"
#include "core/base/random.h"
#include "core/base/records.h"

#include <execinfo.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#define LINK static __attribute__((noinline)) void
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static int depth;
static long rounds;
static _Thread_local uint64_t seed;

static size_t draw(size_t bound)
{
    return random_below(&seed, bound);
}

LINK call_mpi(void)
{
    /* Not on the stack, where a pointer to it would pass for a frame pointer. */
    static _Thread_local void *found[STACK_MAX_FRAMES + 2];
    int count = backtrace(found, depth + 2), tag = 0, first = 0;
    /* A sanitizer puts a frame of its own first. */
    while (found[first] != __builtin_return_address(0))
        first++;
    for (int at = first; at < count && at < first + depth - 1; at++)
        tag = climber_tag(tag, (uintptr_t)found[at]);
    MPI_Request request;
    if (draw(8)) {
        MPI_Send(NULL, 0, MPI_BYTE, MPI_PROC_NULL, tag, MPI_COMM_WORLD);
    } else {
        /* This one has no inlined probe. */
        MPI_Irsend(NULL, 0, MPI_BYTE, MPI_PROC_NULL, tag, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
    }
    KEEP(found);
}

static void (*choose(int links))(int);

LINK last(int links)
{
    call_mpi();
    KEEP(links);
}

LINK small(int links)
{
    choose(links)(links - 1);
    KEEP(links);
}

LINK large(int links)
{
    char room[64];
    KEEP(room);
    choose(links)(links - 1);
    KEEP(room);
}

LINK growing(int links)
{
    char *room = __builtin_alloca(16 + 16 * draw(12));
    KEEP(room);
    choose(links)(links - 1);
    KEEP(room);
}

LINK realigned(int links)
{
    _Alignas(64) char fixed[8];
    char *room = __builtin_alloca(16 + 16 * draw(4));
    KEEP(fixed);
    KEEP(room);
    choose(links)(links - 1);
    KEEP(room);
}

static void (*choose(int links))(int)
{
    static void (*const kinds[])(int) = {small, large, growing, realigned};
    return links ? kinds[draw(4)] : last;
}

static void on_signal(int number)
{
    (void)number;
    call_mpi();
    KEEP(number);
}

static void *climb(void *first_seed)
{
    seed = (uintptr_t)first_seed;
    for (long round = 0; round < rounds; round++) {
        small((int)draw(5));
        if (round % 1000 == 0)
            raise(SIGUSR1);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t thread;
    if (argc != 3)
        return 2;
    depth = (int)strtol(argv[1], NULL, 10);
    rounds = strtol(argv[2], NULL, 10);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    climb((void *)1);
    if (pthread_create(&thread, NULL, climb, (void *)2) || pthread_join(thread, NULL))
        return 1;
    return MPI_Finalize();
}
