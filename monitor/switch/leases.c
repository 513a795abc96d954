#include "monitor/switch/leases.h"

#include "monitor/engine/monitor.h"
#include "monitor/switch/steps.h"

#include <stdlib.h>
#include <unistd.h>

THREAD_LOCAL struct remembered_lease leases_remembered[LEASES_REMEMBERED];
_Atomic uint64_t leases_epoch = 1;

static struct lease never_switched = {.arm = ARM_MONITORED};
static int key = MPI_KEYVAL_INVALID;

static int copy_nothing(MPI_Comm comm, int own_key, void *state, void *lease, void *copy,
                        int *is_copied)
{
    (void)comm, (void)own_key, (void)state, (void)lease, (void)copy;
    *is_copied = false;
    return MPI_SUCCESS;
}

static int release(MPI_Comm comm, int own_key, void *lease, void *state)
{
    (void)comm, (void)own_key, (void)state;
    leases_epoch++;
    if (lease != &never_switched)
        free(lease);
    return MPI_SUCCESS;
}

static void create_key(void)
{
    PMPI_Comm_create_keyval(copy_nothing, release, &key, NULL);
}

/* Processes that were spawned or connected have no layer to answer a broadcast. */
static bool has_strangers(MPI_Comm comm)
{
    int is_inter = true, count = 1;
    MPI_Group members, world, strangers;
    if (PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter)
        return true;
    PMPI_Comm_group(comm, &members);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_difference(members, world, &strangers);
    PMPI_Group_size(strangers, &count);
    PMPI_Group_free(&members);
    PMPI_Group_free(&world);
    if (strangers != MPI_GROUP_EMPTY)
        PMPI_Group_free(&strangers);
    return count > 0;
}

static struct lease *create_lease(MPI_Comm comm)
{
    if (has_strangers(comm))
        return &never_switched;
    struct lease *lease = calloc(1, sizeof *lease);
    if (!lease) {
        /* The other members would wait for our broadcast. This launch is only a measurement. */
        monitor_say("the switching layer ran out of memory");
        _exit(3);
    }
    lease->arm = ARM_MONITORED;
    PMPI_Comm_rank(comm, &lease->rank);
    PMPI_Comm_size(comm, &lease->size);
    return lease;
}

struct lease *leases_look_up(MPI_Comm comm, struct remembered_lease *memory)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    uint64_t epoch = leases_epoch;
    struct lease *lease = NULL;
    int has_lease = false;
    if (comm == MPI_COMM_NULL ||
        PMPI_Comm_get_attr(comm, key, (void *)&lease, &has_lease) != MPI_SUCCESS)
        return &never_switched;
    if (!has_lease)
        PMPI_Comm_set_attr(comm, key, lease = create_lease(comm));
    *memory = (struct remembered_lease){comm, epoch, lease};
    return lease;
}

/* Half of what the window should still hold, so that a change of pace overshoots little. */
static int64_t expect_calls(const struct lease *lease)
{
    uint64_t end_ticks = switching.origin_ticks + (stepper.window + 1U) * switching.window_ticks;
    double left_ticks = (double)ticks_between(stepper.begin_ticks, end_ticks);
    double calls = lease->recent_calls * left_ticks / (2 * lease->recent_ticks + 1);
    return 1 + (int64_t)(calls < lease->recent_calls ? calls : lease->recent_calls);
}

void leases_renew(struct lease *lease, MPI_Comm comm, int root)
{
    const double memory = 0.9;
    if (lease->granted_calls) {
        lease->recent_calls = memory * lease->recent_calls + (double)lease->granted_calls;
        lease->recent_ticks = memory * lease->recent_ticks +
                              (double)ticks_between(lease->granted_ticks, stepper.begin_ticks);
    }
    int64_t terms[] = {steps_arm(), expect_calls(lease)};
    if (lease->size > 1)
        PMPI_Bcast(terms, 2, MPI_INT64_T, root, comm);
    lease->arm = (enum arm)terms[0];
    lease->calls_left = lease->granted_calls = terms[1];
    lease->granted_ticks = stepper.begin_ticks;
}
