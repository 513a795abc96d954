/* Programs for a recording that is staged: long ones, and ones that meet SIGTERM. */
#include "tests/cases/programs/scenario.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void send_nowhere(long times)
{
    for (long time = 0; time < times; time++)
        MPI_Send(sent, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
}

/* The pauses let moves find chunks half full. */
SCENARIO(bursts)
{
    _Atomic bool *may_kill = dlsym(RTLD_DEFAULT, "remote_may_kill");
    CHECK(may_kill);
    *may_kill = true;
    for (int burst = 0; burst < 10; burst++) {
        send_nowhere(30000);
        usleep(10000);
    }
}

/* Goes on until remote_fs.c has seen this thread write, and prints how often it did. */
SCENARIO(outlasts_a_move)
{
    const _Atomic int *writes = dlsym(RTLD_DEFAULT, "remote_slow_writes");
    CHECK(writes);
    int before = *writes;
    for (; *writes == before; usleep(100))
        send_nowhere(1);
    printf("%d\n", *writes - before);
}

static volatile sig_atomic_t terminations;
static struct sigaction former;

static void count_termination(int number)
{
    terminations += number == SIGTERM;
}

static void leave_abruptly(int number, siginfo_t *details, void *context)
{
    (void)context;
    _exit(number == SIGTERM && details->si_pid == getpid() ? 9 : 1);
}

static void pass_on(int number, siginfo_t *details, void *context)
{
    terminations++;
    if (former.sa_flags & SA_SIGINFO)
        former.sa_sigaction(number, details, context);
    else if (former.sa_handler != SIG_DFL && former.sa_handler != SIG_IGN)
        former.sa_handler(number);
}

/* Returns once the monitor has noticed the new handler. */
static void handle_with(void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
    CHECK(sigaction(SIGTERM, &action, &former) == 0);
    while (sigaction(SIGTERM, NULL, &action) == 0 && action.sa_sigaction == handler)
        usleep(1000);
}

WHOLE_PROGRAM(survives_by_an_early_handler)
{
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = count_termination}, NULL);
    MPI_Init(NULL, NULL);
    send_nowhere(100);
    raise(SIGTERM);
    CHECK(terminations == 1);
    raise(SIGKILL);
}

SCENARIO(exits_in_a_late_handler)
{
    handle_with(leave_abruptly);
    send_nowhere(100);
    raise(SIGTERM);
}

SCENARIO(chains_and_then_restores)
{
    handle_with(pass_on);
    raise(SIGTERM);
    CHECK(terminations == 1);
    puts("survived");
    fflush(stdout);
    send_nowhere(100);
    sigaction(SIGTERM, &former, NULL);
    raise(SIGTERM);
}

WHOLE_PROGRAM(ignores_termination)
{
    signal(SIGTERM, SIG_IGN);
    MPI_Init(NULL, NULL);
    raise(SIGTERM);
    CHECK(signal(SIGTERM, SIG_IGN) == SIG_IGN);
    MPI_Finalize();
}
