/*
 * Records a scenario, and holds the recording to what the MPI standard says that it did. The
 * figures in these tests were worked out from the programs, with 4 bytes to a word.
 */
#ifndef MPITARE_TESTS_CASES_EXPECT_H
#define MPITARE_TESTS_CASES_EXPECT_H

#include "analysis/recording/events.h"
#include "tests/support/run.h"

#define SCENARIOS TEST_BIN "/scenarios"

/* A format that takes the number of ranks and the monitor. The recording is the folder "out". */
#define RECORD DEFAULT_MPIEXEC " -n %d " MPITARE " record -m %s -o out -- "

enum {
    EACH = -1,
};

/* Rows for the same rank and function add up. A list ends with a row of zeros. */
struct row {
    int rank;             /* or EACH */
    const char *function; /* without MPI_ */
    long long calls, bytes_sent;
};

#define ROWS(...) ((const struct row[]){__VA_ARGS__, {0}})
#define INIT_AND_FINALIZE                                                                          \
    {EACH, "Init", 1, 0},                                                                          \
    {                                                                                              \
        EACH, "Finalize", 1, 0                                                                     \
    }
#define BOUNCES(count)                                                                             \
    {EACH, "Send", count, 4 * (count)},                                                            \
    {                                                                                              \
        EACH, "Recv", count, 0                                                                     \
    }

/* `show` gives these rows and no others. */
void expect_rows(int ranks, const struct row *rows);

/* `correct` matches this many messages, leaves nothing unmatched, and has nothing to repair. */
void expect_messages(int messages, bool complete);

/* Both, and the rows under `profile` too. The trace stays in "out". */
void expect_program(int ranks, const char *command, const struct row *rows, int messages);

/* The same for a scenario, which is skipped if this MPI lacks its calls. */
void expect_scenario(int ranks, const char *name, const struct row *rows, int messages);
void skip_unless_mpi_has(const char *scenario);

/* What a rank received, as sorted words "SOURCE:TAG:BYTES" with sources as world ranks. */
void expect_received(unsigned rank, const char *expected);

void visit_operations(unsigned rank, void (*visit)(void *, const struct operation *),
                      void *context);

/* A rank's operations of one action, in order. Their groups are no longer there. */
struct operations {
    enum action action;
    size_t count;
    struct operation items[16];
};
struct operations recorded_operations(unsigned rank, enum action action);

/* How many lines the monitor or mpitare itself printed. */
int count_warnings(const char *text);

#endif
