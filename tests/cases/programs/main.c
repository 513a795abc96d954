#include "tests/cases/programs/scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int rank, ranks, other;
int sent[WORDS], received[WORDS];

static struct scenario *scenarios;

void scenario_register(struct scenario *scenario)
{
    scenario->next = scenarios;
    scenarios = scenario;
}

void scenario_check(bool holds, const char *text, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: rank %d: wrong answer: %s\n", file, line, rank, text);
    _exit(EXIT_FAILURE);
}

void scenario_join(MPI_Comm comm)
{
    PMPI_Comm_rank(comm, &rank);
    PMPI_Comm_size(comm, &ranks);
    other = 1 - rank;
    for (int index = 0; index < WORDS; index++)
        sent[index] = 100 * rank + index;
}

void scenario_bounce(MPI_Comm comm, int round_trips)
{
    for (int turn = 0; turn < 2 * round_trips; turn++)
        if (turn % 2 == rank)
            MPI_Send(sent, 1, MPI_INT, other, 0, comm);
        else
            MPI_Recv(received, 1, MPI_INT, other, 0, comm, MPI_STATUS_IGNORE);
    CHECK(received[0] == 100 * other);
}

/* With no name, lists those that this MPI can run. */
__attribute__((visibility("default"))) int main(int argc, char **argv)
{
    if (argc < 2 && MPI_VERSION < 4)
        puts("Some are left out before MPI 4.");
    for (const struct scenario *scenario = scenarios; scenario; scenario = scenario->next) {
        if (argc < 2) {
            printf("<%s>\n", scenario->name);
        } else if (!strcmp(scenario->name, argv[1])) {
            if (!scenario->opens_mpi) {
                MPI_Init(&argc, &argv);
                scenario_join(WORLD);
            }
            scenario->run();
            return scenario->opens_mpi ? EXIT_SUCCESS : MPI_Finalize();
        }
    }
    return argc < 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
