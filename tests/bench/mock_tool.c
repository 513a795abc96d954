/* A foreign tool with the habit that $MOCK names. Its costs are large, to stand clear of noise. */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

static const char *habit = "";
static long sends;

static bool has(const char *name)
{
    return !strcmp(habit, name);
}

static void spin_us(double duration_us)
{
    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((double)(now.tv_sec - start.tv_sec) * 1e6 + (double)(now.tv_nsec - start.tv_nsec) / 1e3 <
           duration_us);
}

static void take_sample(int signal_number)
{
    (void)signal_number;
    spin_us(200);
}

static void burden(void)
{
    static volatile char hoard[32 << 20];
    for (size_t at = 0; at < sizeof hoard; at += 4096)
        hoard[at] = 1;
    FILE *report = fopen("mock-report", "w");
    if (report) {
        fprintf(report, "%100000s", "");
        fclose(report);
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = take_sample, .sa_flags = SA_RESTART},
              NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
}

EXPORT int MPI_Init(int *argc, char ***argv)
{
    const char *named = getenv("MOCK");
    habit = named ? named : "";
    int code = PMPI_Init(argc, argv);
    if (has("burden"))
        burden();
    return code;
}

EXPORT int MPI_Finalize(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    spin_us(has("burden") ? 150e3 : 0);
    const char *tally_path = getenv("MOCK_TALLY");
    FILE *tally = tally_path ? fopen(tally_path, "a") : NULL;
    if (tally) {
        fprintf(tally, "%ld\n", sends);
        fclose(tally);
    }
    return PMPI_Finalize();
}

EXPORT int MPI_Send(const void *data, int count, MPI_Datatype type, int peer, int tag,
                    MPI_Comm comm)
{
    sends++;
    if (has("crash")) {
        fputs("mock: giving up\n", stderr);
        _exit(EXIT_FAILURE);
    }
    while (has("hang"))
        pause();
    if (has("throttle") && sends < 2500)
        spin_us(2);
    if (has("stall") && sends % 2000 == 0)
        spin_us(2000);
    if (has("varies"))
        spin_us(count / 100.0 + (comm == MPI_COMM_WORLD ? 0 : 20));
    return PMPI_Send(data, has("corrupt") ? count / 2 : count, type, peer, tag, comm);
}

#ifdef OPEN_MPI
/* Its Fortran routines do not call the C names. */
EXPORT void mpi_send_(void *data, const MPI_Fint *count, const MPI_Fint *type, const MPI_Fint *peer,
                      const MPI_Fint *tag, const MPI_Fint *comm, MPI_Fint *error)
{
    *error = MPI_Send(data, *count, MPI_Type_f2c(*type), *peer, *tag, MPI_Comm_f2c(*comm));
}

EXPORT __typeof__(mpi_send_) mpi_send_f08_ __attribute__((alias("mpi_send_")));
#endif

EXPORT int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[])
{
    int code = PMPI_Waitall(count, requests, statuses);
    spin_us(has("varies") ? count : 0);
    return code;
}

/* With barriers of its own, rank 0 pays for what rank 1 does. */
EXPORT int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    int rank;
    PMPI_Comm_rank(comm, &rank);
    if (has("varies")) {
        PMPI_Barrier(comm);
        spin_us(rank ? 30 : 0);
        PMPI_Barrier(comm);
    }
    return PMPI_Bcast(data, count, type, root, comm);
}
