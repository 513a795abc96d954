#include "perturb/placement.h"

#include <hwloc.h>
#include <mpi.h>

enum {
    MAX_PROCESSORS = 4096,
};

/* Of the ranks on this node that may run on our first processor: how many, and which we are. */
static void count_rivals(hwloc_const_cpuset_t allowed, int *rivals, int *place)
{
    static int own[MAX_PROCESSORS], up_to_us[MAX_PROCESSORS], all[MAX_PROCESSORS];
    for (unsigned processor = 0; processor < MAX_PROCESSORS; processor++)
        own[processor] = hwloc_bitmap_isset(allowed, processor);
    MPI_Comm node;
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    PMPI_Scan(own, up_to_us, MAX_PROCESSORS, MPI_INT, MPI_SUM, node);
    PMPI_Allreduce(own, all, MAX_PROCESSORS, MPI_INT, MPI_SUM, node);
    PMPI_Comm_free(&node);
    int first = hwloc_bitmap_first(allowed);
    bool known = first >= 0 && first < MAX_PROCESSORS;
    *rivals = known ? all[first] : 0;
    *place = known ? up_to_us[first] - 1 : 0;
}

static bool take_own(hwloc_topology_t topology, hwloc_const_cpuset_t allowed, hwloc_obj_type_t type,
                     int rivals, int place)
{
    if (hwloc_get_nbobjs_inside_cpuset_by_type(topology, allowed, type) < rivals)
        return false;
    hwloc_obj_t own = hwloc_get_obj_inside_cpuset_by_type(topology, allowed, type, (unsigned)place);
    return hwloc_set_cpubind(topology, own->cpuset, HWLOC_CPUBIND_THREAD) == 0;
}

bool placement_separate_ranks(void)
{
    hwloc_topology_t topology;
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    if (!allowed || hwloc_topology_init(&topology) < 0)
        abort();
    if (hwloc_topology_load(topology) < 0 ||
        hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD) < 0)
        hwloc_bitmap_zero(allowed);
    int rivals, place;
    count_rivals(allowed, &rivals, &place);
    int apart =
        rivals == 1 || (rivals > 1 && (take_own(topology, allowed, HWLOC_OBJ_CORE, rivals, place) ||
                                       take_own(topology, allowed, HWLOC_OBJ_PU, rivals, place)));
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(topology);
    PMPI_Allreduce(MPI_IN_PLACE, &apart, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return apart;
}
