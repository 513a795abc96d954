/*
 * Programs of two ranks with one large wait planted, and a smaller one beside it:
 *
 *     planted NAME [changed] [ROUNDS]
 *
 * Rank 0 prints the two lines, the wait's planted size and the run's time, as JSON. `changed` makes
 * the change that a what-if supposes.
 */
#include "core/base/clock.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORK_US = 100,
    LATE_US = 600,
    DECOY_US = 150,
    CHEAP_CALLS = 1500,
    LARGE_BYTES = 1 << 20,
    MEDIUM_BYTES = 256 << 10,
    SMALL_EXCHANGES = 10,
};

static int rank, lines[2];
static bool changed;
static uint64_t sending_ns;
static char buffer[LARGE_BYTES];
static MPI_Win window;
static MPI_Group other;

#define WAITS(call) (call, lines[0] = __LINE__)
#define LATE(call) (call, lines[1] = __LINE__)
#define WORLD MPI_COMM_WORLD

static void work(int rank_0_us, int rank_1_us)
{
    uint64_t end_ns = clock_monotonic_ns() + 1000 * (uint64_t)(rank ? rank_1_us : rank_0_us);
    while (clock_monotonic_ns() < end_ns)
        continue;
}

static void sender(void)
{
    work(WORK_US + LATE_US, WORK_US);
    if (rank == 0)
        LATE(MPI_Send(buffer, 8, MPI_BYTE, 1, 0, WORLD));
    else
        WAITS(MPI_Recv(buffer, 8, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE));
}

static void polled_sender(void)
{
    MPI_Request request;
    work(WORK_US + LATE_US, WORK_US);
    if (rank == 0) {
        LATE(MPI_Send(buffer, 8, MPI_BYTE, 1, 0, WORLD));
        return;
    }
    MPI_Irecv(buffer, 8, MPI_BYTE, 0, 0, WORLD, &request);
    for (int done = 0; !done;)
        WAITS(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
}

/* Both calls end their function, so an optimiser makes them jumps. */
static __attribute__((noinline)) void pass_on(bool sends)
{
    if (sends)
        lines[1] = __LINE__, MPI_Send(buffer, 8, MPI_BYTE, 1, 0, WORLD);
    else
        lines[0] = __LINE__, MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
}

static void jumping_sender(void)
{
    work(WORK_US + LATE_US, WORK_US);
    pass_on(rank == 0);
    if (rank == 1)
        MPI_Recv(buffer, 8, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    work(0, 0);
}

static void receiver(void)
{
    work(WORK_US, WORK_US + LATE_US);
    if (rank == 0)
        WAITS(MPI_Send(buffer, LARGE_BYTES, MPI_BYTE, 1, 0, WORLD));
    else
        LATE(MPI_Recv(buffer, LARGE_BYTES, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE));
}

static void collective(void)
{
    work(WORK_US, WORK_US + LATE_US);
    if (rank == 0)
        WAITS(MPI_Allreduce(buffer, buffer + 8, 1, MPI_DOUBLE, MPI_SUM, WORLD));
    else
        LATE(MPI_Allreduce(buffer + 8, buffer, 1, MPI_DOUBLE, MPI_SUM, WORLD));
}

static void fence(void)
{
    MPI_Win_fence(0, window);
    work(WORK_US + LATE_US, WORK_US);
    MPI_Put(buffer, 8, MPI_BYTE, !rank, 0, 8, MPI_BYTE, window);
    WAITS(LATE(MPI_Win_fence(MPI_MODE_NOSUCCEED, window)));
}

static void exposure(void)
{
    if (rank == 0) {
        MPI_Win_start(other, 0, window);
        work(WORK_US + LATE_US, 0);
        MPI_Put(buffer, 8, MPI_BYTE, 1, 0, 8, MPI_BYTE, window);
        LATE(MPI_Win_complete(window));
    } else {
        MPI_Win_post(other, 0, window);
        work(0, WORK_US);
        WAITS(MPI_Win_wait(window));
    }
}

/* Rank 0 could send before it computes. */
static void hoarder(void)
{
    work(changed ? 0 : LATE_US, WORK_US);
    if (rank == 0)
        LATE(MPI_Send(buffer, 8, MPI_BYTE, 1, 0, WORLD));
    else
        WAITS(MPI_Recv(buffer, 8, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE));
    work(changed ? LATE_US : 0, LATE_US);
}

/* With rank 0 twice as fast, the critical path goes over to rank 1 in the second half. */
static void uneven(void)
{
    int speed = changed ? 2 : 1;
    work(800 / speed, 200);
    MPI_Allreduce(buffer + 8, buffer, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    work(600 / speed, 500);
}

static void work_in_turn(void)
{
    static int turn;
    int slow_us = changed ? WORK_US + LATE_US / 2 : WORK_US + LATE_US;
    int quick_us = changed ? slow_us : WORK_US;
    turn = !turn;
    work(turn ? slow_us : quick_us, turn ? quick_us : slow_us);
}

static void turns(void)
{
    work_in_turn();
    MPI_Allreduce(buffer + 8, buffer, 1, MPI_DOUBLE, MPI_SUM, WORLD);
}

static void halo_turns(void)
{
    work_in_turn();
    MPI_Sendrecv(buffer, 8, MPI_BYTE, !rank, 0, buffer + 8, 8, MPI_BYTE, !rank, 0, WORLD,
                 MPI_STATUS_IGNORE);
}

static void serial(void)
{
    for (int step = 0; step < 5; step++) {
        work(WORK_US, WORK_US);
        MPI_Allreduce(buffer + 8, buffer, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    }
    work(changed ? LATE_US / 2 : LATE_US, changed ? LATE_US / 2 : 0);
    MPI_Bcast(buffer, 8, MPI_BYTE, 0, WORLD);
}

static void bounce(int bytes)
{
    if (rank == 1)
        MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Send(buffer, bytes, MPI_BYTE, !rank, 0, WORLD);
    if (rank == 0)
        MPI_Recv(buffer, bytes, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
}

static void small_messages(void)
{
    bounce(8);
}

static void timed_sends(void)
{
    if (rank == 1)
        MPI_Recv(buffer, 8, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    sending_ns -= clock_monotonic_ns();
    MPI_Send(buffer, 8, MPI_BYTE, !rank, 0, WORLD);
    sending_ns += clock_monotonic_ns();
    if (rank == 0)
        MPI_Recv(buffer, 8, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
}

static void medium_messages(void)
{
    bounce(MEDIUM_BYTES);
}

static void chatty(void)
{
    for (int exchange = 0; exchange < SMALL_EXCHANGES; exchange++) {
        work(10, 0);
        bounce(8);
        MPI_Allreduce(buffer + 8, buffer, 1, MPI_DOUBLE, MPI_SUM, WORLD);
    }
    bounce(MEDIUM_BYTES / 2);
    bounce(MEDIUM_BYTES * 2);
}

/* Bare, rank 1 is late for its send. A heavy monitor makes rank 0 later still for its own. */
static void misleading(void)
{
    int size;
    for (int call = 0; rank == 0 && call < CHEAP_CALLS; call++)
        MPI_Type_size(MPI_INT, &size);
    work(0, LATE_US);
    if (rank == 0) {
        MPI_Send(buffer, 8, MPI_BYTE, 1, 0, WORLD);
        WAITS(MPI_Recv(buffer, 8, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE));
    } else {
        LATE(MPI_Send(buffer, 8, MPI_BYTE, 0, 0, WORLD));
        MPI_Recv(buffer + 8, 8, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

static const struct program {
    const char *name;
    void (*round)(void);
    bool decoy;
} programs[] = {
    {"sender", sender, true},
    {"polled-sender", polled_sender, true},
    {"jumping-sender", jumping_sender, true},
    {"receiver", receiver, true},
    {"collective", collective, true},
    {"fence", fence, true},
    {"exposure", exposure, true},
    {"hoarder", hoarder, true},
    {"uneven", uneven, true},
    {"misleading", misleading, true},
    {"turns", turns, false},
    {"halo-turns", halo_turns, false},
    {"serial", serial, false},
    {"chatty", chatty, false},
    {"small", small_messages, false},
    {"timed", timed_sends, false},
    {"medium", medium_messages, false},
    {0},
};

static void run(const struct program *program, long rounds)
{
    for (long round = 0; round < rounds; round++) {
        program->round();
        if (!program->decoy)
            continue;
        work(0, DECOY_US);
        MPI_Barrier(WORLD);
    }
}

int main(int argc, char **argv)
{
    const struct program *program = programs;
    while (program->name && (argc < 2 || strcmp(argv[1], program->name) != 0))
        program++;
    if (!program->name)
        return 2;
    changed = argc > 2 && !strcmp(argv[2], "changed");
    long rounds = argc > 2 + changed ? strtol(argv[2 + changed], NULL, 10) : 200;
    memset(buffer, 1, sizeof buffer);
    MPI_Init(&argc, &argv);
    uint64_t start_ns = clock_monotonic_ns();
    MPI_Comm_rank(WORLD, &rank);
    bool one_sided = program->round == fence || program->round == exposure;
    if (one_sided) {
        void *memory;
        MPI_Group world;
        MPI_Comm_group(WORLD, &world);
        MPI_Group_excl(world, 1, &rank, &other);
        MPI_Group_free(&world);
        MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    }
    run(program, rounds);
    double run_s = (double)(clock_monotonic_ns() - start_ns) * 1e-9;
    if (one_sided) {
        MPI_Win_free(&window);
        MPI_Group_free(&other);
    }
    MPI_Allreduce(MPI_IN_PLACE, lines, 2, MPI_INT, MPI_MAX, WORLD);
    if (rank == 0)
        printf("{\"line\": %d, \"cause_line\": %d, \"planted_s\": %.9f, \"run_s\": %.9f, "
               "\"sending_s\": %.9f}\n",
               lines[0], lines[1], (double)rounds * LATE_US * 1e-6, run_s,
               (double)sending_ns * 1e-9);
    fflush(stdout);
    return MPI_Finalize();
}
