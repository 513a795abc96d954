#include "monitor/switch/trial.h"

#include "monitor/engine/monitor.h"
#include "monitor/switch/switch.h"

#include <unistd.h>

enum {
    PATIENCE_MS = 5000,
    TAG = 7,
    CONTENT = 0x74617265,
};

#define THROUGH(arm, name) ((__typeof__(&PMPI_##name))switching.routes[FUNCTION_##name][arm])

static _Atomic bool has_passed;

static _Noreturn void fail(void)
{
    _exit(3);
}

/* A tool may wait for ever for a message of its own that the bare arm did not send. */
static void *watch(void *unused)
{
    for (int waited_ms = 0; !has_passed; waited_ms++) {
        if (waited_ms == PATIENCE_MS)
            fail();
        usleep(1000);
    }
    return unused;
}

static bool passes_message(enum arm sender, enum arm receiver)
{
    int sent = CONTENT, received[16] = {0}, count = 0, is_left = false;
    MPI_Request request;
    MPI_Status status;
    if (THROUGH(sender, Isend)(&sent, 1, MPI_INT, 0, TAG, MPI_COMM_SELF, &request) ||
        THROUGH(receiver, Recv)(received, 16, MPI_INT, 0, TAG, MPI_COMM_SELF, &status) ||
        THROUGH(sender, Wait)(&request, MPI_STATUS_IGNORE))
        return false;
    THROUGH(ARM_BARE, Get_count)(&status, MPI_INT, &count);
    THROUGH(ARM_BARE, Iprobe)(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &is_left, &status);
    return count == 1 && *received == CONTENT && !is_left;
}

static bool has_one_world(void)
{
    int ranks[ARM_COUNT] = {0}, sizes[ARM_COUNT] = {0};
    for (enum arm arm = 0; arm < ARM_COUNT; arm++) {
        THROUGH(arm, Comm_rank)(MPI_COMM_WORLD, &ranks[arm]);
        THROUGH(arm, Comm_size)(MPI_COMM_WORLD, &sizes[arm]);
    }
    return ranks[ARM_BARE] == ranks[ARM_MONITORED] && sizes[ARM_BARE] == sizes[ARM_MONITORED];
}

void trial_require_plain_messages(void)
{
    pthread_t watcher;
    bool is_watched = monitor_spawn(&watcher, watch, NULL);
    if (!has_one_world() || !passes_message(ARM_MONITORED, ARM_BARE) ||
        !passes_message(ARM_BARE, ARM_MONITORED))
        fail();
    has_passed = true;
    if (is_watched)
        pthread_join(watcher, NULL);
}
