/* Spends known amounts of processor time in named functions: hot MODE [MILLISECONDS]. */
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUNDS = 10,
};

static double unit_ms = 10;

/*
 * With REFUSE set, it answers as a kernel that allows no sampling. Like libc's, it reads six
 * arguments however many there are.
 */
__attribute__((visibility("default"), no_sanitize_address)) long syscall(long number, ...)
{
    if (number == SYS_perf_event_open && getenv("REFUSE")) {
        errno = EACCES;
        return -1;
    }
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int index = 0; index < 6; index++)
        words[index] = va_arg(arguments, long);
    va_end(arguments);
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

static double thread_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
}

/* All on the line that uses it. The step keeps the compiler from folding two into one. */
#define BUSY(name, step)                                                                           \
    __attribute__((noinline)) static void name(double units)                                       \
    {                                                                                              \
        for (double end_ms = thread_ms() + units * unit_ms; thread_ms() < end_ms;)                 \
            for (volatile int count = 0; count < 30000 * (step); count += (step))                  \
                ;                                                                                  \
    }

BUSY(common, 1)
static const int extra_line = __LINE__ + 1;
BUSY(extra, 2)
BUSY(helping, 3)
BUSY(paused, 4)

static void run_uneven(int rank)
{
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == 0)
            extra(2);
        common(1);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void *help(void *is_paused)
{
    (is_paused ? paused : helping)(4 * ROUNDS);
    return NULL;
}

static void run_beside(void (*own)(double), void *is_paused)
{
    pthread_t thread;
    pthread_create(&thread, NULL, help, is_paused);
    own(ROUNDS);
    pthread_join(thread, NULL);
}

static void run_paused(void)
{
    MPI_Pcontrol(0);
    run_beside(paused, &unit_ms);
    MPI_Pcontrol(1);
    common(ROUNDS);
}

/* These two calls fail with EINTR even under SA_RESTART. */
static int run_sleeping(void)
{
    int interrupted = 0;
    for (int round = 0; round < 20 * ROUNDS; round++) {
        common(0.02);
        interrupted += nanosleep(&(struct timespec){0, 200000}, NULL) < 0;
        interrupted += poll(NULL, 0, 1) < 0;
    }
    return interrupted;
}

static void run_forking(void)
{
    pid_t child = fork();
    if (!child) {
        paused(ROUNDS);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    common(ROUNDS);
}

int main(int argc, char **argv)
{
    int rank, level, interrupted = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *mode = argc > 1 ? argv[1] : "";
    unit_ms = argc > 2 ? strtod(argv[2], NULL) : unit_ms;
    if (!strcmp(mode, "threads"))
        run_beside(common, NULL);
    else if (!strcmp(mode, "pause"))
        run_paused();
    else if (!strcmp(mode, "sleep"))
        interrupted = run_sleeping();
    else if (!strcmp(mode, "fork"))
        run_forking();
    else
        run_uneven(rank);
    if (!strcmp(mode, "abort"))
        MPI_Abort(MPI_COMM_WORLD, 3);
    if (rank == 0)
        printf("{\"interrupted\": %d, \"extra_line\": %d}\n", interrupted, extra_line);
    MPI_Finalize();
    return 0;
}
