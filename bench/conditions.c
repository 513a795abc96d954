/* Binding ranks, and noting whatever could spoil a measurement. */
#include "bench/session.h"

#include "core/base/random.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statfs.h>

enum {
    LINE_BYTES = 256,
};

struct line {
    char text[LINE_BYTES];
};

static struct line read_line(const char *path)
{
    struct line line = {""};
    FILE *file = fopen(path, "re");
    if (file && fgets(line.text, sizeof line.text, file))
        line.text[strcspn(line.text, "\n")] = '\0';
    if (file)
        fclose(file);
    return line;
}

static struct line host_name(void)
{
    char name[MPI_MAX_PROCESSOR_NAME] = "";
    struct line line;
    int length;
    PMPI_Get_processor_name(name, &length);
    snprintf(line.text, sizeof line.text, "%.255s", name);
    return line;
}

static int hash_of(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = random_mix(hash + (unsigned char)*text);
    return (int)(hash & INT_MAX);
}

static MPI_Comm split_by(MPI_Comm comm, const char *text)
{
    MPI_Comm part;
    PMPI_Comm_split(comm, hash_of(text), 0, &part);
    return part;
}

/* Containers with host names of their own still share the cores, so a machine is one kernel. */
static void bind_rank(struct session *session)
{
    struct line boot = read_line("/proc/sys/kernel/random/boot_id"), allowed;
    if (hwloc_get_cpubind(session->topology, session->allowed, HWLOC_CPUBIND_THREAD) < 0)
        hwloc_bitmap_copy(session->allowed, hwloc_topology_get_allowed_cpuset(session->topology));
    hwloc_bitmap_list_snprintf(allowed.text, sizeof allowed.text, session->allowed);
    MPI_Comm machine = split_by(session->world, *boot.text ? boot.text : host_name().text);
    MPI_Comm sharing = split_by(machine, allowed.text);
    int index, sharers;
    PMPI_Comm_rank(sharing, &index);
    PMPI_Comm_size(sharing, &sharers);
    PMPI_Comm_free(&sharing);
    PMPI_Comm_free(&machine);

    int threads = hwloc_bitmap_weight(session->allowed), share = threads / sharers;
    PMPI_Allreduce(&share, &session->threads_per_rank, 1, MPI_INT, MPI_MIN, session->world);
    session->oversubscribed = session->threads_per_rank == 0;
    if (session_is(session, "bind", "none")) {
        session->thread = threads == 1 ? hwloc_bitmap_first(session->allowed) : -1;
        return;
    }
    session->thread =
        topology_choose(session->topology, session->allowed, document_text(session->suite, "bind"),
                        (unsigned)index, (unsigned)sharers);
    if (session->thread >= 0 &&
        hwloc_set_cpubind(
            session->topology,
            hwloc_get_pu_obj_by_os_index(session->topology, (unsigned)session->thread)->cpuset,
            HWLOC_CPUBIND_THREAD) < 0)
        session->thread = -1;
}

static void find_partners(struct session *session)
{
    MPI_Comm node;
    int first_of_node, root_thread = session->thread, mine[PLACEMENT_COUNT];
    PMPI_Comm_split_type(session->world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    PMPI_Allreduce(&session->rank, &first_of_node, 1, MPI_INT, MPI_MIN, node);
    PMPI_Comm_free(&node);
    PMPI_Bcast(&root_thread, 1, MPI_INT, 0, session->world);
    enum placement placement =
        first_of_node ? PLACEMENT_OTHER_HOST
                      : topology_relate(session->topology, root_thread, session->thread);
    for (enum placement each = 0; each < PLACEMENT_COUNT; each++)
        mine[each] = session->rank && each == placement ? session->rank : INT_MAX;
    PMPI_Allreduce(mine, session->partners, PLACEMENT_COUNT, MPI_INT, MPI_MIN, session->world);
    for (enum placement each = 0; each < PLACEMENT_COUNT; each++)
        if (session->partners[each] == INT_MAX)
            session->partners[each] = 0;
        else
            session->widest = each;
}

void session_place(struct session *session)
{
    session->allowed = hwloc_bitmap_alloc();
    if (!session->allowed || hwloc_topology_init(&session->topology) < 0 ||
        hwloc_topology_load(session->topology) < 0)
        session_abort("hwloc cannot read this machine's topology");
    bind_rank(session);
    find_partners(session);
}

static void note_ranks(struct session *session, json_t *conditions)
{
    struct whereabouts {
        struct line host, governor;
        int thread;
    } mine = {.host = host_name(), .thread = session->thread};
    char path[96];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cpufreq/scaling_governor",
             session->thread < 0 ? 0 : session->thread);
    mine.governor = read_line(path);
    size_t count = session->rank ? 0 : (size_t)session->size;
    struct whereabouts *all = session_allocate(count, sizeof *all);
    PMPI_Gather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, 0, session->world);

    json_t *hosts = json_array(), *binding = json_array();
    bool unbound = false;
    const char *scaling = NULL;
    for (size_t rank = 0; rank < count; rank++) {
        json_array_append_new(hosts, json_string(all[rank].host.text));
        json_array_append_new(binding,
                              all[rank].thread < 0 ? json_null() : json_integer(all[rank].thread));
        unbound = unbound || all[rank].thread < 0;
        if (*all[rank].governor.text && strcmp(all[rank].governor.text, "performance") != 0)
            scaling = all[rank].governor.text;
    }
    json_object_set_new(conditions, "hosts", hosts);
    json_object_set_new(conditions, "binding", binding);
    document_set_text(conditions, "governor", mine.governor.text);
    if (session->oversubscribed)
        session_warn(session, "there are more ranks than cores (oversubscribed): these times show "
                              "the scheduler, not the monitor");
    else if (unbound)
        session_warn(session, "ranks are unbound, so they may move between cores");
    if (scaling)
        session_warn(session, "the processor's frequency may change (governor '%s')", scaling);
    free(all);
}

void session_note_conditions(struct session *session)
{
    json_t *conditions = json_object();
    char library[MPI_MAX_LIBRARY_VERSION_STRING], shape[512] = "";
    int length;
    PMPI_Get_library_version(library, &length);
    library[strcspn(library, "\n")] = '\0';
    document_set_text(conditions, "mpi_library", library);
    hwloc_obj_t package = hwloc_get_obj_by_type(session->topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    document_set_text(conditions, "processor", model ? model : "");
    hwloc_topology_export_synthetic(session->topology, shape, sizeof shape, 0);
    document_set_text(conditions, "topology", shape);
    document_set_text(conditions, "timer", clock_source_name(session->source));
    double load = NAN;
    getloadavg(&load, 1);
    document_set_number(conditions, "load", load);
    struct statfs file_system = {0};
    statfs(".", &file_system);
    json_object_set_new(conditions, "file_system",
                        json_sprintf("%#lx", (unsigned long)file_system.f_type));
    note_ranks(session, conditions);
    json_object_set_new(session->output, "conditions", conditions);
}
