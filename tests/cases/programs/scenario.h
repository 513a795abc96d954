/*
 * Small MPI programs, chosen by name. Each checks its own answers. What a test should not count
 * goes through PMPI_*.
 */
#ifndef MPITARE_TESTS_CASES_PROGRAMS_SCENARIO_H
#define MPITARE_TESTS_CASES_PROGRAMS_SCENARIO_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* Open MPI 5 has partitioned calls, persistent collectives and sessions, but not all of MPI 4. */
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define HAVE_MOST_OF_MPI_4 1
#endif

#define WORLD MPI_COMM_WORLD

/* For arguments that MPI must ignore. A monitor that asks for this type's size aborts the run. */
#define JUNK -12345, MPI_DATATYPE_NULL

struct scenario {
    const char *name;
    void (*run)(void);
    bool opens_mpi;
    struct scenario *next;
};

void scenario_register(struct scenario *scenario);

#define DEFINE_SCENARIO(name, opens_mpi)                                                           \
    static void name##_run(void);                                                                  \
    __attribute__((constructor)) static void name##_register(void)                                 \
    {                                                                                              \
        static struct scenario scenario = {#name, name##_run, opens_mpi, NULL};                    \
        scenario_register(&scenario);                                                              \
    }                                                                                              \
    static void name##_run(void)

/* The first runs between MPI_Init and MPI_Finalize, and the second makes those calls itself. */
#define SCENARIO(name) DEFINE_SCENARIO(name, false)
#define WHOLE_PROGRAM(name) DEFINE_SCENARIO(name, true)

extern int rank, ranks;
extern int other; /* of two ranks */

/* Gives a rank's words: 100 * rank + index. */
enum {
    WORDS = 64,
};
extern int sent[WORDS], received[WORDS];

/* Sets all of the above. A whole program calls it once MPI is open. */
void scenario_join(MPI_Comm comm);

/* A ping-pong of one word between ranks 0 and 1. */
void scenario_bounce(MPI_Comm comm, int round_trips);

#define CHECK(condition) scenario_check(condition, #condition, __FILE__, __LINE__)
void scenario_check(bool holds, const char *text, const char *file, int line);

#endif
