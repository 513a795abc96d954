#include "monitor/engine/world.h"

#include "core/base/random.h"
#include "core/timing/clock_sync.h"
#include "monitor/engine/monitor.h"
#include "monitor/engine/process.h"
#include "monitor/engine/roll_call.h"
#include "monitor/output/output.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static MPI_Group group = MPI_GROUP_NULL;
static MPI_Comm own_comm = MPI_COMM_NULL;
static struct world_terms terms;
#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
static MPI_Session own_session = MPI_SESSION_NULL;

/* A session of our own, since the program may close its first one early. */
static int open_session(void)
{
    int code = PMPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &own_session);
    return code == MPI_SUCCESS ? PMPI_Group_from_session_pset(own_session, "mpi://WORLD", &group)
                               : code;
}

static void close_session(void)
{
    if (own_session != MPI_SESSION_NULL)
        PMPI_Session_finalize(&own_session);
}
#else
static int open_session(void)
{
    return MPI_ERR_OTHER;
}

static void close_session(void)
{
}
#endif

int world_open(bool has_comm_world)
{
    if ((has_comm_world ? PMPI_Comm_group(MPI_COMM_WORLD, &group) : open_session()) !=
        MPI_SUCCESS) {
        monitor_say("warning: nothing is recorded: MPI does not say which ranks there are");
        return -1;
    }
    PMPI_Group_rank(group, &monitor.rank);
    PMPI_Group_size(group, &monitor.world_size);
    if (has_comm_world)
        world_adopt(MPI_COMM_WORLD);
    return 0;
}

/* What rank 0 tells the others. */
struct greeting {
    struct world_terms terms;
    uint64_t monitor_hash;
    char monitor[128];
};

static struct greeting compose_greeting(bool has_comm_world)
{
    struct checksum checksum = {.sum = monitor.gauged};
    checksum_add(&checksum, monitor.spec->text, strlen(monitor.spec->text));
    struct greeting greeting = {.monitor_hash = checksum_value(&checksum)};
    snprintf(greeting.monitor, sizeof greeting.monitor, "%s", monitor.spec->text);
    greeting.terms.run_id = random_mix(random_mix(clock_monotonic_ns() ^ (uint64_t)getpid() << 40) ^
                                       (uint64_t)time(NULL));
    MPI_Comm parent = MPI_COMM_NULL;
    if (has_comm_world && monitor.rank == 0)
        PMPI_Comm_get_parent(&parent);
    greeting.terms.is_intruder =
        parent != MPI_COMM_NULL && monitor.phase == PHASE_WAITING && output_is_taken();
    return greeting;
}

static void agree_on_terms(bool has_comm_world)
{
    struct greeting own = compose_greeting(has_comm_world), first = own;
    PMPI_Bcast(&first, sizeof first, MPI_BYTE, 0, own_comm);
    int mine[] = {own.monitor_hash == first.monitor_hash ? INT_MAX : monitor.rank,
                  monitor.phase == PHASE_WAITING};
    int least[] = {INT_MAX, false};
    PMPI_Allreduce(mine, least, 2, MPI_INT, MPI_MIN, own_comm);
    int odd_rank = least[0], all_are_new = least[1];
    if (odd_rank == monitor.rank && !monitor.is_mixed)
        monitor_say("warning: the monitors are mixed: rank 0 runs under '%s', and rank %d under "
                    "'%s'",
                    first.monitor, monitor.rank, own.monitor);
    monitor.is_mixed = odd_rank != INT_MAX;
    terms = all_are_new ? first.terms : (struct world_terms){0};
}

bool world_adopt(MPI_Comm comm)
{
    int size = 0;
    if (own_comm != MPI_COMM_NULL || comm == MPI_COMM_NULL ||
        PMPI_Comm_size(comm, &size) != MPI_SUCCESS || size != monitor.world_size)
        return false;
    /* A lone rank has nobody to meet, and MPICH crashes if a session of one polls its network. */
    if (size == 1 && comm != MPI_COMM_WORLD)
        return false;
    roll_call(comm);
    int code = comm == MPI_COMM_WORLD ? PMPI_Comm_dup(comm, &own_comm)
                                      : PMPI_Comm_split(comm, 0, monitor.rank, &own_comm);
    if (code != MPI_SUCCESS)
        return false;
    PMPI_Comm_set_errhandler(own_comm, MPI_ERRORS_RETURN);
    agree_on_terms(comm == MPI_COMM_WORLD);
    return true;
}

void world_part(void)
{
    world_synchronise();
    if (own_comm != MPI_COMM_NULL)
        PMPI_Comm_free(&own_comm);
}

void world_close(void)
{
    if (own_comm != MPI_COMM_NULL)
        PMPI_Comm_free(&own_comm);
    if (group != MPI_GROUP_NULL)
        PMPI_Group_free(&group);
    close_session();
}

MPI_Group world_group(void)
{
    return group;
}

MPI_Comm world_comm(void)
{
    return own_comm;
}

struct world_terms world_terms(void)
{
    return terms;
}

void world_synchronise(void)
{
    struct clock_offset offset;
    if (own_comm != MPI_COMM_NULL && clock_sync(own_comm, monitor.clock, &offset) == MPI_SUCCESS)
        process_write(&(struct record){
            RECORD_CLOCK_SYNC,
            .clock_sync = {offset.local_ticks, offset.root_ticks, offset.error_ticks}});
}

bool world_is_first(bool condition)
{
    int mine = condition ? monitor.rank : INT_MAX, first = mine;
    if (own_comm != MPI_COMM_NULL)
        PMPI_Allreduce(&mine, &first, 1, MPI_INT, MPI_MIN, own_comm);
    return condition && first == mine;
}
