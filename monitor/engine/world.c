#include "monitor/engine/world.h"

#include "core/base/random.h"
#include "core/timing/clock_sync.h"
#include "monitor/engine/monitor.h"
#include "monitor/engine/process.h"

#include <time.h>
#include <unistd.h>

static MPI_Group group = MPI_GROUP_NULL;
static MPI_Comm own_comm = MPI_COMM_NULL;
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

bool world_adopt(MPI_Comm comm)
{
    int size = 0;
    if (own_comm != MPI_COMM_NULL || comm == MPI_COMM_NULL ||
        PMPI_Comm_size(comm, &size) != MPI_SUCCESS || size != monitor.world_size)
        return false;
    int code = comm == MPI_COMM_WORLD ? PMPI_Comm_dup(comm, &own_comm)
                                      : PMPI_Comm_split(comm, 0, monitor.rank, &own_comm);
    if (code != MPI_SUCCESS)
        return false;
    PMPI_Comm_set_errhandler(own_comm, MPI_ERRORS_RETURN);
    return true;
}

void world_close(void)
{
    if (own_comm != MPI_COMM_NULL)
        PMPI_Comm_free(&own_comm);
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

uint64_t world_run_id(void)
{
    if (own_comm == MPI_COMM_NULL)
        return 0;
    uint64_t id = random_mix(random_mix(clock_monotonic_ns() ^ (uint64_t)getpid() << 40) ^
                             (uint64_t)time(NULL));
    PMPI_Bcast(&id, 1, MPI_UINT64_T, 0, own_comm);
    return id;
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
