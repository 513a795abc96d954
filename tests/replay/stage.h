/* Small recordings written call by call, for cases whose answer can be worked out on paper. */
#ifndef MPITARE_TESTS_REPLAY_STAGE_H
#define MPITARE_TESTS_REPLAY_STAGE_H

#include "analysis/correct/correct.h"
#include "analysis/recording/writer.h"
#include "tests/simulate/simulate.h"
#include "tests/support/run.h"

#include <math.h>

#define STAGED "staged"
#define US UINT64_C(1000) /* times are in ns from the return from MPI_Init */

#define START_TICKS UINT64_C(1000000) /* of that return */

/* What may be changed after stage_begin, before a thread's first call. */
struct stage_setting {
    uint64_t detail, begin_flags;
    uint32_t thread; /* of the calls that follow */
    bool lost_start;
    bool own_hosts; /* for each rank */
    const char *monitor;
};

struct stage_setting *stage_begin(uint32_t ranks);

/* On the world communicator. */
struct operation staged(const char *function, enum action action, int32_t peer, uint64_t bytes);
struct operation with(struct operation operation, uint32_t flags, uint64_t handle);

#define SEND(peer) staged("MPI_Send", ACTION_SEND, peer, 8)
#define RECEIVE(peer) staged("MPI_Recv", ACTION_RECEIVE, peer, 8)
#define IRECV(peer, flags, handle)                                                                 \
    with(staged("MPI_Irecv", ACTION_RECEIVE, peer, 0), OPERATION_NONBLOCKING | (flags), handle)
#define WAIT(peer, flags, handle)                                                                  \
    staged("MPI_Wait", ACTION_WAIT, PEER_NONE, 0),                                                 \
        with(staged("MPI_Wait", ACTION_COMPLETION, peer, 8), flags, handle)
#define LOCAL staged("MPI_Comm_rank", ACTION_LOCAL, PEER_NONE, 0)

/* A probe of `probe_ns` ends at the call's entry. */
void stage_operations(uint32_t rank, uint64_t probe_ns, uint64_t enter_ns, uint64_t leave_ns,
                      const struct operation *operations, size_t count);
#define stage_call(rank, probe_ns, enter_ns, leave_ns, ...)                                        \
    stage_operations(rank, probe_ns, enter_ns, leave_ns, (struct operation[]){__VA_ARGS__},        \
                     sizeof((struct operation[]){__VA_ARGS__}) / sizeof(struct operation))

/* A rank that is given records, and no calls, runs for this long. */
#define STAGED_SUMS_NS 1000000000
void stage_record(uint32_t rank, struct record record);

/* Each rank enters MPI_Finalize as its last call ends. */
void stage_end(void);

/* These last until stage_forget, which is a suite's .fini and also leaves the scratch folder. */
const struct correction *corrected(const char *folder);
void stage_forget(void);

double staged_tare_ns(uint32_t rank);
bool has_doubt(const struct correction *correction, const char *kind);

/* Into a folder that replaces any of that name. */
struct simulated_truth simulated(const char *folder, struct simulation simulation);

#define assert_near(value, expected, tolerance)                                                    \
    cr_assert(fabs((double)(value) - (double)(expected)) <= (double)(tolerance),                   \
              #value " is %.9g, not %.9g", (double)(value), (double)(expected))
#define assert_ns(seconds, expected_ns) assert_near((seconds)*1e9, expected_ns, 1)

#endif
